#pragma once

#include <vicinal/core/detail/random.hpp>
#include <vicinal/core/hardware/lanes_sort.hpp>

#include "../core/merge.hpp"
#include "box_forest.hpp"

// The kernels that check the points, and sort each system's along a Hilbert curve. FitCurves chooses the curves.
// MakeItems gives each point a 64-bit item, with its place on the curve above its number in the system. SortTiles sorts
// tiles of items in fast memory, with a task for each tile. Each pass of MergeTiles then doubles the length of the
// sorted runs, with each thread producing a fixed range of the output.
namespace vicinal::detail {

/// A task finds one system's points and cell, and fits its curve to the bounding box of a sample of the points. A
/// sample is likely to miss outliers, which would make the curve coarse. A poor fit only costs speed.
struct FitCurves {
  static constexpr int sample = 128;

  BoxForest forest;
  GeometryInput input;
  Periodicity on_host;  ///< If the host has the cell.

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const SystemRanges& ranges = forest.ranges;
    const PointInput& set = input.points;
    const int system = static_cast<int>(task);
    const bool leader = Lanes::thread() == 0;
    const SystemTask own = ranges.read(set, ranges.first_points, system, leader);
    const int queries = input.two_sets ? ranges.read(input.queries, ranges.first_queries, system, leader).size() : 0;
    const int size = Kokkos::max(own.size(), queries);

    BoxForest::System& found = forest.systems[system];
    CheckResult check;
    if (leader) {
      // The cell of an empty system is padding, and may hold anything.
      const int dimensions = set.positions.dimensions;
      if (input.cells.is_on_host()) {
        found.periodicity = on_host;
      } else {
        Periodicity periodicity;
        check =
            periodicity.set(size > 0 ? input.cells.read(system, dimensions) : Cell{}, dimensions, set.images.given());
        found.periodicity = periodicity;
      }
      if (!check.ok) ranges.reject_systems(check.fault, system);
      if (size > Kokkos::atomic_load(&ranges.state->largest)) Kokkos::atomic_max(&ranges.state->largest, size);
    }
    Lanes::sync();
    if (Lanes::any_thread(!check.ok)) return;

    BoundingBox box;
    const auto point_of = [&](int k) {
      return own.first + (own.size() <= sample ? k : static_cast<int>((random_bits(0, k) >> 32) * own.size() >> 32));
    };
    each_fetched<Lanes, 4>(
        Kokkos::min(own.size(), +sample), [&](int k) { return set.positions[point_of(k)]; },
        [&](int k, const Vector& x) {
          const Vector position = found.periodicity.wrap(set, point_of(k), x).position;
          box.add({position, position});
        });
    box = box_of_threads<Lanes>(box);
    if (!leader) return;
    const int index_bits = CurveOrder::bits_to_number(size);
    found.curve = HilbertCurve(box, Kokkos::min((64 - index_bits) / 3, index_bits / 2 + 6));
    found.shift_length = 0;
  }
};

/// The arguments that the kernels of the merge sort share. The passes alternate between two buffers. Systems need
/// different numbers of passes, so each starts in the buffer that makes its last pass end in `items`. The tasks of the
/// queries follow those of the points.
struct CurveSort {
  struct Set {
    PointInput input;
    const int* first;
    SortedItems sorted;
    Triple<double*> wrapped = {};  ///< Room for the wrapped points while they are sorted, or null.

    /// The buffer that holds a system's runs of 2^bits.
    VICINAL_INLINE std::uint64_t* runs(const CurveOrder& order, int bits) const {
      return (Kokkos::max(order.index_bits - bits, 0) % 2 == 0 ? sorted.items : sorted.spare) + order.first;
    }
  };

  SystemRanges ranges;
  Set sets[2];
  int task_bits;

  std::int64_t tasks(bool two_sets) const {
    return ranges.tasks(sets[0].input, task_bits) + (two_sets ? ranges.tasks(sets[1].input, task_bits) : 0);
  }

  /// Calls f(set, system, first, end) for the items of a task, counted from the system's first.
  template <class Lanes, class F>
  VICINAL_INLINE void each_part(std::int64_t task, const F& f) const {
    const std::int64_t point_tasks = ranges.tasks(sets[0].input, task_bits);
    const Set& set = sets[task < point_tasks ? 0 : 1];
    const SystemTask own = ranges.task<Lanes>(set.first, task_bits, task < point_tasks ? task : task - point_tasks);
    const int first = own.number << task_bits, end = Kokkos::min(own.size(), first + (1 << task_bits));
    if (first < end) f(set, own, first, end);
  }

  template <class Lanes>
  static constexpr int tile_bits = TreeShape::of(Lanes::threads > 1).tile_bits;
};

struct MakeItems : CurveSort {
  BoxForest::System* systems;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (ranges.state->bad_systems != 0) return;
    each_part<Lanes>(task, [&](const Set& set, const SystemTask& own, int first, int end) VICINAL_HOT {
      BoxForest::System& system = systems[own.system];
      const CurveOrder order(set.input, own.first, own.size(), set.wrapped);
      const HilbertCurve curve = system.curve;
      std::uint64_t* const items = set.runs(order, tile_bits<Lanes>);
      double shift_length = 0;
      each<Lanes>(end - first, [&](int k) VICINAL_HOT {
        const Wrapped wrapped = system.periodicity.check_and_wrap(ranges, set.input, own.first + first + k);
        shift_length = wrapped.shift_length > shift_length ? wrapped.shift_length : shift_length;
        items[first + k] = curve.place_of(wrapped.position) << order.index_bits | unsigned(first + k);
        if (set.wrapped[0] == nullptr) return;
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) set.wrapped[a][own.first + first + k] = wrapped.position[a];
      });
      shift_length = Lanes::largest(Lanes::splat(shift_length));
      if (Lanes::thread() != 0 || set.first != sets[0].first || shift_length == 0) return;
      if (shift_length > Kokkos::atomic_load(&system.shift_length))
        Kokkos::atomic_max(&system.shift_length, shift_length);
    });
  }
};

