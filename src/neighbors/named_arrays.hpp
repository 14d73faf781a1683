#pragma once

#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/packed_edges.hpp>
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

inline NamedArrays named_inputs(const PackedEdges& list) {
  return {{"list.i", list.i.array},           {"list.j", list.j.array},
          {"list.size", list.size.array},     {"list.offsets", list.offsets.array},
          {"list.shifts", list.shifts.array}, {"list.vectors", list.vectors.array}};
}

inline NamedArrays named_outputs(const AnyOutput& output) {
  const auto name_arrays = [](const auto& list) {
    NamedArrays arrays;
    if constexpr (requires { list.i; }) {
      arrays.add({{"list.i", list.i.array}, {"list.j", list.j.array}, {"list.size", list.size.array}});
    }
    if constexpr (requires { list.neighbors; }) arrays.add({{"list.neighbors", list.neighbors.array}});
    if constexpr (requires { list.offsets; }) arrays.add({{"list.offsets", list.offsets.array}});
    if constexpr (requires { list.lengths; }) arrays.add({{"list.lengths", list.lengths.array}});
    if constexpr (requires { list.total; }) arrays.add({{"list.total", list.total.array}});
    if constexpr (requires { list.shifts; }) {
      arrays.add({{"list.shifts", list.shifts.array},
                  {"list.vectors", list.vectors.array},
                  {"list.distances", list.distances.array}});
    }
    arrays.add({{"list.counts", list.counts.array}});
    return arrays;
  };
  return std::visit(name_arrays, output);
}

}  // namespace vicinal::detail
