#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/detail/row_shape.hpp>
#include <vicinal/neighbors/detail/rule_filter.hpp>
#include <vicinal/neighbors/detail/traversal.hpp>

namespace vicinal::detail {

/// A search that the host has checked.
struct Search {
  GeometryInput input;
  SearchSpace space;
  BinOptions bin_options;
  RuleFilter filter;
  double rule_cutoff;  ///< What no type cutoff or radius may pass: the cutoff, less any skin.
  Gate gate;
  Status status;

  RowShape shape() const { return row_shape(input.queries); }

  /// Eight bytes for each live row and one more, which are free once the bins are filled.
  template <class T>
  T* row_scratch() const {
    return reinterpret_cast<T*>(space.bins.queries.sort.bucket_of);
  }

  /// Enqueues a traversal of the filled bins, for an output with so many rows. A search without rules has a kernel of
  /// its own, which needs less fast memory.
  template <class Exec, class Consumer>
  void traverse(const Exec& exec, const char* label, std::int64_t output_rows, const Consumer& consumer) const {
    if (filter.any()) return traverse_in(AnyOrder{}, exec, label, output_rows, consumer);
    detail::traverse(Queue<Exec>{exec, gate}, label, space, input.queries.most_live, output_rows, NoFilter{}, consumer,
                     AnyOrder{});
  }

  template <class Order, class Exec, class Consumer>
  void traverse_in(const Order& order, const Exec& exec, const char* label, std::int64_t output_rows,
                   const Consumer& consumer) const {
    detail::traverse(Queue<Exec>{exec, gate}, label, space, input.queries.most_live, output_rows, filter, consumer,
                     order);
  }
};

/// Throws InvalidArgument for whatever the host can see to be wrong, and enqueues nothing.
template <class Exec>
Search check_search(const Exec& exec, const SearchRequest<Exec>& request);

/// Enqueues the binning and the device's checks. A fault, or more rows than `most_rows`, leaves the bins without rows.
template <class Exec>
void begin_search(const Exec& exec, const Search& search, std::int64_t most_rows);

}  // namespace vicinal::detail
