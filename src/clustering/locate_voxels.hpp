#pragma once

#include <vicinal/clustering/grid_clustering.hpp>
#include <vicinal/core/detail/radix_sort.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

#include "../core/hardware/edge_tuning.hpp"
#include "voxel_grid.hpp"

// The kernels that give each point a raw voxel id: its voxel's number in the full grid, with the first axis fastest and
// the system slowest. If the caller left out a bound of the grid, tasks reduce blocks of points to their extremes. One
// thread then makes the grid, and a thread for each point locates it.
namespace vicinal::detail {

/// The scratch of a grid clustering.
struct VoxelMemory {
  struct State {
    double least[PerAxis::most_axes], greatest[PerAxis::most_axes];  ///< Of the finite coordinates.
    VoxelAxis axes[PerAxis::most_axes];
    std::int64_t voxels;  ///< Of one system.
    int live;
    int has_grid;
    int failed;
    int by_bitmap, by_sort, by_upper_word;  ///< Gates: how compact ids are found.
  };

  State* state;
  std::int64_t* raw;
  std::uint32_t* ranks;  ///< How many different ids come before a word of the bitmap, or a place in the sorted order.
  RadixSort sort;
  Scan scan;

  VoxelMemory(Arena& memory, const GridCapacity& capacity, bool warp)
      : state(memory.take<State>(1)),
        raw(memory.take<std::int64_t>(capacity.points)),
        ranks(memory.take<std::uint32_t>(capacity.points + 1)),
        sort(memory, capacity.points, warp),
        scan(memory, capacity.points, warp) {}
};

/// The arguments that all kernels of a grid clustering share.
struct VoxelKernel {
  VoxelMemory memory;
  PointInput points;
  int systems;
  bool compact;
  Status status;

  VICINAL_INLINE void fail() const { Kokkos::atomic_store(&memory.state->failed, 1); }

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    fail();
  }

  VICINAL_INLINE void check_fit(const Strided& output, std::int64_t value) const {
    if (value <= INT32_MAX || !output.given() || output.wide()) return;
    status.record_need(Fault::integer_overflow, value);
    fail();
  }

  /// Of a bitmap with a bit for each raw id, and one past the last.
  VICINAL_INLINE std::int64_t bitmap_words() const { return memory.state->voxels * systems / 32 + 1; }
};

struct BeginVoxels : VoxelKernel {
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    VoxelMemory::State& state = *memory.state;
    state = {};
    state.live = points.live(systems);
    for (int a = 0; a < points.positions.dimensions; ++a) {
      state.least[a] = HUGE_VAL;
      state.greatest[a] = -HUGE_VAL;
    }
    if (!points.counts_are_valid()) reject(Fault::bad_count, 0);
  }
};

struct CheckVoxelSystems : VoxelKernel {
  VICINAL_INLINE void operator()(std::int64_t system) const {
    if (!points.offsets_are_valid(static_cast<int>(system))) reject(Fault::bad_offsets, system);
  }
};

struct BoundVoxelPoints : VoxelKernel {
  static constexpr int block = edge_tuning::voxel_block;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    VoxelMemory::State& state = *memory.state;
    const std::int64_t first = task * block;
    const int n = static_cast<int>(Kokkos::clamp<std::int64_t>(state.live - first, 0, +block));
    for (int a = 0; a < points.positions.dimensions; ++a) {
      double least = HUGE_VAL, greatest = -HUGE_VAL;
      each_fetched<Lanes>(
          n, [&](int k) { return points.positions.array.real(first + k, a); },
          [&](int /*k*/, double x) {
            // Few points are new extremes, so a CPU predicts this, and need not wait for the comparisons before.
            if (x >= least && x <= greatest) return;
            if (!Kokkos::isfinite(x)) return;
            least = x < least ? x : least;
            greatest = x > greatest ? x : greatest;
          });
      least = Lanes::least(least);
      greatest = Lanes::greatest(greatest);
      if (Lanes::thread() != 0) continue;
      if (least < Kokkos::atomic_load(state.least + a)) Kokkos::atomic_min(state.least + a, least);
      if (greatest > Kokkos::atomic_load(state.greatest + a)) Kokkos::atomic_max(state.greatest + a, greatest);
    }
  }
};

struct MakeVoxelGrid : VoxelKernel {
  AxisNumbers size, start, end;
  bool half_open, in_float;
  Strided groups, offsets;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    VoxelMemory::State& state = *memory.state;
    std::int64_t room = VoxelAxis::limit / Kokkos::max(systems, 1), voxels = 1;
    for (int a = 0; a < points.positions.dimensions; ++a) {
      VoxelAxis& axis = state.axes[a] = axis_of(a);
      if (!axis.divide(room)) return reject(Fault::bad_voxel_grid, a);
      voxels *= axis.voxels;
    }
    state.voxels = state.live > 0 || (start.given() && end.given()) ? voxels : 0;
    state.has_grid = 1;
    if (!compact) {
      check_fit(groups, state.voxels * systems);
      check_fit(offsets, state.voxels * systems);
    }
    state.by_bitmap = bitmap_words() <= points.most_live ? 1 : 0;
    state.by_sort = 1 - state.by_bitmap;
    state.by_upper_word = state.by_sort != 0 && state.voxels * systems > UINT32_MAX ? 1 : 0;
  }

 private:
  /// A bound that the caller left out comes from the points, but never crosses the given one. Points beyond that are
  /// then reported as outside the grid, rather than the grid as invalid.
  VICINAL_INLINE VoxelAxis axis_of(int a) const {
    const double least = memory.state->least[a], greatest = memory.state->greatest[a];
    const double low = start.given()       ? start[a]
                       : end.given()       ? Kokkos::min(least, end[a])
                       : least <= greatest ? least
                                           : 0;
    const double high = end.given() ? end[a] : Kokkos::max(greatest, low);
    return VoxelAxis::of(low, high, size[a], half_open && end.given(), in_float);
  }
};

struct LocateVoxels : VoxelKernel {
  Strided ids;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    const VoxelMemory::State& state = *memory.state;
    if (point >= state.live) return;
    if (compact) memory.raw[point] = 0;  // The kernels that follow must stay in bounds after a fault too.
    const CheckResult batch = points.check_batch(static_cast<int>(point), systems);
    if (!batch.ok) reject(batch.fault, point);

    std::int64_t id = batch.ok ? points.system_of(static_cast<int>(point), systems) : 0;
    bool inside = state.has_grid != 0;
    for (int a = points.positions.dimensions - 1; a >= 0; --a) {
      const double x = points.positions.array.real(point, a);
      if (!Kokkos::isfinite(x)) return reject(Fault::non_finite_coordinate, point);
      inside = inside && state.axes[a].holds(x);
      if (inside) id = id * state.axes[a].voxels + state.axes[a].voxel_of(x);
    }
    if (state.has_grid == 0) return;
    if (!inside) return reject(Fault::outside_grid, point);
    if (compact) {
      memory.raw[point] = id;
    } else {
      check_fit(ids, id);
      ids.set_integer(point, id);
    }
  }
};

}  // namespace vicinal::detail
