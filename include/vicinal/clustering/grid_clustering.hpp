#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/clustering/per_axis.hpp>
#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>
#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/geometry/points.hpp>

namespace vicinal {

/// The most that a GridClustering will be asked to take.
struct GridCapacity {
  Size points = 0;   ///< The number of points, over all systems.
  Size systems = 1;  ///< The number of systems in a batch.
};

/// How voxels are numbered.
enum class VoxelIds {
  raw,      ///< By place in the grid: axis 0 is the fastest, and the system the slowest.
  compact,  ///< By rank among the raw ids that occur.
};

/// What a given end of the grid means. One that is left out is always closed.
enum class GridEnd {
  closed,     ///< A point may lie on it. An axis has floor((end - start) / size) + 1 voxels, as in torch_cluster.
  half_open,  ///< Points lie below it. An axis has ceil((end - start) / size) voxels.
};

/// The type in which a voxel is worked out. It decides the side of a face on which a point falls: in float 0.5 / 0.1 is
/// 5, but the same two floats give 4.99... in double.
enum class VoxelArithmetic {
  in_double,       ///< Works in double, whatever the type of the points.
  in_points_type,  ///< Size, start, end and each result are rounded to the type of the points, as in torch_cluster.
};

/// One grid, which all systems share. Along each axis a point is in voxel floor((x - start) / size).
struct GridOptions {
  PerAxis size = {};                   ///< The sides of a voxel. Required.
  PerAxis start = {};                  ///< The lower corner, by default the least coordinates of the live points.
  PerAxis end = {};                    ///< The upper corner, by default their greatest coordinates.
  GridEnd end_rule = GridEnd::closed;  ///< Whether a point may lie on `end`.
  VoxelIds ids = VoxelIds::raw;        ///< Whether empty voxels have ids too.
  /// The precision in which a point's voxel is found.
  VoxelArithmetic arithmetic = VoxelArithmetic::in_double;
};

/// The outputs of a grid clustering, all overwritten by each run.
struct GridOutput {
  IntegersOut ids = {};      ///< (n): each point's voxel, or -1 if it is not live. Required.
  IntegersOut groups = {};   ///< One integer: how many ids there are. Raw ids count empty voxels too.
  IntegersOut offsets = {};  ///< (systems + 1): system s has the ids [offsets(s), offsets(s + 1)).
};

namespace detail {

template <class Exec>
struct CompiledGridClustering {
  using Capacity = GridCapacity;
  static constexpr const char* label = "vicinal::grid_clustering::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledGridClustering>& plan, const Points& points,
                  const GridOptions& options, const GridOutput& output);
};

}  // namespace detail

/// A plan that finds the voxel of each point, in 1 to 16 dimensions, as an index that scatter takes. After a fault
/// every id is -1, and there are no groups.
template <ExecutionSpace Exec>
class GridClustering : public detail::Plan<Exec, detail::CompiledGridClustering<Exec>> {
  using Compiled = detail::CompiledGridClustering<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the clustering. Does not allocate or synchronise, so it can be captured.
  template <PointSet Set>
  void operator()(const Exec& exec, const Set& points, const GridOptions& options, const GridOutput& output) const {
    Compiled::run(exec, *this, detail::points_of(points), options, output);
  }
};

template <ExecutionSpace Exec, class... Memory>
GridClustering(const Exec&, const GridCapacity&, const Memory&...) -> GridClustering<Exec>;

/// The result of grid_cluster, with the meanings of GridOutput. To scatter by it, pass ByIndex{ids, groups}.
template <class MemorySpace>
struct Voxels {
  Kokkos::View<std::int64_t*, MemorySpace> ids;  ///< (n): each point's voxel, or -1 if it is not live.
  std::int64_t groups = 0;                       ///< How many ids there are. Raw ids count empty voxels too.
  /// (systems + 1): system s has the ids [offsets(s), offsets(s + 1)).
  Kokkos::View<std::int64_t*, MemorySpace> offsets;
};

/// The outputs of a GridClustering, in new Views. Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec, PointSet Set>
auto grid_cluster(const Exec& exec, const Set& points, const GridOptions& options) {
  using Integers = Kokkos::View<std::int64_t*, typename Exec::memory_space>;
  const Points set = detail::points_of(points);
  const std::int64_t n = set.positions.array.extent[0], systems = detail::count_systems(exec, nullptr, set, {});
  const GridClustering<Exec> plan(exec, {n, systems});
  Voxels<typename Exec::memory_space> voxels;
  voxels.ids = detail::uninitialized<Integers>(exec, "vicinal::grid_cluster::ids", n);
  voxels.offsets = detail::uninitialized<Integers>(exec, "vicinal::grid_cluster::offsets", systems + 1);
  plan(exec, set, options, {voxels.ids, {}, voxels.offsets});
  plan.status().check(exec);
  voxels.groups = detail::read_value(exec, voxels.offsets.data() + systems);
  return voxels;
}

}  // namespace vicinal
