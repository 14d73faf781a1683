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
inline constexpr int most_tracks = 4;

struct Strand {
  std::int64_t first[most_tracks], step[most_tracks];
  int count;

  VICINAL_INLINE std::int64_t at(int track, int k) const { return first[track] + k * step[track]; }
};

/// The axes are in the order of the first track.
struct Box {
  std::int64_t extent[most_scatter_axes];
  std::int64_t stride[most_scatter_axes][most_tracks];
  std::int64_t step[most_tracks];
  int lane_bits[2];  ///< A tile's strands begin on so many places of the first two axes, as powers of two.
  int step_axis, step_bits, steps;
  Position tiles[most_scatter_axes];
  int pack;                        ///< Features an element.
  int axis_lanes, axis_lane_step;  ///< How many strands lie side by side on the frame's own axis, and how far apart.

  VICINAL_INLINE std::int64_t tile_count() const { return std::int64_t{tiles[0]} * tiles[1] * tiles[2] * tiles[3]; }

  /// Calls f(strand) on all threads together. A strand may be empty.
  template <class Lanes, class F>
  VICINAL_INLINE void each_strand(Position tile, const F& f) const {
    std::int64_t corner[most_scatter_axes];
    VICINAL_UNROLL
    for (int r = 0; r < most_scatter_axes; ++r) {
      const Position rest = tile < tiles[r] ? 0 : tile / tiles[r];
      corner[r] = (std::int64_t{tile - rest * tiles[r]} << (r < 2 ? lane_bits[r] : 0)) * (r == step_axis ? steps : 1);
      tile = rest;
    }
    if constexpr (Lanes::threads > 1) {
      f(strand_at(corner, Lanes::thread()));
    } else {
      // These strands lie side by side on one axis.
      const int r = lane_bits[0] > 0 ? 0 : 1;
      const std::int64_t lanes = Kokkos::min(std::int64_t{1} << lane_bits[r], extent[r] - corner[r]);
      Strand strand = strand_at(corner, 0);
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        f(strand);
        for (int track = 0; track < most_tracks; ++track) strand.first[track] += stride[r][track];
      }
    }
  }

  VICINAL_INLINE Strand strand_at(const std::int64_t (&corner)[most_scatter_axes], int lane) const {
    Strand strand = {{}, {step[0], step[1], step[2], step[3]}, steps};
    VICINAL_UNROLL
    for (int r = 0; r < most_scatter_axes; ++r) {
      const std::int64_t at = corner[r] + (r == 0   ? lane & ((1 << lane_bits[0]) - 1)
                                           : r == 1 ? lane >> lane_bits[0]
                                                    : 0);
      const std::int64_t left = extent[r] - at;
      if (left <= 0) strand.count = 0;
      if (r == step_axis && left > 0) {
        strand.count = static_cast<int>(Kokkos::min<std::int64_t>(strand.count, ((left - 1) >> step_bits) + 1));
      }
      VICINAL_UNROLL
      for (int track = 0; track < most_tracks; ++track) strand.first[track] += at * stride[r][track];
    }
    return strand;
  }
};

struct BoxRequest {
  const Frame& frame;
  std::array<Strides, most_tracks> tracks;
  bool warp;

  /// To join so many features into one element, where these arrays allow it. They are the first tracks, and all other
  /// tracks must be the same for those features.
  int pack = 1;
  std::span<const Array> packed = {};

  /// Whether a GPU's strands must run along the frame's axis.
  bool along_axis = false;
};

/// The frame must not be empty.
Box box_of(const BoxRequest& request);

Strides strides_of(const Array& array);

/// Those of an array by group in a frame of entries, or the other way round, less the axis.
Strides strides_beside_axis(const Frame& frame, const Array& array);

/// For line * per_line + (place on the axis) * per_place.
Strides numbering(const Frame& frame, std::int64_t per_line, std::int64_t per_place);

/// Calls body.run<Lanes>(strand) for all strands.
template <class Body>
struct OverBox {
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int resident = [] {
    if constexpr (requires { Body::resident; }) return Body::resident;
    return 32;
  }();

  Box box;
  Body body;
  std::int64_t tasks;

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, NoScratch& /*scratch*/) const {
    if (!body.needed()) return;
    const Body local = body;
    for (std::int64_t tile = task; tile < box.tile_count(); tile += tasks) {
      box.each_strand<Lanes>(static_cast<Position>(tile),
                             [&](const Strand& strand) VICINAL_HOT { local.template run<Lanes>(strand); });
    }
  }
};

/// Fewer tasks suit a kernel that usually has nothing to do.
template <class Exec, class Body>
void launch_box(const Exec& exec, const char* label, const Box& box, const Body& body,
                std::int64_t most_tasks = INT32_MAX) {
  const std::int64_t tasks = std::min(box.tile_count(), most_tasks);
  launch_lanes(Queue<Exec>{exec}, label, tasks, OverBox<Body>{box, body, tasks});
}

}  // namespace vicinal::detail::scatter
