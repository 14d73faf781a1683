#pragma once

#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/trim.hpp>

#include "../geometry/named_inputs.hpp"

// The arrays of the operations on lists, by the names that users know them by, for refusing those that overlap.
namespace vicinal::detail {

inline NamedArrays& add_filter(NamedArrays& arrays, const PairFilter& filter) {
  return arrays.add({{"filter.type_cutoffs", filter.type_cutoffs.array},
                     {"filter.exclusions.neighbors", filter.exclusions.neighbors.array},
                     {"filter.exclusions.offsets", filter.exclusions.offsets.array}});
}

template <class Exec>
NamedArrays named_inputs(const SearchRequest<Exec>& request) {
  NamedArrays arrays = named_inputs(request.queries ? &*request.queries : nullptr, request.points, request.cells);
  add_filter(arrays, request.options.filter).add({{"options.gate", request.options.gate.array}});
  return arrays;
}

template <class Exec>
NamedArrays named_inputs(const TrimRequest<Exec>& request) {
  const StoredList& list = request.list;
  NamedArrays arrays = named_inputs(nullptr, request.points, request.cells);
  add_filter(arrays, request.options.filter)
      .add({{"the stored list's neighbors", list.neighbors.array},
            {"the stored list's lengths", list.lengths.array},
            {"the stored list's offsets", list.offsets.array},
            {"the stored list's shifts", list.shifts.array},
            {"the stored list's subset", list.subset.array},
            {"the stored list's subset_size", list.subset_size.array},
            {"the stored list's owners", list.owners.array}});
  return arrays;
}

template <class List>
NamedArrays named_outputs_of(const List& list) {
  NamedArrays arrays;
#define VICINAL_ADD_IF_THERE(field) \
  if constexpr (requires { list.field; }) arrays.add_one("list." #field, list.field.array)
  VICINAL_ADD_IF_THERE(i);
  VICINAL_ADD_IF_THERE(j);
  VICINAL_ADD_IF_THERE(size);
  VICINAL_ADD_IF_THERE(neighbors);
  VICINAL_ADD_IF_THERE(offsets);
  VICINAL_ADD_IF_THERE(lengths);
  VICINAL_ADD_IF_THERE(total);
  VICINAL_ADD_IF_THERE(shifts);
  VICINAL_ADD_IF_THERE(vectors);
  VICINAL_ADD_IF_THERE(distances);
  VICINAL_ADD_IF_THERE(counts);
#undef VICINAL_ADD_IF_THERE
  return arrays;
}

inline NamedArrays named_outputs(const AnyOutput& output) {
  return std::visit([](const auto& list) { return named_outputs_of(list); }, output);
}

}  // namespace vicinal::detail
