// Chooses the order of an IterationSpace's axes and the shape of its tiles, on the host.

#include "iteration_space.hpp"

#include <algorithm>
#include <utility>

namespace vicinal::detail::scatter {
namespace {

struct IterationAxis {
  std::int64_t extent = 1;
  std::array<std::int64_t, most_maps> stride = {};
  bool of_entries = false;
};

using IterationAxes = std::array<IterationAxis, most_scatter_axes>;

/// The axes from the fastest to the slowest in the first map. Neighbours that are contiguous in all maps become one,
/// except that the axis of the entries stays apart.
IterationAxes merged_axes(const IterationRequest& request) {
  IterationAxes axes;
  int count = 0;
  for (const int r : axes_by_stride(request.maps[0].data())) {
    IterationAxis axis = {request.frame.extent[r], {}, r == request.frame.axis};
    if (axis.extent == 1) continue;
    bool continues = count > 0 && !axis.of_entries && !axes[count - 1].of_entries;
    for (int map = 0; map < most_maps; ++map) {
      axis.stride[map] = request.maps[map][r];
      continues = continues && axis.stride[map] == axes[count - 1].stride[map] * axes[count - 1].extent;
    }
    if (continues) {
      axes[count - 1].extent *= axis.extent;
    } else {
      axes[count++] = axis;
    }
  }
  return axes;
}

bool can_pack(const IterationRequest& request, const IterationAxis& first) {
  bool can = first.extent % request.pack == 0 && !first.of_entries;
  for (std::size_t map = request.packed.size(); map < most_maps; ++map) can = can && first.stride[map] == 0;
  for (std::size_t map = 0; map < request.packed.size(); ++map) {
    const Array& array = request.packed[map];
    const std::int64_t element = array.element_size, bytes = element * request.pack;
    can = can && first.stride[map] == element && reinterpret_cast<std::intptr_t>(array.data) % bytes == 0;
    // Every stride but that of the features themselves must keep the alignment.
    int unaligned = 0;
    for (int r = 0; r < array.rank; ++r) unaligned += array.extent[r] > 1 && array.byte_stride[r] % bytes != 0 ? 1 : 0;
    can = can && unaligned <= 1;
  }
  return can;
}

/// Lays a warp's threads along the fastest axis, for coalescing, and any that are left over along a second. Each then
/// steps along an axis that is long enough.
void shape_for_warp(IterationSpace& iteration, IterationAxes& axes, bool along_axis) {
  iteration.lane_bits[0] = std::min(bits_to_cover(axes[0].extent), warp_bits);
  iteration.lane_bits[1] = warp_bits - iteration.lane_bits[0];
  if (axes[1].extent < 1 << iteration.lane_bits[1]) {
    std::swap(axes[1], *std::ranges::max_element(axes.begin() + 1, axes.end(), {}, &IterationAxis::extent));
  }
  const auto steps_along = [&](int r) { return axes[r].extent >> (r < 2 ? iteration.lane_bits[r] : 0); };
  for (int r = 1; r < most_scatter_axes; ++r) {
    if (steps_along(iteration.step_axis) < 8 && steps_along(r) > steps_along(iteration.step_axis))
      iteration.step_axis = r;
  }
  for (int r = 0; r < most_scatter_axes; ++r) {
    if (along_axis && axes[r].of_entries && steps_along(r) >= 8) iteration.step_axis = r;
  }
  std::int64_t all_steps = axes[2].extent * axes[3].extent;
  for (const int r : {0, 1}) all_steps *= blocks_of(axes[r].extent, 1 << iteration.lane_bits[r]);
  iteration.steps = run_steps(all_steps);
}

void shape_for_thread(IterationSpace& iteration, IterationAxes& axes) {
  if (axes[1].extent < 8)
    std::swap(axes[1], *std::ranges::max_element(axes.begin() + 1, axes.end(), {}, &IterationAxis::extent));
  iteration.step_axis = axes[0].extent < 8 && axes[1].extent > axes[0].extent ? 1 : 0;
  iteration.steps = thread_tile >> (3 * iteration.step_axis);
  if (iteration.step_axis == 1) {
    iteration.lane_bits[0] = bits_to_cover(axes[0].extent);
  } else {
    iteration.lane_bits[1] = bits_to_cover(std::min(axes[1].extent, blocks_of(thread_tile, axes[0].extent)));
  }
}

}  // namespace

IterationSpace iteration_space_of(const IterationRequest& request) {
  IterationAxes axes = merged_axes(request);
  IterationSpace iteration{};
  iteration.pack = request.pack > 1 && can_pack(request, axes[0]) ? request.pack : 1;
  axes[0].extent /= iteration.pack;
  for (std::int64_t& stride : axes[0].stride) stride *= iteration.pack;
  request.warp ? shape_for_warp(iteration, axes, request.along_axis) : shape_for_thread(iteration, axes);

  std::int64_t all_tiles = 1;
  for (int r = 0; r < most_scatter_axes; ++r) {
    const int bits = r < 2 ? iteration.lane_bits[r] : 0;
    const std::int64_t tiles =
        blocks_of(axes[r].extent, std::int64_t{r == iteration.step_axis ? iteration.steps : 1} << bits);
    all_tiles *= tiles;
    iteration.extent[r] = axes[r].extent;
    iteration.tiles[r] = static_cast<Position>(tiles);
    std::ranges::copy(axes[r].stride, iteration.stride[r]);
    if (axes[r].of_entries) {
      iteration.axis_lanes = 1 << bits;
      iteration.axis_lane_step = r == 0 ? 1 : 1 << iteration.lane_bits[0];
    }
    if (r == iteration.step_axis) iteration.step_bits = bits;
  }
  if (all_tiles > UINT32_MAX) refuse("the arrays have too many elements for one call; split them");
  for (int map = 0; map < most_maps; ++map)
    iteration.step[map] = iteration.stride[iteration.step_axis][map] << iteration.step_bits;
  return iteration;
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
