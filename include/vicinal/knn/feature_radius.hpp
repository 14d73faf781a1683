#pragma once

#include <vicinal/knn/knn_neighbors.hpp>

namespace vicinal {

/// A plan for radius searches among vectors of any dimension, with the outputs of a RadiusSearch. It tests all pairs
/// within each system. A fault in the input leaves every row empty.
template <ExecutionSpace Exec>
class FeatureRadiusSearch : public detail::Plan<Exec, detail::CompiledFeatureRadius<Exec>> {
  using Compiled = detail::CompiledFeatureRadius<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues a search among `points`. Does not allocate or synchronise, so it can be captured.
  template <PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Set& points, const FeatureRadiusOptions& options,
                  const Output& output) const {
    Compiled::run(exec, *this, {std::nullopt, detail::points_of(points)}, options, output);
  }

  /// The same for the neighbours of `queries` among `points`: i is a query and j a point.
  template <PointSet Queries, PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Queries& queries, const Set& points, const FeatureRadiusOptions& options,
                  const Output& output) const {
    Compiled::run(exec, *this, {detail::points_of(queries), detail::points_of(points)}, options, output);
  }
};

template <ExecutionSpace Exec, class... Memory>
FeatureRadiusSearch(const Exec&, const KnnCapacity&, const Memory&...) -> FeatureRadiusSearch<Exec>;

namespace detail {

template <class Scalar, class Exec>
auto find_feature_pairs(const Exec& exec, const KnnSets& sets, const FeatureRadiusOptions& options,
                        const PairQuantities& wanted) {
  const Plan<Exec, CompiledFeatureRadius<Exec>> plan(exec, knn_capacity_for(exec, sets));
  return collect_pairs<Scalar>(exec, plan.status(), rows_of(sets.rows()), sets.points.positions.array.extent[1], wanted,
                               [&](const AnyOutput& output, bool counted) {
                                 CompiledFeatureRadius<Exec>::run(exec, plan, sets, options, output, counted);
                               });
}

}  // namespace detail

/// All pairs of `points` within the cutoff, as from radius_neighbors. Allocates, synchronises `exec`, and throws on any
/// fault.
template <ExecutionSpace Exec, PointSet Set>
auto feature_radius_neighbors(const Exec& exec, const Set& points, const FeatureRadiusOptions& options,
                              const PairQuantities& wanted = distances_only) {
  return detail::find_feature_pairs<detail::CommonScalar<Set, Set>>(exec, {std::nullopt, detail::points_of(points)},
                                                                    options, wanted);
}

/// The same for the neighbours of `queries` among `points`.
template <ExecutionSpace Exec, PointSet Queries, PointSet Set>
auto feature_radius_neighbors(const Exec& exec, const Queries& queries, const Set& points,
                              const FeatureRadiusOptions& options, const PairQuantities& wanted = distances_only) {
  return detail::find_feature_pairs<detail::CommonScalar<Queries, Set>>(
      exec, {detail::points_of(queries), detail::points_of(points)}, options, wanted);
}

}  // namespace vicinal
