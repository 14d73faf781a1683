#pragma once

#include <vicinal/neighbors/detail/request.hpp>

namespace vicinal {

/// A plan for radius searches. Its constructors, bytes_needed(), status() and capacity() are those of every plan. A
/// fault in the input leaves every row empty.
template <ExecutionSpace Exec>
class RadiusSearch : public detail::Plan<Exec, detail::CompiledSearch<Exec>> {
  using Compiled = detail::CompiledSearch<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues a search among `points`. Does not allocate or synchronise, so it can be captured. Throws InvalidArgument
  /// for what the host can see, and records other faults in status().
  template <PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Set& points, const Cells& cells, const RadiusOptions& options,
                  const Output& output) const {
    Compiled::run(exec, *this, {nullptr, detail::points_of(points), cells, options, output});
  }

  /// The same for the neighbours of `queries` among `points`: i is a query and j a point.
  template <PointSet Queries, PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
                  const RadiusOptions& options, const Output& output) const {
    const Points rows = detail::points_of(queries);
    Compiled::run(exec, *this, {&rows, detail::points_of(points), cells, options, output});
  }
};

template <ExecutionSpace Exec, class... Memory>
RadiusSearch(const Exec&, const SearchCapacity&, const Memory&...) -> RadiusSearch<Exec>;

}  // namespace vicinal
