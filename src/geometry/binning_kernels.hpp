#pragma once

#include <vicinal/geometry/detail/bins.hpp>

namespace vicinal::detail {

/// The arguments that the kernels of the binning share.
struct Binning {
  template <class Lanes>
  using Scratch = NoScratch;

  Bins bins;
  GeometryInput input;
  Status status;

  /// Calls f(input, binned, number) for the points, and then for the queries if they are a set of their own.
  template <class F>
  VICINAL_INLINE void each_set(const F& f) const {
    f(input.points, bins.points, 0);
    if (input.two_sets) f(input.queries, bins.queries, 1);
  }

  VICINAL_INLINE int live(int set) const { return set == 0 ? bins.state->live_points : bins.state->live_queries; }

  /// Makes the rest of the run find nothing.
  VICINAL_INLINE void give_up() const {
    Kokkos::atomic_store(&bins.state->rows, 0);
    Kokkos::atomic_store(&bins.points.sort.size->items, 0);
    Kokkos::atomic_store(&bins.queries.sort.size->items, 0);
  }

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    give_up();
  }

  VICINAL_INLINE void reject_systems(Fault fault, std::int64_t offender) const {
    reject(fault, offender);
    Kokkos::atomic_store(&bins.state->bad_systems, 1);
  }

  /// Whether whole blocks of a set have their boxes measured ahead, so that no task has to read a large system alone.
  VICINAL_INLINE bool has_block_boxes(const PointInput& set) const {
    return input.cells.may_be_open && set.most_live > box_block;
  }

  /// Adds this thread's share of the points [first, end) to `box`.
  template <class Lanes>
  VICINAL_INLINE void measure(const PointInput& set, int first, int end, Box& box) const {
    if (!set.images.given()) {
      for (int point = first + Lanes::thread(); point < end; point += Lanes::threads) {
        const Vector x = set.positions[point];
        box.add({x, x});
      }
      return;
    }
    const Matrix cell = periodic_vectors(input.cells.read(0, set.positions.dimensions), set.positions.dimensions);
    for (int point = first + Lanes::thread(); point < end; point += Lanes::threads) {
      const Vector x = image_position(set, point, cell);
      box.add({x, x});
    }
  }

  template <class Lanes>
  VICINAL_INLINE static Box merge_threads(Box box) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      box.low[a] = Lanes::least(box.low[a]);
      box.high[a] = Lanes::greatest(box.high[a]);
    }
    return box;
  }

  /// Where a point with a listed image stands.
  VICINAL_INLINE static Vector image_position(const PointInput& set, int point, const Matrix& cell) {
    const Vector x = set.positions[point], offset = combine(set.image(point), cell);
    return {{x[0] + offset[0], x[1] + offset[1], x[2] + offset[2]}};
  }

  VICINAL_INLINE static Location locate(const PointInput& set, int point, const Grid& grid) {
    return grid.locate(set.images.given() ? image_position(set, point, grid.lattice.cell) : set.positions[point]);
  }
};

