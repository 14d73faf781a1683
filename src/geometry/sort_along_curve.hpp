#pragma once

#include <vicinal/core/detail/random.hpp>

#include "../core/merge.hpp"
#include "box_forest.hpp"

// The kernels that check the points, and sort each system's along its curve.
namespace vicinal::detail {

template <class Lanes>
VICINAL_INLINE Box box_of_threads(Box box) {
  VICINAL_UNROLL
  for (int a = 0; a < 3; ++a) {
    box.low[a] = Lanes::least(box.low[a]);
    box.high[a] = Lanes::greatest(box.high[a]);
  }
  return box;
}

/// Finds each system's points and cell, and lays its curve through a sample of the points. The curve decides only the
/// speed, and a sample is likely to miss the outliers.
struct LayCurves {
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int sample = 128;

  BoxForest forest;
  GeometryInput input;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const SystemRanges& ranges = forest.ranges;
    const PointInput& set = input.points;
    const int system = static_cast<int>(task);
    const bool leader = Lanes::thread() == 0;
    const SystemTask own = ranges.read(set, ranges.first_points, system, leader);
    const int queries = input.two_sets ? ranges.read(input.queries, ranges.first_queries, system, leader).size() : 0;
    const int size = Kokkos::max(own.size(), queries);

    BoxForest::System& found = forest.systems[system];
    Verdict verdict;
    if (leader) {
      // The cell of an empty system is padding, and may hold anything.
      const int dimensions = set.positions.dimensions;
      Tiling tiling;
      verdict = tiling.set(size > 0 ? input.cells.read(system, dimensions) : Cell{}, dimensions,
                           set.images.given());
      found.tiling = tiling;
      if (!verdict.ok) ranges.reject_systems(verdict.fault, system);
      if (size > Kokkos::atomic_load(&ranges.state->largest)) Kokkos::atomic_max(&ranges.state->largest, size);
    }
    Lanes::sync();
    if (Lanes::any_thread(!verdict.ok)) return;

    Box box;
    const auto point_of = [&](int k) {
      return own.first + (own.size() <= sample ? k : static_cast<int>((random_bits(0, k) >> 32) * own.size() >> 32));
    };
    each_fetched<Lanes, 4>(
        Kokkos::min(own.size(), +sample), [&](int k) { return set.positions[point_of(k)]; },
        [&](int k, const Vector& x) {
          const Vector along = found.tiling.wrap(set, point_of(k), x).along;
          box.add({along, along});
        });
    box = box_of_threads<Lanes>(box);
    if (!leader) return;
    const int index_bits = CurveOrder::bits_to_number(size);
    found.curve = HilbertCurve(box, Kokkos::min((64 - index_bits) / 3, index_bits / 2 + 6));
    found.moved = 0;
  }
};

/// What the passes of the merge sort share. They swap two buffers, and each system starts in the one from which its own
/// last pass ends in `items`. The tasks of the queries follow those of the points.
struct CurveSort {
  struct Set {
    PointInput input;
    const int* first;
    SortedItems sorted;

    /// The buffer that holds a system's runs of 2^bits.
    VICINAL_INLINE std::uint64_t* runs(const CurveOrder& order, int bits) const {
      return (Kokkos::max(order.index_bits - bits, 0) % 2 == 0 ? sorted.items : sorted.spare) + order.first;
    }
  };

  SystemRanges ranges;
  Set sets[2];
  std::int64_t point_tasks;

  template <class Lanes>
  static constexpr int tile_bits = TreeShape::of(Lanes::threads > 1).tile_bits;

  VICINAL_INLINE const Set& set_of(std::int64_t task) const { return sets[task < point_tasks ? 0 : 1]; }

  template <class Lanes>
  VICINAL_INLINE SystemTask tile_of(std::int64_t task) const {
    return ranges.task<Lanes>(set_of(task).first, tile_bits<Lanes>, task < point_tasks ? task : task - point_tasks);
  }
};

struct SortTiles : CurveSort {
  template <class Lanes>
  struct Scratch {
    std::uint64_t items[2][1 << tile_bits<Lanes>];
  };

  BoxForest::System* systems;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    if (ranges.state->bad_systems != 0) return;
    const PointInput& set = set_of(task).input;
    const SystemTask own = tile_of<Lanes>(task);
    const int first = own.number << tile_bits<Lanes>, size = Kokkos::min(own.size() - first, 1 << tile_bits<Lanes>);
    if (size <= 0) return;
    BoxForest::System& system = systems[own.system];
    const CurveOrder order(set, own.first, own.size());

    const HilbertCurve curve = system.curve;
    double moved = 0;
    each_fetched<Lanes, 4>(
        size,
        [&](int k) VICINAL_HOT {
          const Wrapped wrapped = system.tiling.check_and_wrap(ranges, set, own.first + first + k);
          moved = wrapped.moved > moved ? wrapped.moved : moved;
          return curve.place_of(wrapped.along);
        },
        [&](int k, std::uint64_t place) { scratch.items[0][k] = place << order.index_bits | unsigned(first + k); });
    moved = task < point_tasks ? Lanes::greatest(moved) : 0;
    if (Lanes::thread() == 0 && moved > Kokkos::atomic_load(&system.moved)) Kokkos::atomic_max(&system.moved, moved);

    const int share = static_cast<int>(blocks_of(size, Lanes::threads)), mine = share * Lanes::thread();
    int bits = 0;
    for (; 1 << bits < size; ++bits) {
      Lanes::sync();
      merge_runs(scratch.items[bits % 2], scratch.items[1 - bits % 2], size, bits, mine, mine + share, order);
    }
    Lanes::sync();
    std::uint64_t* const to = set_of(task).runs(order, tile_bits<Lanes>) + first;
    each<Lanes>(size, [&](int k) { to[k] = scratch.items[bits % 2][k]; });
  }
};

struct MergeTiles : CurveSort {
  template <class Lanes>
  using Scratch = NoScratch;

  int run_bits;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    if (ranges.state->largest <= 1 << run_bits || ranges.state->failed != 0) return;
    const Set& set = set_of(task);
    const SystemTask own = tile_of<Lanes>(task);
    if (own.size() <= 1 << run_bits) return;
    const CurveOrder order(set.input, own.first, own.size());
    constexpr int share = (1 << tile_bits<Lanes>) / Lanes::threads;
    const int mine = (own.number << tile_bits<Lanes>) + share * Lanes::thread();
    merge_runs(set.runs(order, run_bits), set.runs(order, run_bits + 1), own.size(), run_bits, mine, mine + share, order);
  }
};

}  // namespace vicinal::detail
