#pragma once

#include "binning.hpp"

// The two steps of the binning that have a thread for each point: finding its bucket, and writing it to its place.
namespace vicinal::detail {

/// Checks a point, stores the periodic image that wraps it into the cell, and adds it to the bucket of its bin. `Set`
/// is 0 for the points and 1 for the queries.
template <int Set>
VICINAL_INLINE void assign_bin(const Binning& binning, int point) {
  const GeometryInput& input = binning.input;
  const Bins& bins = binning.bins;
  const PointInput& set = Set == 0 ? input.points : input.queries;
  const BinnedSet& binned = Set == 0 ? bins.points : bins.queries;
  if (point >= binning.live(Set) || bins.state->bad_systems != 0) return;
  if (const CheckResult batch = set.check_batch(point, input.systems); !batch.ok) binning.reject(batch.fault, point);

  const Vector x = set.positions[point];

  const int system = binned.system_of(point, input.systems);
  const int size_class =
      bins.classes == nullptr ? 0 : bins.classes[system].class_of[binning.options.sizes.of(Set, point).kind];
  const int grid_number = bins.grid_number(system, size_class);
  const Grid& grid = bins.grids[grid_number];
  if (!is_finite(x)) return binning.reject(Fault::non_finite_coordinate, point);
  const bool shifted = set.is_shifted(point);
  const Vector listed = shifted ? set.image(point) : Vector{};
  const Location location = grid.locate(shifted ? x + combine(listed, grid.lattice.cell) : x);

  Vector image = {};
  double longest = grid.lattice.periodic_axes > 0 || set.images.given() ? magnitude(x) * grid.inverse_cutoff : 0;
  if (shifted) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      image[a] = -listed[a];
      longest += Kokkos::fabs(listed[a]) * magnitude(grid.lattice.cell[a]) * grid.inverse_cutoff;
    }
    if (!set.is_valid_image(listed, grid.lattice.cell)) return binning.reject(Fault::bad_image, point);
  } else if (!location.wrap.is_zero()) {
    image = combine(location.wrap, grid.lattice.to_cell);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) longest += Kokkos::fabs(location.wrap[a]) * grid.lattice.weight[a];
  }
  if (!(longest <= longest_length && magnitude(image) <= largest_shift)) {
    return binning.reject(Fault::coordinate_out_of_range, point);
  }
  if (longest > near_length) Kokkos::atomic_store(&bins.grids[system].slack, float{bin_margin});

  binned.images[point] = as_shift(image);
  binned.sort.add(point, binned.tables[grid_number].insert(binned.bin_keys, grid, location.bin));
}

template <int Set>
struct AssignBins : Binning {
  static constexpr bool is_often_gated = true;

  VICINAL_INLINE void operator()(std::int64_t item) const { assign_bin<Set>(*this, static_cast<int>(item)); }
};

/// Writes a point to its sorted position. It locates the point again, which is cheaper than storing the location.
struct PlacePoint {
  PointInput set;
  Bins bins;
  BinnedSet binned;
  int systems;
  bool lists_spans;  ///< Whether to fill Bins::spans.

  VICINAL_INLINE void prepare(int point) const { set.positions.array.prefetch_row(point); }

  VICINAL_INLINE const Grid& grid_at(int position) const {
    const int system = binned.system_of(position, systems);
    return bins.grids[bins.grid_number(system, bins.class_at(binned, system, position))];
  }

  VICINAL_INLINE void operator()(int point, int position) const {
    const Grid& grid = grid_at(position);
    const Location location = grid.locate(listed_position(set, grid.lattice.cell, point));
    const bool moved = set.is_shifted(point) || !location.wrap.is_zero();
    const auto bits = [&](int a) { return Kokkos::Experimental::bit_cast_builtin<int>(location.local[a]); };
    binned.records[position] = {{bits(0), bits(1), bits(2), 2 * point + (moved ? 1 : 0)}};
    if (binned.positions != nullptr) binned.positions[point] = position;

    const TaskSize size = bins.task_size;
    if (!lists_spans || (position & (size.span - 1)) != 0) return;
    const int group = binned.next_group(binned.sort.bucket_of[point], position, size.group);
    if (group - position < size.span) bins.spans[Kokkos::atomic_fetch_add(&bins.state->listed_spans, 1)] = group;
  }
};

}  // namespace vicinal::detail
