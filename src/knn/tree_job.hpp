#pragma once

#include "../geometry/box_forest.hpp"
#include "row_writer.hpp"

namespace vicinal::detail::knn {

/// One query point. `x` is its position as given, and `home` its position wrapped into the cell.
struct Query {
  Vector x;
  QueryImage home;
  int row;
};

/// The exact squared distance and shift from x to the point in `slot`, for the periodic image whose QueryImage::shift
/// is `shift`.
VICINAL_INLINE Candidate pair_with(const BoxForest& forest, const Periodicity& periodicity, const Positions& points,
                                   const Vector& x, int slot, const Shift& shift) {
  const int point = forest.points[slot];
  if (periodicity.open_space) {
    const Vector v = forest.position_of(slot) - x;
    return {dot(v, v), point, {}};
  }
  const Shift apart = shift - forest.images[slot];
  const Vector v = pair_vector(x, points[point], combine(apart, periodicity.lattice.cell));
  return {dot(v, v), point, apart};
}

/// The arguments that the kernels which search the trees share.
struct TreeJob {
  BoxForest forest;
  PointInput queries;
  const int* first_queries;
  /// The queries in curve order. After the sort, the spare buffer lists the deferred rows: the reach as a float in the
  /// upper 32 bits, and the row in the lower.
  SortedItems sorted;
  Criteria criteria;
  RowWriter rows;
  int task_bits;
  std::int64_t tasks;

  /// Clears this task's share of the unused rows, and calls f(system, begin, end) for its range of sorted queries.
  template <class Lanes, class F>
  VICINAL_INLINE void each_run(std::int64_t task, const F& f) const {
    const SystemRanges& ranges = forest.ranges;
    const int live = ranges.state->rows;
    rows.clear_unused_rows<Lanes>(ranges, live, task, tasks);
    if (live == 0 || task >= ranges.tasks(queries, task_bits)) return;
    const SystemTask own = ranges.task<Lanes>(first_queries, task_bits, task);
    const int begin = own.first + (own.number << task_bits), end = Kokkos::min(own.end, begin + (1 << task_bits));
    if (begin < end) f(own, begin, end);
  }

  VICINAL_INLINE Query query_of(const BoxForest::System& system, int row) const {
    const Vector x = queries.positions[row];
    return {x, system.home_of(x, system.periodicity.wrap(queries, row, x)), row};
  }

  /// Leaves a row to DeferredRows. `reach` bounds the squares of its neighbours, or is negative if no bound is known.
  VICINAL_INLINE void defer(int row, float reach) const {
    const auto bits = Kokkos::Experimental::bit_cast_builtin<std::uint32_t>(reach);
    sorted.spare[Kokkos::atomic_fetch_add(&forest.ranges.state->deferred, 1)] =
        std::uint64_t{bits} << 32 | unsigned(row);
  }
};

template <class Exec>
void search_trees(const Exec& exec, TreeJob job);

template <class Exec>
void warm_up_tree_search(const Exec& exec);

}  // namespace vicinal::detail::knn
