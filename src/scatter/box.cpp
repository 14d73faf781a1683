#include "box.hpp"

#include <algorithm>
#include <utility>

#include "bits.hpp"
#include "stored.hpp"

namespace vicinal::detail::scatter {
namespace {

struct BoxAxis {
  std::int64_t extent = 1;
  std::array<std::int64_t, most_tracks> stride = {};
  bool of_entries = false;
};

using BoxAxes = std::array<BoxAxis, most_scatter_axes>;

BoxAxes merged_axes(const BoxRequest& request) {
  std::array<int, most_scatter_axes> order = {3, 2, 1, 0};
  std::ranges::sort(order, {}, [&](int r) { return std::pair(request.tracks[0][r], -r); });
  BoxAxes axes;
  int count = 0;
  for (const int r : order) {
    BoxAxis axis = {request.frame.extent[r], {}, r == request.frame.axis};
    if (axis.extent == 1) continue;
    bool continues = count > 0 && !axis.of_entries && !axes[count - 1].of_entries;
    for (int track = 0; track < most_tracks; ++track) {
      axis.stride[track] = request.tracks[track][r];
      continues = continues && axis.stride[track] == axes[count - 1].stride[track] * axes[count - 1].extent;
    }
    if (continues) {
      axes[count - 1].extent *= axis.extent;
    } else {
      axes[count++] = axis;
    }
  }
  return axes;
}

bool can_pack(const BoxRequest& request, const BoxAxis& first) {
  bool can = first.extent % request.pack == 0 && !first.of_entries;
  for (std::size_t track = request.packed.size(); track < most_tracks; ++track) can = can && first.stride[track] == 0;
  for (std::size_t track = 0; track < request.packed.size(); ++track) {
    const Array& array = request.packed[track];
    const std::int64_t element = array.element_size, bytes = element * request.pack;
    can = can && first.stride[track] == element && reinterpret_cast<std::intptr_t>(array.data) % bytes == 0;
    // Every stride but that of the features themselves must keep the alignment.
    int unaligned = 0;
    for (int r = 0; r < array.rank; ++r) unaligned += array.extent[r] > 1 && array.byte_stride[r] % bytes != 0 ? 1 : 0;
    can = can && unaligned <= 1;
  }
  return can;
}

void shape_for_warp(Box& box, BoxAxes& axes, bool along_axis) {
  box.lane_bits[0] = std::min(bits_to_cover(axes[0].extent), warp_bits);
  box.lane_bits[1] = warp_bits - box.lane_bits[0];
  if (axes[1].extent < 1 << box.lane_bits[1]) {
    std::swap(axes[1], *std::ranges::max_element(axes.begin() + 1, axes.end(), {}, &BoxAxis::extent));
  }
  const auto room = [&](int r) { return axes[r].extent >> (r < 2 ? box.lane_bits[r] : 0); };
  for (int r = 1; r < most_scatter_axes; ++r) {
    if (room(box.step_axis) < 8 && room(r) > room(box.step_axis)) box.step_axis = r;
  }
  for (int r = 0; r < most_scatter_axes; ++r) {
    if (along_axis && axes[r].of_entries && room(r) >= 8) box.step_axis = r;
  }
  const std::int64_t rows_of_lanes = axes[0].extent * axes[1].extent * axes[2].extent * axes[3].extent / warp_threads;
  box.steps = static_cast<int>(std::clamp<std::int64_t>(rows_of_lanes / enough_tasks(true), 4, strand_steps));
}

void shape_for_thread(Box& box, BoxAxes& axes) {
  if (axes[1].extent < 8)
    std::swap(axes[1], *std::ranges::max_element(axes.begin() + 1, axes.end(), {}, &BoxAxis::extent));
  box.step_axis = axes[0].extent < 8 && axes[1].extent > axes[0].extent ? 1 : 0;
  box.steps = thread_tile >> (3 * box.step_axis);
  if (box.step_axis == 1) {
    box.lane_bits[0] = bits_to_cover(axes[0].extent);
  } else {
    box.lane_bits[1] = bits_to_cover(std::min(axes[1].extent, blocks_of(thread_tile, axes[0].extent)));
  }
}

}  // namespace

Box box_of(const BoxRequest& request) {
  BoxAxes axes = merged_axes(request);
  Box box{};
  box.pack = request.pack > 1 && can_pack(request, axes[0]) ? request.pack : 1;
  axes[0].extent /= box.pack;
  for (std::int64_t& stride : axes[0].stride) stride *= box.pack;
  request.warp ? shape_for_warp(box, axes, request.along_axis) : shape_for_thread(box, axes);

  std::int64_t all_tiles = 1;
  for (int r = 0; r < most_scatter_axes; ++r) {
    const int bits = r < 2 ? box.lane_bits[r] : 0;
    const std::int64_t tiles = blocks_of(axes[r].extent, std::int64_t{r == box.step_axis ? box.steps : 1} << bits);
    all_tiles *= tiles;
    box.extent[r] = axes[r].extent;
    box.tiles[r] = static_cast<Position>(tiles);
    std::ranges::copy(axes[r].stride, box.stride[r]);
    if (axes[r].of_entries) {
      box.axis_lanes = 1 << bits;
      box.axis_lane_step = r == 0 ? 1 : 1 << box.lane_bits[0];
    }
    if (r == box.step_axis) box.step_bits = bits;
  }
  if (all_tiles > UINT32_MAX) refuse("the arrays have too many elements for one call; split them");
  for (int track = 0; track < most_tracks; ++track) box.step[track] = box.stride[box.step_axis][track] << box.step_bits;
  return box;
}

Strides strides_of(const Array& array) {
  return {array.byte_stride[0], array.byte_stride[1], array.byte_stride[2], array.byte_stride[3]};
}

Strides strides_beside_axis(const Frame& frame, const Array& array) {
  Strides strides = strides_of(array);
  strides[frame.axis] = 0;
  return strides;
}

Strides numbering(const Frame& frame, std::int64_t per_line, std::int64_t per_place) {
  Strides strides = {};
  strides[frame.axis] = per_place;
  for (int r = frame.rank - 1; r >= 0; --r) {
    if (frame.varies[r]) strides[r] = std::exchange(per_line, per_line * frame.extent[r]);
  }
  return strides;
}

}  // namespace vicinal::detail::scatter
