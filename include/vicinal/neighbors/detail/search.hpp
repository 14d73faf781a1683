#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/detail/row_shape.hpp>
#include <vicinal/neighbors/detail/rule_filter.hpp>

namespace vicinal::detail {

/// A search that the host has checked.
struct Search {
  GeometryInput input;
  SearchSpace space;
  SearchRules filter;
  double rule_cutoff;  ///< What no type cutoff or radius may pass: the cutoff, less any skin.
  Gate gate;
  Status status;

  RowShape shape() const { return row_shape(input.queries); }

  /// Eight bytes for each live row and one more, which are free once the bins are filled.
  template <class T>
  T* row_scratch() const {
    return reinterpret_cast<T*>(space.bins.queries.sort.bucket_of);
  }

  /// Enqueues a traversal of the filled bins, for an output with so many rows. A GPU has a kernel of its own for
  /// searches without rules.
  template <class Exec, class Consumer>
  void traverse(const Exec& exec, const char* label, std::int64_t output_rows, const Consumer& consumer) const {
    if constexpr (has_warps<Exec>) {
      if (!filter.any()) return traverse_with(exec, label, output_rows, NoFilter{}, consumer);
    }
    traverse_with(exec, label, output_rows, RuleFilter<>{filter}, consumer);
  }

  /// The same with more kernels, for consumers so light that the filter's overhead would show.
  template <class Exec, class Consumer>
  void traverse_lean(const Exec& exec, const char* label, std::int64_t output_rows, const Consumer& consumer) const {
    const auto with = [&](const auto& chosen) { traverse_with(exec, label, output_rows, chosen, consumer); };
    if (!filter.any()) return with(NoFilter{});
    if (!filter.rules.any()) return with(IdFilter{{}, filter.half_ids});
    if constexpr (has_warps<Exec>) {
      switch (filter.known()) {
        case Rules::few_types: return with(RuleFilter<Rules::few_types>{filter});
        case Rules::exclusions: return with(RuleFilter<Rules::exclusions>{filter});
        case Rules::few_types_and_exclusions: return with(RuleFilter<Rules::few_types_and_exclusions>{filter});
        case Rules::unknown: break;
      }
    }
    with(RuleFilter<>{filter});
  }

  template <class Exec, class Filter, class Consumer>
  void traverse_with(const Exec& exec, const char* label, std::int64_t output_rows, const Filter& chosen,
                     const Consumer& consumer) const {
    detail::traverse(Queue<Exec>{exec, gate}, label, space, input.queries.most_live, output_rows, chosen, consumer);
  }
};

/// Throws InvalidArgument for whatever the host can see to be wrong, and enqueues nothing.
template <class Exec>
Search check_search(const Exec& exec, const SearchRequest<Exec>& request);

/// Enqueues the binning and the device's checks. A fault, or more rows than `most_rows`, leaves the bins without rows.
template <class Exec>
void begin_search(const Exec& exec, const Search& search, std::int64_t most_rows);

}  // namespace vicinal::detail