/// Reads the counts, clears the buckets, and measures blocks of points.
struct BeginBinning : Binning {
  std::int64_t most_rows;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    if (task == 0 && Lanes::thread() == 0) read_counts();
    each_set([&](const PointInput& set, const BinnedSet& binned, int /*number*/) {
      const std::int64_t first = task * box_block, buckets = BinTable::first_bucket(set.most_live, input.systems);
      each<Lanes>(static_cast<int>(Kokkos::min<std::int64_t>(buckets - first, +box_block)), [&](int k) {
        binned.sort.clear(first + k);
        binned.bin_keys[first + k] = 0;
      });
      if (!has_block_boxes(set) || first + box_block > count_of(set)) return;
      Box box;
      measure<Lanes>(set, static_cast<int>(first), static_cast<int>(first + box_block), box);
      box = merge_threads<Lanes>(box);
      if (Lanes::thread() == 0) binned.block_boxes[task] = box;
    });
  }

 private:
  /// Stays within the array, however wrong the device's numbers are.
  VICINAL_INLINE std::int64_t count_of(const PointInput& set) const {
    std::int64_t count = set.most_live;
    if (set.count.given()) count = Kokkos::min(count, set.count.integer());
    if (set.offsets.given()) count = Kokkos::min(count, set.offsets.integer(input.systems));
    return Kokkos::max<std::int64_t>(count, 0);
  }

  VICINAL_INLINE void read_counts() const {
    const PointInput& queries = input.queries;
    std::int64_t rows = Kokkos::min<std::int64_t>(count_of(queries), queries.most_owned);
    if (queries.owned.given()) rows = Kokkos::clamp<std::int64_t>(queries.owned.integer(), 0, rows);
    *bins.state = {int(count_of(input.points)), int(count_of(queries)), int(rows), 0};
    each_set([&](const PointInput& /*set*/, const BinnedSet& binned, int number) { *binned.sort.size = {live(number), 0}; });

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

/// Finds the points of each system, and lays a grid over them.
struct MakeGrids : Binning {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const int system = static_cast<int>(task);
    const bool leader = Lanes::thread() == 0, last = system + 1 == input.systems;
    Box box;
    int first[2] = {}, end[2] = {};
    each_set([&](const PointInput& set, const BinnedSet& binned, int number) {
      const int begin = first[number] = first_point(set, system, live(number));
      end[number] = Kokkos::max(begin, first_point(set, system + 1, live(number)));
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

    Grid grid;
    Verdict verdict;
    if (input.cells.is_on_host()) {
      grid.lattice = input.cells.lattice;
    } else {
      // The cell of an empty system is padding, and may hold anything.
      const int dimensions = input.points.positions.dimensions;
      const bool empty = first[0] == end[0] && first[1] == end[1];
      verdict = grid.lattice.set(empty ? Cell{} : input.cells.read(system, dimensions), dimensions, input.cutoff,
                                 input.points.images.given());
    }
    if (verdict.ok) verdict = grid.set(box, input.cutoff);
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
    if (set.offsets.given()) return static_cast<int>(Kokkos::clamp<std::int64_t>(set.offsets.integer(system), 0, count));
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
  VICINAL_INLINE void measure_system(const PointInput& set, const BinnedSet& binned, int first, int end, Box& box) const {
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

/// Checks each point of a set, and adds it to the bucket of its bin.
template <int Set>
struct AssignBins : Binning {
  VICINAL_INLINE void operator()(std::int64_t item) const {
    const PointInput& set = Set == 0 ? input.points : input.queries;
    const BinnedSet& binned = Set == 0 ? bins.points : bins.queries;
    const int point = static_cast<int>(item);
    if (point >= live(Set) || bins.state->bad_systems != 0) return;
    if (set.batch.given()) check_batch(set, point);

    const Vector x = set.positions[point];
    if (!is_finite(x)) return reject(Fault::non_finite_coordinate, point);
    const int system = binned.system_of(point, input.systems);
    Grid& grid = bins.grids[system];
    const Location location = locate(set, point, grid);

    Vector image = {};
    double longest = grid.lattice.periodic_axes > 0 ? magnitude(x) * grid.inverse_cutoff : 0;
    if (set.images.given()) {
      const Vector listed = set.image(point);
      longest = magnitude(x) * grid.inverse_cutoff;
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        image[a] = -listed[a];
        longest += Kokkos::fabs(listed[a]) * magnitude(grid.lattice.cell[a]) * grid.inverse_cutoff;
        if (listed[a] != 0 && grid.lattice.cell[a].is_zero()) return reject(Fault::bad_image, point);
      }
      if (magnitude(image) > largest_shift) return reject(Fault::bad_image, point);
    } else if (!location.wrap.is_zero()) {
      image = combine(location.wrap, grid.lattice.to_cell);
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) longest += Kokkos::fabs(location.wrap[a]) * grid.lattice.weight[a];
    }
    if (!(longest <= longest_length && magnitude(image) <= largest_shift)) {
      return reject(Fault::coordinate_out_of_range, point);
    }
    if (longest > near_length) Kokkos::atomic_store(&grid.far, 1);

    binned.images[point] = {{int(image[0]), int(image[1]), int(image[2])}};
    binned.sort.add(point, binned.table(grid, system).insert(grid.number_of(location.bin)));
  }

 private:
  VICINAL_INLINE void check_batch(const PointInput& set, int point) const {
    const std::int64_t system = set.batch.integer(point);
    if (system < 0 || system >= input.systems) {
      reject(Fault::batch_out_of_range, point);
    } else if (point > 0 && set.batch.integer(point - 1) > system) {
      reject(Fault::unsorted_batch, point);
    }
  }
};

/// Writes a point to its sorted position. Locating it again is cheaper than the memory to remember where it fell.
struct PlacePoint {
  PointInput set;
  BinnedSet binned;
  const Grid* grids;
  int systems;

  VICINAL_INLINE void operator()(int point, int position) const {
    const Location location = Binning::locate(set, point, grids[binned.system_of(position, systems)]);
    const bool moved = !(set.images.given() ? set.image(point) : location.wrap).is_zero();
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) binned.local[a][position] = location.local[a];
    binned.entry[position] = 2 * point + (moved ? 1 : 0);
  }
};

}  // namespace vicinal::detail
