#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <vicinal/core/hardware/launch.hpp>

#include "layout.hpp"

// The loop of the kernels that visit every element of an array without regard to groups, such as gathers and fills.
//
// An iteration space has up to four axes, and is cut into tiles. A task takes whole tiles. A tile consists of strided
// runs of elements: a warp gives one run to each thread, and a CPU thread takes them in turn.
//
// A kernel never sees an element's coordinates. It names up to four index maps, which are linear functions of them,
// such as the byte offset in an array or the number of the entry, and a run gives it their values.
namespace vicinal::detail::scatter {

/// The coefficients of an index map, one for each axis.
using Strides = std::array<std::int64_t, most_scatter_axes>;

inline constexpr int most_maps = 4;

/// `count` equally spaced elements. at(map, k) is the value of an index map at the k-th.
struct StridedRun {
  std::int64_t first[most_maps], step[most_maps];
  int count;

  VICINAL_INLINE std::int64_t at(int map, int k) const { return first[map] + k * step[map]; }
};

/// Axis 0 is the fastest in the first map. Runs go along `step_axis`, with up to `steps` elements that are 2^step_bits
/// apart, and `step` is what each map gains from one of those to the next.
struct IterationSpace {
  std::int64_t extent[most_scatter_axes];
  std::int64_t stride[most_scatter_axes][most_maps];
  std::int64_t step[most_maps];
  int lane_bits[2];  ///< Log2 of the runs that a tile has side by side on each of the first two axes.
  int step_axis, step_bits, steps;
  Position tiles[most_scatter_axes];
  int pack;  ///< How many features count as one element.
  /// How many of a tile's runs lie side by side on the axis of the entries, and how many threads apart.
  int axis_lanes, axis_lane_step;

  VICINAL_INLINE std::int64_t tile_count() const { return std::int64_t{tiles[0]} * tiles[1] * tiles[2] * tiles[3]; }

  /// Calls f(run) for each run of a tile. All threads call this together, so a run may be empty.
  template <class Lanes, class F>
  VICINAL_INLINE void each_run(Position tile, const F& f) const {
    std::int64_t corner[most_scatter_axes];
    VICINAL_UNROLL
    for (int r = 0; r < most_scatter_axes; ++r) {
      const Position rest = tile < tiles[r] ? 0 : tile / tiles[r];
      corner[r] = (std::int64_t{tile - rest * tiles[r]} << (r < 2 ? lane_bits[r] : 0)) * (r == step_axis ? steps : 1);
      tile = rest;
    }
    if constexpr (Lanes::threads > 1) {
      f(run_at(corner, Lanes::thread()));
    } else {
      // On a CPU, a tile's runs lie side by side on a single axis.
      const int r = lane_bits[0] > 0 ? 0 : 1;
      const std::int64_t lanes = Kokkos::min(std::int64_t{1} << lane_bits[r], extent[r] - corner[r]);
      StridedRun elements = run_at(corner, 0);
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        f(elements);
        for (int map = 0; map < most_maps; ++map) elements.first[map] += stride[r][map];
      }
    }
  }

  VICINAL_INLINE StridedRun run_at(const std::int64_t (&corner)[most_scatter_axes], int lane) const {
    StridedRun elements = {{}, {step[0], step[1], step[2], step[3]}, steps};
    VICINAL_UNROLL
    for (int r = 0; r < most_scatter_axes; ++r) {
      const std::int64_t at = corner[r] + (r == 0   ? lane & ((1 << lane_bits[0]) - 1)
                                           : r == 1 ? lane >> lane_bits[0]
                                                    : 0);
      const std::int64_t left = extent[r] - at;
      if (left <= 0) elements.count = 0;
      if (r == step_axis && left > 0) {
        elements.count = static_cast<int>(Kokkos::min<std::int64_t>(elements.count, ((left - 1) >> step_bits) + 1));
      }
      VICINAL_UNROLL
      for (int map = 0; map < most_maps; ++map) elements.first[map] += at * stride[r][map];
    }
    return elements;
  }
};

struct IterationRequest {
  const Frame& frame;
  std::array<Strides, most_maps> maps;
  bool warp;

  /// Asks to join `pack` features into one element, if the arrays in `packed` are contiguous and aligned enough. Those
  /// arrays belong to the first maps, and all other maps must be constant over the joined features.
  int pack = 1;
  std::span<const Array> packed = {};

  /// Whether a GPU's runs should go along the axis of the entries, if that is long enough.
  bool along_axis = false;
};

/// The frame must not be empty.
IterationSpace iteration_space_of(const IterationRequest& request);

Strides strides_of(const Array& array);

/// The array's strides with 0 on the frame's axis, for an array whose position on that axis the kernel looks up.
Strides strides_beside_axis(const Frame& frame, const Array& array);

/// The map line * per_line + (position on the frame's axis) * per_place.
Strides numbering(const Frame& frame, std::int64_t per_line, std::int64_t per_place);

/// Calls body.run<Lanes>(run) for all runs, unless body.needed() is false on the device.
template <class Body>
struct ForEachRun {
  static constexpr int resident = light_resident;

  IterationSpace iteration;
  Body body;
  std::int64_t tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (!body.needed()) return;
    const Body local = body;
    for (std::int64_t tile = task; tile < iteration.tile_count(); tile += tasks) {
      iteration.each_run<Lanes>(static_cast<Position>(tile),
                                [&](const StridedRun& elements) VICINAL_HOT { local.template run<Lanes>(elements); });
    }
  }
};

/// Launches a task for each tile, up to `most_tasks`. A low limit suits a kernel that usually has nothing to do.
template <class Exec, class Body>
void launch_runs(const Exec& exec, const char* label, const IterationSpace& iteration, const Body& body,
                 std::int64_t most_tasks = INT32_MAX) {
  const std::int64_t tasks = std::min(iteration.tile_count(), most_tasks);
  launch_lanes(Queue<Exec>{exec}, label, tasks, ForEachRun<Body>{iteration, body, tasks});
}

}  // namespace vicinal::detail::scatter
