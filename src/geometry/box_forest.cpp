#include "box_forest.hpp"

#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>

#include "sort_along_curve.hpp"

// Builds a BoxForest from the bottom up. The kernels of sort_along_curve.hpp sort each system's points. FillLeaves then
// copies them into their slots and bounds each leaf, and JoinBoxes is launched once for each level above that.
namespace vicinal::detail {

/// The bounds and the lowest index of the points under a box.
struct BoxContents {
  BoundingBox box;
  int lowest_point = INT32_MAX;

  VICINAL_INLINE void add(const BoundingBox& other, int point) {
    box.add(other);
    lowest_point = Kokkos::min(lowest_point, point);
  }

  /// Reduces over the threads, and stores the result as the box at `place`.
  template <class Lanes>
  VICINAL_INLINE void store(const BoxForest& forest, std::int64_t place) const {
    const BoundingBox all = box_of_threads<Lanes>(box);
    const int lowest = Lanes::least(lowest_point);
    if (Lanes::thread() != 0) return;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      forest.low[a][place] = all.low[a];
      forest.high[a][place] = all.high[a];
    }
    forest.lowest_point[place] = lowest;
  }
};

/// A task takes 2^task_bits sorted points of one system, a leaf at a time, with the threads over the leaf's points.
struct FillLeaves {
  BoxForest forest;
  PointInput set;
  int copies, task_bits;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    constexpr int leaf = BoxTree<Lanes>::leaf;
    const SystemRanges& ranges = forest.ranges;
    if (ranges.state->failed != 0) return;
    const SystemTask own = ranges.task<Lanes>(ranges.first_points, task_bits, task);
    const CurveOrder order(set, own.first, own.size());
    const Periodicity& periodicity = forest.systems[own.system].periodicity;
    const std::uint64_t* const items = forest.sorted_points.items + own.first;

    const int end = Kokkos::min(own.size(), (own.number + 1) << task_bits);
    for (int first = own.number << task_bits; first < end; first += leaf) {
      const auto tree = forest.tree<Lanes>(own.system, first / leaf & ((1 << forest.team_bits) - 1));
      const int box = first / leaf >> forest.team_bits;
      BoxContents contents;
      each<Lanes, leaf>(Kokkos::min(end - first, +leaf), [&](int k) VICINAL_HOT {
        const int point = order.point_of(items[first + k]), slot = tree.first + box * leaf + k;
        const Wrapped wrapped = periodicity.wrap(set, point, set.positions[point]);
        const bool surplus = first + k >= copies && order.are_copies(items[first + k - copies], items[first + k]);
        if (!surplus) contents.add({wrapped.position, wrapped.position}, point);
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) forest.position[a][slot] = surplus ? HUGE_VAL : wrapped.position[a];
        forest.points[slot] = point;
        if (!periodicity.open_space) forest.images[slot] = as_shift(wrapped.image);
      });
      contents.store<Lanes>(forest, forest.place(tree, 0, box));
    }
  }
};

/// A task computes one box of `level`, with the threads over its children.
struct JoinBoxes {
  BoxForest forest;
  int level, task_bits;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    constexpr int fan = BoxTree<Lanes>::fan;
    const SystemRanges& ranges = forest.ranges;
    if (ranges.state->largest <= 1 << task_bits || ranges.state->failed != 0) return;
    const SystemTask own = ranges.task<Lanes>(ranges.first_points, task_bits, task >> forest.team_bits);
    const auto tree = forest.tree<Lanes>(own.system, static_cast<int>(task & ((1 << forest.team_bits) - 1)));
    if (level >= tree.height || own.number >= tree.boxes(level)) return;

    BoxContents contents;
    each<Lanes, fan>(Kokkos::min(tree.boxes(level - 1) - own.number * fan, +fan), [&](int k) {
      const std::int64_t child = forest.place(tree, level - 1, own.number * fan + k);
      const auto corner = [&](const Triple<double*>& of) { return Vector{{of[0][child], of[1][child], of[2][child]}}; };
      contents.add({corner(forest.low), corner(forest.high)}, forest.lowest_point[child]);
    });
    contents.store<Lanes>(forest, forest.place(tree, level, own.number));
  }
};

