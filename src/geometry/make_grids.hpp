#pragma once

#include "bin_width.hpp"

// The kernels that prepare the binning. They read the counts, clear the buckets, and give each system a grid. A grid
// with an open axis needs the bounding box of the points. For large sets, BeginBinning bounds fixed blocks of points in
// parallel, so that MakeGrids only has to join their boxes and read the points at either end.
namespace vicinal::detail {

/// A task takes `span` systems, and each of its first threads makes the grid of one. All threads together do whatever
/// has to read a system's points.
struct MakeGrids : Binning {
  static constexpr int resident = 8;  ///< A thread needs many registers for a grid.

  int span;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    Lanes::call([&]() VICINAL_HOT { make_grids<Lanes>(static_cast<int>(task) * span); });
  }

 private:
  /// The points of a system, by set.
  struct Ranges {
    int first[2] = {}, end[2] = {};

    VICINAL_INLINE int larger_size() const { return Kokkos::max(end[0] - first[0], end[1] - first[1]); }
  };

  template <class Lanes>
  VICINAL_INLINE void make_grids(int first_system) const {
    const int system = first_system + Lanes::thread();
    const bool exists = Lanes::thread() < span && system < input.systems;
    const Ranges own = exists ? find_points(system) : Ranges{};
    // Calls f(system, ranges, is_own) on all threads, for the system of each thread that raises the flag.
    const auto together = [&](bool flag, const auto& f) VICINAL_HOT {
      VICINAL_ROLLED
      for (auto threads = Lanes::flagged(flag); threads != 0; threads &= threads - 1) {
        const int thread = lowest_bit(threads);
        f(first_system + thread, Lanes::from_thread(own, thread), thread == Lanes::thread());
      }
    };
    together(exists && input.systems > 1, [&](int other, const Ranges& ranges, bool /*is_own*/) VICINAL_HOT {
      each_set([&](const PointInput& /*set*/, const BinnedSet& binned, int number) {
        const int hint = static_cast<int>(blocks_of(ranges.first[number], BinnedSet::hint_spacing));
        each<Lanes>(static_cast<int>(blocks_of(ranges.end[number], BinnedSet::hint_spacing)) - hint,
                    [&](int k) { binned.system_hints[hint + k] = other; });
      });
    });

    // The cell of an empty system is padding, and may hold anything.
    const bool has_points = own.larger_size() > 0;
    const Cell cell = has_points && !input.cells.is_on_host() ? input.cells.read(system, dimensions()) : Cell{};
    BoundingBox box;
    together(has_points && needs_box(cell), [&](int /*other*/, const Ranges& ranges, bool is_own) VICINAL_HOT {
      BoundingBox part;
      each_set([&](const PointInput& set, const BinnedSet& binned, int number) {
        measure_system<Lanes>(set, binned, ranges.first[number], ranges.end[number], part);
      });
      part = box_of_threads<Lanes>(part);
      if (is_own) box = part;
    });
    const bool has_grid = exists && lay_first_grid(system, cell, box);
    Lanes::sync();

    if (bins.classes != nullptr) {
      return together(has_grid, [&](int other, const Ranges& /*ranges*/, bool /*is_own*/) VICINAL_HOT {
        for (SizeClasses::Census& census : bins.classes[other].census) census.clear<Lanes>(options.sizes.kinds());
      });
    }
    if (!has_final_grid) {
      const BinWidth widths = has_grid ? BinWidth(*this, bins.grids[system], own.larger_size(), 1) : BinWidth();
      double width = widths.widest();
      together(widths.needs_sample(), [&](int other, const Ranges& ranges, bool is_own) VICINAL_HOT {
        const BinWidth theirs = Lanes::from_thread(widths, other - first_system);
        const double found = theirs.by_density<Lanes>(*this, other, ranges.first, ranges.end);
        if (is_own) width = found;
      });
      Lanes::sync();
      if (has_grid) widths.lay_bins(*this, bins.grids[system], width, 1);
    }
    each_set([&](const PointInput& /*set*/, const BinnedSet& binned, int number) {
      if (has_grid) make_table(binned, system, 0, own.first[number], own.end[number]);
    });
  }

  VICINAL_INLINE int dimensions() const { return input.points.positions.dimensions; }

