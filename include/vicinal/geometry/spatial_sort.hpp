#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/geometry/points.hpp>

namespace vicinal {

/// The most that a SpatialSort will be asked to take.
struct SortCapacity {
  Size points = 0;   ///< The number of points, over all systems.
  Size systems = 1;  ///< The number of systems in a batch.
};

/// The options of a SpatialSort.
struct SortOptions {
  /// The cutoff of the searches to come. Points are ordered by bins of half this width. Required.
  double cutoff = 0;
};

/// The outputs of a spatial sort, both overwritten by each run.
struct SortOrder {
  IntegersOut permutation = {};  ///< (n): the old index at each new place, as permute() takes it. Required.
  IntegersOut inverse = {};      ///< (n): the new place of each old index, to renumber bonds or lists.
};

namespace detail {

template <class Exec>
struct CompiledSort {
  using Capacity = SortCapacity;
  static constexpr const char* label = "vicinal::spatial_sort::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledSort>& plan, const Points& points, const Cells& cells,
                  const SortOptions& options, const SortOrder& order);
};

}  // namespace detail

/// A plan that orders points along a Morton curve, so that neighbours in space are near in memory. Systems keep their
/// ranges, owned points stay before ghosts, and points that are not live stay in place. The order is the same on every
/// backend. A fault in the input gives the identity.
template <ExecutionSpace Exec>
class SpatialSort : public detail::Plan<Exec, detail::CompiledSort<Exec>> {
  using Compiled = detail::CompiledSort<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the sort, which moves no point: permute() does. Does not allocate or synchronise, so it can be captured.
  template <PointSet Set>
  void operator()(const Exec& exec, const Set& points, const Cells& cells, const SortOptions& options,
                  const SortOrder& order) const {
    Compiled::run(exec, *this, detail::points_of(points), cells, options, order);
  }
};

template <ExecutionSpace Exec, class... Memory>
SpatialSort(const Exec&, const SortCapacity&, const Memory&...) -> SpatialSort<Exec>;

/// The permutation of a SpatialSort, in a new View. Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec, PointSet Set>
auto spatial_order(const Exec& exec, const Set& points, const Cells& cells, const SortOptions& options) {
  using Permutation = Kokkos::View<std::int32_t*, typename Exec::memory_space>;
  const Points set = detail::points_of(points);
  const SpatialSort<Exec> sort(exec, {set.positions.array.extent[0], detail::count_systems(exec, nullptr, set, cells)});
  const std::int64_t n = sort.capacity().points;
  auto permutation = detail::uninitialized<Permutation>(exec, "vicinal::spatial_order::permutation", n);
  sort(exec, points, cells, options, {permutation});
  sort.status().check(exec);
  return permutation;
}

}  // namespace vicinal
