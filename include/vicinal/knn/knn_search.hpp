#pragma once

#include <vicinal/knn/detail/compiled.hpp>

namespace vicinal {

/// A plan for exact searches of the k nearest neighbours, with the constructors, bytes_needed(), status() and
/// capacity() of every plan. Positions may have any number of dimensions, and up to three may have a cell.
///
/// Each row is ordered by (distance, j, S), and ends in the index -1 and the distance +inf where there are fewer than k
/// candidates. A fault in the input leaves every row empty. No call allocates or synchronises, so each can be captured.
template <ExecutionSpace Exec>
class KnnSearch : public detail::Plan<Exec, detail::CompiledKnn<Exec>> {
  using Compiled = detail::CompiledKnn<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues a search among `points`, into a list that is at least k wide.
  template <PointSet Set>
  void operator()(const Exec& exec, const Set& points, const Cells& cells, const KnnOptions& options,
                  const PaddedList& list) const {
    Compiled::run(exec, *this, {std::nullopt, detail::points_of(points), cells}, options, list);
  }

  /// The same for the neighbours of `queries` among `points`.
  template <PointSet Queries, PointSet Set>
  void operator()(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
                  const KnnOptions& options, const PaddedList& list) const {
    Compiled::run(exec, *this, {detail::points_of(queries), detail::points_of(points), cells}, options, list);
  }

  /// Enqueues a search for the nearest other point, or periodic image, of each of `points`.
  template <PointSet Set>
  void nearest(const Exec& exec, const Set& points, const Cells& cells, const NearestOptions& options,
               const NearestList& list) const {
    Compiled::run(exec, *this, {std::nullopt, detail::points_of(points), cells}, options, list);
  }

  /// Enqueues a search for the nearest of `points` to each of `queries`.
  template <PointSet Queries, PointSet Set>
  void nearest(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
               const NearestOptions& options, const NearestList& list) const {
    Compiled::run(exec, *this, {detail::points_of(queries), detail::points_of(points), cells}, options, list);
  }
};

template <ExecutionSpace Exec, class... Memory>
KnnSearch(const Exec&, const KnnCapacity&, const Memory&...) -> KnnSearch<Exec>;

}  // namespace vicinal
