#pragma once

#include "bin_width.hpp"

// The kernels that prepare the binning. They read the counts, clear the buckets, and give each system a grid. A grid
// with an open axis needs the bounding box of the points. For large sets, BeginBinning bounds fixed blocks of points in
// parallel, so that MakeGrids only has to join their boxes and read the points at either end.
namespace vicinal::detail {

/// A task finds the points of one system and bounds them on all threads. Its first thread then makes the grid.
struct MakeGrids : Binning {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    Lanes::call([&]() VICINAL_HOT { make_grid<Lanes>(static_cast<int>(task)); });
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void make_grid(int system) const {
    const bool leader = Lanes::thread() == 0, last = system + 1 == input.systems;
    BoundingBox box;
    int first[2] = {}, end[2] = {};
    each_set([&](const PointInput& set, const BinnedSet& binned, int number) {
      const int count = set.live(input.systems), begin = first[number] = set.first_point(system, input.systems, count);
      end[number] = Kokkos::max(begin, set.first_point(system + 1, input.systems, count));
      if (leader) {
        if (!set.offsets_are_valid(system)) reject_systems(Fault::bad_offsets, system);
        binned.first[system] = begin;
        if (last) binned.first[system + 1] = end[number];
      }
      if (input.systems > 1) {
        const int hint = static_cast<int>(blocks_of(begin, BinnedSet::hint_spacing));
        each<Lanes>(static_cast<int>(blocks_of(end[number], BinnedSet::hint_spacing)) - hint,
                    [&](int k) { binned.system_hints[hint + k] = system; });
      }
      if (input.cells.may_be_open) measure_system<Lanes>(set, binned, begin, end[number], box);
    });
    if (input.cells.may_be_open) box = box_of_threads<Lanes>(box);
    const bool empty = first[0] == end[0] && first[1] == end[1];
    if (Lanes::any_thread(leader && !lay_first_grid(system, box, empty))) return;
    Lanes::sync();
    if (bins.classes != nullptr) {
      for (SizeClasses::Census& census : bins.classes[system].census) census.clear<Lanes>(options.sizes.kinds());
      return;
    }
    if (!has_final_grid) {
      const BinWidth widths(*this, bins.grids[system], Kokkos::max(end[0] - first[0], end[1] - first[1]), 1);
      const double width = widths.by_density<Lanes>(system, first, end);
      Lanes::sync();
      if (leader) widths.lay_bins(bins.grids[system], width, 1);
    }
    each_set([&](const PointInput& /*set*/, const BinnedSet& binned, int number) {
      if (leader) make_table(binned, system, 0, first[number], end[number]);
    });
  }

  /// Returns false after a fault.
  VICINAL_INLINE bool lay_first_grid(int system, const BoundingBox& box, bool empty) const {
    Grid grid = input.cells.grid;
    CheckResult check;
    if (!input.cells.is_on_host()) {
      // The cell of an empty system is padding, and may hold anything.
      const int dimensions = input.points.positions.dimensions;
      Lattice lattice;  // Apart from the grid, which can then stay in registers.
      check = lattice.set(empty ? Cell{} : input.cells.read(system, dimensions), dimensions, input.cutoff,
                          input.points.images.given());
      grid.lattice = lattice;
    }
    if (check.ok && !input.cells.grid_is_ready()) check = grid.set(box, input.cutoff);
    if (check.ok) {
      bins.grids[system] = grid;
    } else {
      reject_systems(check.fault, system);
    }
    return check.ok;
  }

  template <class Lanes>
  VICINAL_INLINE void measure_system(const PointInput& set, const BinnedSet& binned, int first, int end,
                                     BoundingBox& box) const {
    const int first_block = static_cast<int>(blocks_of(first, box_block)), end_block = end / box_block;
    const bool has_blocks = has_block_boxes(set) && first_block < end_block;
    measure<Lanes>(set, first, has_blocks ? first_block * box_block : end, box);
    if (!has_blocks) return;
    for (int block = first_block + Lanes::thread(); block < end_block; block += Lanes::threads) {
      box.add(binned.block_boxes[block]);
    }
    measure<Lanes>(set, end_block * box_block, end, box);
  }
};

/// Task 0 reads the counts. Each other task clears a block of buckets, and measures a block of points.
struct BeginBinning : MakeGrids {
  std::int64_t most_rows;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (task == 0) {
      if (Lanes::thread() == 0) read_counts();
      Lanes::sync();
      if (makes_grid_at_once()) MakeGrids::run<Lanes>(0);
      return;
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
    *bins.state = {input.points.live(input.systems), input.queries.live(input.systems), rows, 0, 0, 0, 0};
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