struct ClearForest {
  BoxForest forest;
  std::int64_t slots;

  VICINAL_INLINE void operator()(std::int64_t k) const {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (k < slots) forest.position[a][k] = 0;
      if (k < forest.all_boxes) forest.low[a][k] = forest.high[a][k] = 0;
    }
  }
};

Periodicity check_periodicity(const GeometryInput& input) {
  Periodicity periodicity = {};
  if (!input.cells.is_on_host()) return periodicity;
  const Cell& cell = input.cells.on_host;
  const int dimensions = input.points.positions.dimensions;
  if (const CheckResult check = periodicity.set(cell, dimensions, input.points.images.given()); !check.ok) {
    refuse("the cell ", periodic_vectors_text(cell, dimensions), ' ', cell_fault_text(check.fault));
  }
  return periodicity;
}

template <class Exec>
void build_forest(const Exec& exec, const BoxForest& forest, const GeometryInput& input, std::int64_t most_rows,
                  int copies, bool one_merge) {
  constexpr TreeShape shape = TreeShape::of(has_warps<Exec>);
  const Queue<Exec> queue{exec};
  const SystemRanges& ranges = forest.ranges;
  const PointInput& set = input.points;
  launch(queue, "vicinal::trees::begin", 1, BeginRanges<BoxForest>{ranges, set, input.queries, most_rows});
  const Periodicity on_host = check_periodicity(input);
  launch_lanes(queue, "vicinal::trees::fit_curves", input.systems, FitCurves{forest, input, on_host});

  const int most = std::max(set.most_live, input.queries.most_live);
  const int short_bits = tree_task_bits(has_warps<Exec>, most);
  CurveSort sort{
      ranges,
      {{set, ranges.first_points, forest.sorted_points}, {input.queries, ranges.first_queries, forest.sorted_queries}},
      short_bits};
  if (!on_host.open_space) sort.sets[0].wrapped = forest.position;
  launch_lanes(queue, "vicinal::trees::items", sort.tasks(input.two_sets), MakeItems{sort, forest.systems});
  sort.task_bits = shape.tile_bits;
  launch_lanes(queue, "vicinal::trees::sort", sort.tasks(input.two_sets), SortTiles{sort});
  sort.task_bits = short_bits + 1;
  if (one_merge) launch_lanes(queue, "vicinal::trees::merge", input.systems, MergeSystems{sort});
  for (int bits = shape.tile_bits; !one_merge && 1 << bits < most; ++bits) {
    launch_lanes(queue, "vicinal::trees::merge", sort.tasks(input.two_sets), MergeTiles{sort, bits});
  }

  launch_lanes(queue, "vicinal::trees::leaves", ranges.tasks(set, short_bits),
               FillLeaves{forest, set, copies, short_bits});
  for (int level = 1; std::int64_t{1} << (shape.bits(level) + forest.team_bits) < set.most_live; ++level) {
    const int bits = shape.bits(level) + forest.team_bits;
    launch_lanes(queue, "vicinal::trees::boxes", ranges.tasks(set, bits) << forest.team_bits,
                 JoinBoxes{forest, level, bits});
  }
}

template <class Exec>
void prepare_forest(const Exec& exec, const BoxForest& forest) {
  warm_up_this_file(exec);
  // Packs load past what a run writes. Those lanes are masked, but should not hold uninitialised values.
  const std::int64_t slots = forest.position[1] - forest.position[0];
  launch(Queue<Exec>{exec}, "vicinal::trees::clear", std::max(slots, forest.all_boxes), ClearForest{forest, slots});
}

#define VICINAL_INSTANTIATE(Exec)                                                                           \
  template void build_forest(const Exec&, const BoxForest&, const GeometryInput&, std::int64_t, int, bool); \
  template void prepare_forest(const Exec&, const BoxForest&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