/// Sorts a tile in place. It first sorts 32-bit keys, made of the leading bits in which the items differ. Short runs of
/// equal keys are then ranked by the full order. If there is a long run, the tile is merge sorted instead.
struct SortTiles : CurveSort {
  template <class Lanes>
  struct Scratch {
    static constexpr int tile = 1 << tile_bits<Lanes>;
    std::uint64_t items[2][tile];
    std::uint32_t keys[tile], spare[Lanes::threads > 1 ? 1 : tile];
  };

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    if (ranges.state->failed != 0) return;
    each_part<Lanes>(task, [&](const Set& set, const SystemTask& own, int first, int end) VICINAL_HOT {
      const CurveOrder order(set.input, own.first, own.size(), set.wrapped);
      std::uint64_t* const items = set.runs(order, tile_bits<Lanes>) + first;
      const int size = end - first;
      sort_roughly<Lanes>(items, size, order, scratch);
      if (!Lanes::any_thread(!place_short_runs<Lanes>(items, size, order, scratch))) return;

      const int share = static_cast<int>(blocks_of(size, Lanes::threads)), mine = share * Lanes::thread();
      int bits = 0;
      for (; 1 << bits < size; ++bits) {
        Lanes::sync();
        merge_runs(scratch.items[bits % 2], scratch.items[1 - bits % 2], size, bits, mine, mine + share, order);
      }
      Lanes::sync();
      each<Lanes>(size, [&](int k) { items[k] = scratch.items[bits % 2][k]; });
    });
  }

 private:
  template <class Lanes>
  VICINAL_INLINE static void sort_roughly(const std::uint64_t* items, int size, const CurveOrder& order,
                                          Scratch<Lanes>& scratch) {
    constexpr int bits = tile_bits<Lanes>;
    const std::uint64_t any = items[0];
    std::uint64_t varying = 0;
    each_fetched<Lanes, 8>(
        size, [&](int k) { return items[k]; },
        [&](int k, std::uint64_t item) {
          scratch.items[0][k] = item;
          varying |= item ^ any;
        });
    const int width = Lanes::greatest(64 - Kokkos::Experimental::countl_zero_builtin(varying | 1));
    const int shift = Kokkos::max(width - (32 - bits), order.index_bits);
    each<Lanes>(size,
                [&](int k) { scratch.keys[k] = static_cast<std::uint32_t>(scratch.items[0][k] >> shift) << bits | k; });
    Lanes::sync();
    sort_keys(Lanes{}, scratch.keys, size, bits, scratch.spare);
  }

  /// Writes each item to its final place. Returns false if this thread met a run of equal keys that is too long.
  template <class Lanes>
  VICINAL_INLINE static bool place_short_runs(std::uint64_t* items, int size, const CurveOrder& order,
                                              const Scratch<Lanes>& scratch) {
    constexpr int bits = tile_bits<Lanes>, longest = 8;
    const auto item_at = [&](int k) VICINAL_HOT { return scratch.items[0][scratch.keys[k] & ((1U << bits) - 1)]; };
    for (int k = Lanes::thread(); k < size; k += Lanes::threads) {
      const auto ties = [&](int other) VICINAL_HOT { return (scratch.keys[other] ^ scratch.keys[k]) >> bits == 0; };
      int low = k, high = k;
      while (low > 0 && k - low < longest && ties(low - 1)) --low;
      while (high + 1 < size && high - low < longest && ties(high + 1)) ++high;
      if (high - low >= longest) return false;
      int place = low;
      VICINAL_ROLLED
      for (int other = low; other <= high; ++other) place += other != k && order(item_at(other), item_at(k)) ? 1 : 0;
      items[place] = item_at(k);
    }
    return true;
  }
};

struct MergeTiles : CurveSort {
  int run_bits;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (ranges.state->largest <= 1 << run_bits || ranges.state->failed != 0) return;
    each_part<Lanes>(task, [&](const Set& set, const SystemTask& own, int first, int /*end*/) VICINAL_HOT {
      if (own.size() <= 1 << run_bits) return;
      const CurveOrder order(set.input, own.first, own.size(), set.wrapped);
      const int share = (1 << task_bits) / Lanes::threads, mine = first + share * Lanes::thread();
      merge_runs(set.runs(order, run_bits), set.runs(order, run_bits + 1), own.size(), run_bits, mine, mine + share,
                 order);
    });
  }
};

/// Does all passes of MergeTiles for the points, with a task for each system.
struct MergeSystems : CurveSort {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t system) const {
    if (ranges.state->failed != 0) return;
    const Set& set = sets[0];
    const int first = set.first[system], size = set.first[system + 1] - first;
    const int share = (1 << task_bits) / Lanes::threads;
    const CurveOrder order(set.input, first, size, set.wrapped);
    for (int bits = tile_bits<Lanes>; std::int64_t{1} << bits < size; ++bits) {
      for (std::int64_t part = 0; part < size; part += 1 << task_bits) {
        const int mine = static_cast<int>(part) + share * Lanes::thread();
        merge_runs(set.runs(order, bits), set.runs(order, bits + 1), size, bits, mine, mine + share, order);
      }
      Lanes::sync();
    }
  }
};

}  // namespace vicinal::detail
