#include <algorithm>
#include <cmath>

#include <vicinal/clustering/grid_clustering.hpp>
#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "../geometry/named_inputs.hpp"
#include "rank_voxels.hpp"

namespace vicinal::detail {
namespace {

GeometryInput check_voxel_points(const Device& device, const GridCapacity& capacity, const Points& points) {
  if (const Array& x = points.positions.array; x.rank == 2 && x.extent[1] > PerAxis::most_axes) {
    refuse("points.positions has shape ", shape_of(x), ", but a voxel grid has at most ", PerAxis::most_axes,
           " dimensions; pass a subview of the columns to cluster by");
  }
  if (points.images.array.given()) {
    refuse("points.images is given, but a voxel grid has no cell; add the images to the positions, or leave them out");
  }
  return check_sets(device, {capacity.points, 0, capacity.systems}, nullptr, points, {}, PerAxis::most_axes);
}

AxisNumbers check_per_axis(const Device& device, const char* name, const PerAxis& given, int dimensions) {
  AxisNumbers numbers;
  if (const Array& array = given.array; array.given()) {
    if (array.rank > 1 || (array.extent[0] != 1 && array.extent[0] != dimensions)) {
      refuse(name, " has shape ", shape_of(array), ", but must hold one number, or one for each of the ", dimensions,
             " axes");
    }
    check_placement(device, name, array);
    numbers.array = array;
    if (array.extent[0] == 1) numbers.array.stride[0] = 0;
  } else if (given.listed > 0) {
    if (given.listed != 1 && given.listed != dimensions) {
      refuse(name, " has ", given.listed, " numbers, but must have one, or one for each of the ", dimensions, " axes");
    }
    numbers.listed = true;
    for (int a = 0; a < dimensions; ++a) {
      numbers.on_host[a] = given.on_host[given.listed == 1 ? 0 : a];
      if (!std::isfinite(numbers[a])) refuse(name, " is ", numbers[a], " along axis ", a, ", but must be finite");
    }
  }
  return numbers;
}

/// Refuses what the numbers on the host show to be wrong. The kernel finds the rest.
void check_voxel_grid(const MakeVoxelGrid& grid) {
  const AxisNumbers &size = grid.size, &start = grid.start, &end = grid.end;
  if (!size.given()) refuse("options.size is missing; pass the size of a voxel");
  std::int64_t room = VoxelAxis::limit / std::max(grid.systems, 1);
  for (int a = 0; a < grid.points.positions.dimensions; ++a) {
    if (size.listed && size[a] <= 0) refuse("options.size is ", size[a], " along axis ", a, ", but must be positive");
    if (!start.listed || !end.listed) continue;
    if (end[a] < start[a]) {
      refuse("options.end is ", end[a], " along axis ", a, ", but must not lie before options.start, ", start[a]);
    }
    if (size.listed && !VoxelAxis::of(start[a], end[a], size[a], grid.half_open, grid.in_float).divide(room)) {
      refuse("options.size is ", size[a], " along axis ", a, ", which makes more than 2^62 voxels; use larger ones");
    }
  }
}

}  // namespace

template <class Exec>
void CompiledGridClustering<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_capacity({capacity.points, 0, capacity.systems});
  const VoxelMemory scratch(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledGridClustering<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_reordering(exec);
}

template <class Exec>
void CompiledGridClustering<Exec>::run(const Exec& exec, const Plan<Exec, CompiledGridClustering>& plan,
                                       const Points& points, const GridOptions& options, const GridOutput& output) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const GeometryInput input = check_voxel_points(device, plan.capacity(), points);
  const PointInput& set = input.points;
  const Array &ids = output.ids.array, &groups = output.groups.array, &offsets = output.offsets.array;
  check_required(device, "output.ids", ids, {set.extent}, "(n)");
  check_optional_scalar(device, "output.groups", groups);
  check_optional(device, "output.offsets", offsets, {input.systems + 1}, "(systems + 1)");
  check_separate_outputs({{"output.ids", ids}, {"output.groups", groups}, {"output.offsets", offsets}},
                         named_inputs(nullptr, points, {})
                             .add({{"options.size", options.size.array},
                                   {"options.start", options.start.array},
                                   {"options.end", options.end.array}}));

  const VoxelKernel kernel{VoxelMemory(arena, plan.capacity(), has_warps<Exec>), set, input.systems,
                           options.ids == VoxelIds::compact, plan.status()};
  const MakeVoxelGrid grid{kernel,
                           check_per_axis(device, "options.size", options.size, set.positions.dimensions),
                           check_per_axis(device, "options.start", options.start, set.positions.dimensions),
                           check_per_axis(device, "options.end", options.end, set.positions.dimensions),
                           options.end_rule == GridEnd::half_open,
                           options.arithmetic == VoxelArithmetic::in_points_type && !set.positions.array.wide(),
                           groups,
                           offsets};
  check_voxel_grid(grid);

  const Queue<Exec> queue{exec};
  launch(queue, "vicinal::grid_clustering::begin", 1, BeginVoxels{kernel});
  if (set.offsets.given()) launch(queue, "vicinal::grid_clustering::systems", input.systems, CheckVoxelSystems{kernel});
  if (!grid.start.given() || !grid.end.given()) {
    launch_lanes(queue, "vicinal::grid_clustering::bound", blocks_of(set.most_live, BoundVoxelPoints::block),
                 BoundVoxelPoints{kernel});
  }
  launch(queue, "vicinal::grid_clustering::grid", 1, grid);
  launch(queue, "vicinal::grid_clustering::locate", set.most_live, LocateVoxels{kernel, ids});
  if (kernel.compact) rank_voxels(exec, kernel);
  launch(queue, "vicinal::grid_clustering::ids", set.extent, WriteVoxelIds{{kernel}, ids});
  if (groups.given() || offsets.given()) {
    launch(queue, "vicinal::grid_clustering::offsets", offsets.given() ? input.systems + 1 : 1,
           WriteVoxelOffsets{{kernel}, groups, offsets});
  }
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledGridClustering<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
