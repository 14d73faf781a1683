#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <vicinal/core/hardware/launch.hpp>

#include "layout.hpp"

// For the kernels that go over every element of an array without regard to groups. The array is a box, which is cut
// into tiles. A tile is a bundle of strands, which are straight runs of elements: a GPU gives each thread one, and a
// CPU takes them in turn.
namespace vicinal::detail::scatter {

/// A number that is linear in an element's place: its offset in some array, or its line or position.
using Strides = std::array<std::int64_t, most_scatter_axes>;

/// How many of those a kernel may follow.
inline constexpr int most_maps = 4;

struct StridedRun {
  std::int64_t first[most_maps], step[most_maps];
  int count;

  VICINAL_INLINE std::int64_t at(int map, int k) const { return first[map] + k * step[map]; }
};

/// The axes are in the order of the first track.
struct IterationSpace {
  std::int64_t extent[most_scatter_axes];
  std::int64_t stride[most_scatter_axes][most_maps];
  std::int64_t step[most_maps];
  int lane_bits[2];  ///< A tile's strands begin on so many places of the first two axes, as powers of two.
  int step_axis, step_bits, steps;
  Position tiles[most_scatter_axes];
  int pack;                        ///< Features an element.
  int axis_lanes, axis_lane_step;  ///< How many strands lie side by side on the frame's own axis, and how far apart.

  VICINAL_INLINE std::int64_t tile_count() const { return std::int64_t{tiles[0]} * tiles[1] * tiles[2] * tiles[3]; }

  /// Calls f(strand) on all threads together. A strand may be empty.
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
      // These strands lie side by side on one axis.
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

  /// To join so many features into one element, where these arrays allow it. They are the first tracks, and all other
  /// tracks must be the same for those features.
  int pack = 1;
  std::span<const Array> packed = {};

  /// Whether a GPU's strands must run along the frame's axis.
  bool along_axis = false;
};

/// The frame must not be empty.
IterationSpace iteration_space_of(const IterationRequest& request);

Strides strides_of(const Array& array);

/// Those of an array by group in a frame of entries, or the other way round, less the axis.
Strides strides_beside_axis(const Frame& frame, const Array& array);

/// For line * per_line + (place on the axis) * per_place.
Strides numbering(const Frame& frame, std::int64_t per_line, std::int64_t per_place);

/// Calls body.run<Lanes>(strand) for all strands.
template <class Body>
struct ForEachRun {
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int resident = [] {
    if constexpr (requires { Body::resident; }) return Body::resident;
    return 32;
  }();

  IterationSpace iteration;
  Body body;
  std::int64_t tasks;

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, NoScratch& /*scratch*/) const {
    if (!body.needed()) return;
    const Body local = body;
    for (std::int64_t tile = task; tile < iteration.tile_count(); tile += tasks) {
      iteration.each_run<Lanes>(static_cast<Position>(tile),
                                [&](const StridedRun& elements) VICINAL_HOT { local.template run<Lanes>(elements); });
    }
  }
};

/// Fewer tasks suit a kernel that usually has nothing to do.
template <class Exec, class Body>
void launch_runs(const Exec& exec, const char* label, const IterationSpace& iteration, const Body& body,
                 std::int64_t most_tasks = INT32_MAX) {
  const std::int64_t tasks = std::min(iteration.tile_count(), most_tasks);
  launch_lanes(Queue<Exec>{exec}, label, tasks, ForEachRun<Body>{iteration, body, tasks});
}

}  // namespace vicinal::detail::scatter