  VICINAL_INLINE Ranges find_points(int system) const {
    Ranges ranges;
    each_set([&](const PointInput& set, const BinnedSet& binned, int number) {
      const int count = set.live(input.systems), first = set.first_point(system, input.systems, count);
      const int end = Kokkos::max(first, set.first_point(system + 1, input.systems, count));
      if (!set.offsets_are_valid(system)) reject_systems(Fault::bad_offsets, system);
      binned.first[system] = ranges.first[number] = first;
      ranges.end[number] = end;
      if (system + 1 == input.systems) binned.first[system + 1] = end;
    });
    return ranges;
  }

  /// `cell` is the system's own if it is on the device.
  VICINAL_INLINE bool needs_box(const Cell& cell) const {
    const bool is_closed = cell.periodic[0] && cell.periodic[1] && cell.periodic[2] && dimensions() == 3;
    return input.cells.may_be_open && (!is_closed || input.points.images.given());
  }

  /// Returns false after a fault.
  VICINAL_INLINE bool lay_first_grid(int system, const Cell& cell, const BoundingBox& box) const {
    Grid& grid = bins.grids[system];
    CheckResult check;
    if (input.cells.is_on_host()) {
      grid = input.cells.grid;
    } else {
      Lattice lattice;  // Apart from the grid, so that it stays in registers.
      check = lattice.set(cell, dimensions(), input.cutoff, input.points.images.given());
      grid.lattice = lattice;
    }
    if (check.ok && !input.cells.grid_is_ready()) check = grid.set(box, input.cutoff);
    if (!check.ok) reject_systems(check.fault, system);
    return check.ok;
  }

  template <class Lanes>
  VICINAL_INLINE void measure_system(const PointInput& set, const BinnedSet& binned, int first, int end,
                                     BoundingBox& box) const {
    const int first_block = static_cast<int>(blocks_of(first, box_block)), end_block = end / box_block;
    const bool has_blocks = has_block_boxes(set) && first_block < end_block;
    const int blocks_begin = has_blocks ? first_block * box_block : end,
              blocks_end = has_blocks ? end_block * box_block : end;
    VICINAL_ROLLED
    for (int side = 0; side < 2; ++side)
      measure<Lanes>(set, side == 0 ? first : blocks_end, side == 0 ? blocks_begin : end, box);
    each_fetched<Lanes>(
        has_blocks ? end_block - first_block : 0,
        [&](int k) VICINAL_HOT { return binned.block_boxes[first_block + k]; },
        [&](int /*k*/, const BoundingBox& block) VICINAL_HOT { box.add(block); });
  }
};

/// Task 0 reads the counts. Each other task clears a block of buckets, and measures a block of points.
struct BeginBinning : MakeGrids {
  static constexpr int resident = 16;

  std::int64_t most_rows;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    begin<Lanes>(task);
    if (task == 0 && makes_grid_at_once()) MakeGrids::run<Lanes>(0);
  }

 protected:
  template <class Lanes>
  VICINAL_INLINE void begin(std::int64_t task) const {
    if (task == 0) {
      if (Lanes::thread() == 0) read_counts();
      return Lanes::sync();
    }
    const std::int64_t block = task - 1;
    each_set([&](const PointInput& set, const BinnedSet& binned, int /*number*/) {
      const std::int64_t first = block * box_block, buckets = most_buckets(set);
      each<Lanes>(static_cast<int>(Kokkos::min<std::int64_t>(buckets - first, +box_block)), [&](int k) {
        binned.sort.clear(first + k);
        binned.bin_keys[first + k] = 0;
      });
      if (!has_block_boxes(set) || first + box_block > count_of(set)) return;
      BoundingBox box;
      measure<Lanes>(set, static_cast<int>(first), static_cast<int>(first + box_block), box);
      box = box_of_threads<Lanes>(box);
      if (Lanes::thread() == 0) binned.block_boxes[block] = box;
    });
  }

 private:
  VICINAL_INLINE void read_counts() const {
    const int rows = input.queries.rows(input.systems);
    *bins.state = {input.points.live(input.systems), input.queries.live(input.systems), rows, 0, 0, 0, 0, 0};
    each_set([&](const PointInput& set, const BinnedSet& binned, int /*number*/) {
      *binned.sort.size = {int(count_of(set)), 0};
    });

    each_set([&](const PointInput& set, const BinnedSet& /*binned*/, int number) {
      if (!set.counts_are_valid()) reject_systems(Fault::bad_count, number);
    });
    if (rows > most_rows) {
      status.record_need(Fault::too_few_rows, rows);
      bins.give_up();
    }
  }
};

}  // namespace vicinal::detail
