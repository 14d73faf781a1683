#pragma once

#include "binning.hpp"

namespace vicinal::detail {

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

    const int system = binned.system_of(point, input.systems);
    Grid& grid = bins.grids[system];
    if (!is_finite(x)) return reject(Fault::non_finite_coordinate, point);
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
    binned.sort.add(point, binned.table(grid, system).insert(grid, location.bin));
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
    const Grid& grid = grids[binned.system_of(position, systems)];
    const Location location = Binning::locate(set, point, grid);
    const bool moved = !(set.images.given() ? set.image(point) : location.wrap).is_zero();
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) binned.local[a][position] = location.local[a];
    binned.entry[position] = 2 * point + (moved ? 1 : 0);
  }
};

}  // namespace vicinal::detail
