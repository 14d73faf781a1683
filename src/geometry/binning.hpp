#pragma once

#include <vicinal/geometry/detail/bins.hpp>

namespace vicinal::detail {

/// Where a point stands, with its listed image.
VICINAL_INLINE Vector listed_position(const PointInput& set, const Matrix& cell, int point) {
  const Vector x = set.positions[point];
  return set.is_shifted(point) ? x + combine(set.image(point), cell) : x;
}

/// The arguments that the kernels of the binning share.
struct Binning {
  Bins bins;
  GeometryInput input;
  BinOptions options;
  BinOccupancy occupancy;
  Status status;
  bool has_final_grid = false;  ///< Whether the host has chosen the width of the bins in `input`.

  /// Calls f(input, binned, number) for the points, and then for the queries if they are a set of their own.
  template <class F>
  VICINAL_INLINE void each_set(const F& f) const {
    f(input.points, bins.points, 0);
    if (input.two_sets) f(input.queries, bins.queries, 1);
  }

  VICINAL_INLINE int live(int set) const { return set == 0 ? bins.state->live_points : bins.state->live_queries; }

  VICINAL_INLINE std::int64_t count_of(const PointInput& set) const { return set.live(input.systems); }

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    bins.give_up();
  }

  VICINAL_INLINE void reject_systems(Fault fault, std::int64_t offender) const {
    reject(fault, offender);
    Kokkos::atomic_store(&bins.state->bad_systems, 1);
  }

  /// Whether BeginBinning bounds the blocks of a set, so that no task has to read a large system alone.
  VICINAL_INLINE bool has_block_boxes(const PointInput& set) const {
    return input.cells.may_be_open && set.most_live > box_block;
  }

  /// How many buckets a set can need.
  VICINAL_INLINE int most_buckets(const PointInput& set) const {
    const std::int64_t tables = std::int64_t{input.systems} * (bins.classes != nullptr ? SizeClasses::most : 1);
    const std::uint64_t all = BinTable::first_bucket(set.most_live, tables);
    return static_cast<int>(has_final_grid ? Kokkos::min(all, input.cells.grid.bin_count()) : all);
  }

  /// Gives the points [first, end) of a size class their buckets, once that has its grid. The last of all tells the
  /// sort how many buckets are in use.
  VICINAL_INLINE void make_table(const BinnedSet& binned, int system, int size_class, int first, int end) const {
    const int number = bins.grid_number(system, size_class);
    const std::int64_t earlier_tables = bins.classes != nullptr ? system * SizeClasses::most + size_class : system;
    const BinTable table(bins.grids[number], static_cast<int>(BinTable::first_bucket(first, earlier_tables)),
                         static_cast<int>(BinTable::first_bucket(end, earlier_tables + 1)));
    binned.tables[number] = table;
    if (system + 1 == input.systems && size_class + 1 == bins.class_count(system)) {
      binned.sort.size->buckets = table.end_bucket(bins.grids[number]);
    }
  }

  /// Whether the first kernel can make the grid too, which saves a launch.
  VICINAL_INLINE bool makes_grid_at_once() const {
    return input.systems == 1 && !has_block_boxes(input.points) && !has_block_boxes(input.queries);
  }

  /// Extends `box` by this thread's share of the points [first, end).
  template <class Lanes>
  VICINAL_INLINE void measure(const PointInput& set, int first, int end, BoundingBox& box) const {
    const auto add_all = [&](const auto& position) {
      // Reading the last point again keeps branches out from between the loads.
      BoundingBox own = box;
      for (int point = first + Lanes::thread(); point < end; point += 4 * Lanes::threads) {
        VICINAL_UNROLL
        for (int k = 0; k < 4; ++k) {
          const Vector x = position(Kokkos::min(point + k * Lanes::threads, end - 1));
          own.add({x, x});
        }
      }
      box = own;
    };
    const Positions& positions = set.positions;
    if (set.images.given()) {
      const Matrix cell = periodic_vectors(input.cells.read(0, positions.dimensions), positions.dimensions);
      add_all([&](int point) VICINAL_HOT { return listed_position(set, cell, point); });
    } else if (positions.array.wide()) {
      add_all([&](int point) VICINAL_HOT { return positions.read<double>(point); });
    } else {
      add_all([&](int point) VICINAL_HOT { return positions.read<float>(point); });
    }
  }
};

}  // namespace vicinal::detail
