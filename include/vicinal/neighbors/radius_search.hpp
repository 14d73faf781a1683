#pragma once

#include <vicinal/neighbors/detail/request.hpp>

namespace vicinal {

/// A plan for radius searches, with the constructors, bytes_needed(), status() and capacity() of every plan. A fault in
/// the input leaves every row empty.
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
    Compiled::run(exec, pairs(points, cells, options), output);
  }

  /// The same for the neighbours of `queries` among `points`: i is a query and j a point.
  template <PointSet Queries, PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
                  const RadiusOptions& options, const Output& output) const {
    Compiled::run(exec, pairs(queries, points, cells, options), output);
  }

  /// The pairs of a search, for for_each_neighbor or reduce_neighbors, which run it without storing a list. The result
  /// refers to the plan and the Views.
  template <PointSet Set>
  detail::SearchRequest<Exec> pairs(const Set& points, const Cells& cells, const RadiusOptions& options) const {
    return {*this, std::nullopt, detail::points_of(points), cells, options};
  }

  /// The same for the neighbours of `queries` among `points`.
  template <PointSet Queries, PointSet Set>
  detail::SearchRequest<Exec> pairs(const Queries& queries, const Set& points, const Cells& cells,
                                    const RadiusOptions& options) const {
    return {*this, detail::points_of(queries), detail::points_of(points), cells, options};
  }
};

template <ExecutionSpace Exec, class... Memory>
RadiusSearch(const Exec&, const SearchCapacity&, const Memory&...) -> RadiusSearch<Exec>;

}  // namespace vicinal
