#pragma once

#include <vicinal/knn/detail/compiled.hpp>
#include <vicinal/neighbors/pairs.hpp>

/// \file
/// The allocating forms of a KnnSearch. Each synchronises `exec`, and throws on any fault. Vectors and distances have
/// the type of a bare View of positions, and are double for Points. A quantity that was not asked for is unallocated.

namespace vicinal {

/// The result of knn_neighbors(). Each row begins with the nearest, and is padded with the index -1 and the distance
/// +inf.
template <class Scalar, class MemorySpace>
struct KnnNeighbors {
  /// The row-major type of the arrays.
  template <class T>
  using View = Kokkos::View<T, Kokkos::LayoutRight, MemorySpace>;

  View<std::int32_t**> neighbors;  ///< (rows, k)
  View<std::int32_t*> lengths;     ///< (rows)
  View<std::int32_t***> shifts;    ///< (rows, k, d)
  View<Scalar***> vectors;         ///< (rows, k, d)
  View<Scalar**> distances;        ///< (rows, k)
};

/// The result of nearest_neighbors(). A row without a neighbour has the index -1 and the distance +inf.
template <class Scalar, class MemorySpace>
struct NearestNeighbors {
  /// The row-major type of the arrays.
  template <class T>
  using View = Kokkos::View<T, Kokkos::LayoutRight, MemorySpace>;

  View<std::int32_t*> neighbors;  ///< (rows)
  View<std::int32_t**> shifts;    ///< (rows, d)
  View<Scalar**> vectors;         ///< (rows, d)
  View<Scalar*> distances;        ///< (rows)
};

/// What the allocating forms store by default, since vectors of many dimensions would be large.
inline constexpr PairQuantities distances_only = {.distances = true};

namespace detail {

/// `shape` is that of the neighbours.
template <class Result, class Exec, class... Extents>
Result allocate_nearest(const Exec& exec, const KnnSets& sets, const PairQuantities& wanted, Extents... shape) {
  Result result;
  const auto allocate = [&]<class View>(View& view, auto... extents) {
    view = uninitialized<View>(exec, "vicinal::knn::result", extents...);
  };
  const std::int64_t dimensions = sets.points.positions.array.extent[1];
  allocate(result.neighbors, shape...);
  if (wanted.shifts) allocate(result.shifts, shape..., dimensions);
  if (wanted.vectors) allocate(result.vectors, shape..., dimensions);
  if (wanted.distances) allocate(result.distances, shape...);
  return result;
}

template <class Scalar, class Exec>
auto find_knn(const Exec& exec, const KnnSets& sets, const KnnOptions& options, const PairQuantities& wanted) {
  using Result = KnnNeighbors<Scalar, typename Exec::memory_space>;
  const std::int64_t rows = rows_of(sets.rows()), k = options.k;
  check_k(k);
  const Plan<Exec, CompiledKnn<Exec>> plan(exec, knn_capacity_for(exec, sets));
  auto found = allocate_nearest<Result>(exec, sets, wanted, rows, k);
  found.lengths = uninitialized<decltype(found.lengths)>(exec, "vicinal::knn::result", rows);
  CompiledKnn<Exec>::run(exec, plan, sets, options,
                         PaddedList{found.neighbors, found.lengths, {}, found.shifts, found.vectors, found.distances});
  plan.status().check(exec);
  return found;
}

template <class Scalar, class Exec>
auto find_nearest(const Exec& exec, const KnnSets& sets, const NearestOptions& options, const PairQuantities& wanted) {
  using Result = NearestNeighbors<Scalar, typename Exec::memory_space>;
  const Plan<Exec, CompiledKnn<Exec>> plan(exec, knn_capacity_for(exec, sets));
  auto found = allocate_nearest<Result>(exec, sets, wanted, rows_of(sets.rows()));
  CompiledKnn<Exec>::run(exec, plan, sets, options,
                         NearestList{found.neighbors, found.shifts, found.vectors, found.distances});
  plan.status().check(exec);
  return found;
}

}  // namespace detail

/// The k nearest neighbours of each of `points`.
template <ExecutionSpace Exec, PointSet Set>
auto knn_neighbors(const Exec& exec, const Set& points, const Cells& cells, const KnnOptions& options,
                   const PairQuantities& wanted = distances_only) {
  return detail::find_knn<detail::CommonScalar<Set, Set>>(exec, {std::nullopt, detail::points_of(points), cells},
                                                          options, wanted);
}

/// The k nearest of `points` to each of `queries`.
template <ExecutionSpace Exec, PointSet Queries, PointSet Set>
auto knn_neighbors(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
                   const KnnOptions& options, const PairQuantities& wanted = distances_only) {
  return detail::find_knn<detail::CommonScalar<Queries, Set>>(
      exec, {detail::points_of(queries), detail::points_of(points), cells}, options, wanted);
}

/// The nearest other point, or periodic image, of each of `points`.
template <ExecutionSpace Exec, PointSet Set>
auto nearest_neighbors(const Exec& exec, const Set& points, const Cells& cells = {}, const NearestOptions& options = {},
                       const PairQuantities& wanted = distances_only) {
  return detail::find_nearest<detail::CommonScalar<Set, Set>>(exec, {std::nullopt, detail::points_of(points), cells},
                                                              options, wanted);
}

/// The nearest of `points` to each of `queries`.
template <ExecutionSpace Exec, PointSet Queries, PointSet Set>
auto nearest_neighbors(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells = {},
                       const NearestOptions& options = {}, const PairQuantities& wanted = distances_only) {
  return detail::find_nearest<detail::CommonScalar<Queries, Set>>(
      exec, {detail::points_of(queries), detail::points_of(points), cells}, options, wanted);
}

}  // namespace vicinal
