#pragma once

#include "binning.hpp"

namespace vicinal::detail {

/// Finds the points of each system, and lays a grid over them.
struct MakeGrids : Binning {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const int system = static_cast<int>(task);
    const bool leader = Lanes::thread() == 0, last = system + 1 == input.systems;
    Box box;
    int first[2] = {}, end[2] = {};
    each_set([&](const PointInput& set, const BinnedSet& binned, int number) {
      const int count = static_cast<int>(count_of(set)), begin = first[number] = first_point(set, system, count);
      end[number] = Kokkos::max(begin, first_point(set, system + 1, count));
      if (leader) {
        if (set.offsets.given() && !offsets_are_valid(set, system)) reject_systems(Fault::bad_offsets, system);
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
    if (input.cells.may_be_open) box = merge_threads<Lanes>(box);
    if (!leader) return;

    Grid grid = input.cells.grid;
    Verdict verdict;
    if (!input.cells.is_on_host()) {
      // The cell of an empty system is padding, and may hold anything.
      const int dimensions = input.points.positions.dimensions;
      const bool empty = first[0] == end[0] && first[1] == end[1];
      Lattice lattice;  // Apart from the grid, which can then stay in registers.
      verdict = lattice.set(empty ? Cell{} : input.cells.read(system, dimensions), dimensions, input.cutoff,
                            input.points.images.given());
      grid.lattice = lattice;
    }
    if (verdict.ok && !input.cells.grid_is_ready()) verdict = grid.set(box, end[0] - first[0], input.cutoff);
    if (!verdict.ok) return reject_systems(verdict.fault, system);
    bins.grids[system] = grid;
    if (!last) return;
    each_set([&](const PointInput& /*set*/, const BinnedSet& binned, int number) {
      binned.sort.size->buckets = BinTable(grid, nullptr, system, first[number], end[number]).end_bucket();
    });
  }

 private:
  VICINAL_INLINE bool offsets_are_valid(const PointInput& set, int system) const {
    const std::int64_t begin = set.offsets.integer(system), end = set.offsets.integer(system + 1);
    return (system > 0 || begin == 0) && begin <= end && end <= set.extent;
  }

  /// Rises with `system` even if the batch vector is not sorted, so the systems always share out the live points.
  VICINAL_INLINE int first_point(const PointInput& set, int system, int count) const {
    if (system == 0) return 0;
    if (system == input.systems) return count;
    if (set.offsets.given())
      return static_cast<int>(Kokkos::clamp<std::int64_t>(set.offsets.integer(system), 0, count));
    int low = 0, high = count;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (set.batch.integer(middle) < system) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  template <class Lanes>
  VICINAL_INLINE void measure_system(const PointInput& set, const BinnedSet& binned, int first, int end,
                                     Box& box) const {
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
  VICINAL_INLINE void run(std::int64_t task, NoScratch& scratch) const {
    if (task == 0) {
      if (Lanes::thread() == 0) read_counts();
      Lanes::sync();
      if (makes_grid_at_once()) MakeGrids::run<Lanes>(0, scratch);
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
      Box box;
      measure<Lanes>(set, static_cast<int>(first), static_cast<int>(first + box_block), box);
      box = merge_threads<Lanes>(box);
      if (Lanes::thread() == 0) binned.block_boxes[block] = box;
    });
  }

 private:
  VICINAL_INLINE void read_counts() const {
    const PointInput& queries = input.queries;
    std::int64_t rows = Kokkos::min<std::int64_t>(count_of(queries), queries.most_owned);
    if (queries.owned.given()) rows = Kokkos::clamp<std::int64_t>(queries.owned.integer(), 0, rows);
    *bins.state = {int(count_of(input.points)), int(count_of(queries)), int(rows), 0};
    each_set([&](const PointInput& set, const BinnedSet& binned, int /*number*/) {
      *binned.sort.size = {int(count_of(set)), 0};
    });

    each_set([&](const PointInput& set, const BinnedSet& /*binned*/, int number) {
      const auto outside = [&](const Strided& n) { return n.given() && (n.integer() < 0 || n.integer() > set.extent); };
      if (outside(set.count) || outside(set.owned)) reject_systems(Fault::bad_count, number);
    });
    if (rows > most_rows) {
      status.record_need(Fault::too_few_rows, rows);
      give_up();
    }
  }
};

}  // namespace vicinal::detail
