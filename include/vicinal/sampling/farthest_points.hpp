#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <optional>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/points.hpp>
#include <vicinal/neighbors/detail/shapes.hpp>

namespace vicinal {

/// The most that a FarthestPointSampling will be asked to take.
struct SamplingCapacity {
  Size points = 0;   ///< The number of points, over all systems.
  Size systems = 1;  ///< The number of systems in a batch.
};

/// `count` and `start` each take one number for all systems, or a View of one number or of one for each system.
struct SamplingOptions {
  /// The number of samples of each system. If one number serves all systems, the empty ones are skipped.
  Count count = {};

  /// In place of `count`: a system of n points gets ceil(ratio * n), where a product within rounding of a whole number
  /// counts as that.
  std::optional<double> ratio = std::nullopt;

  /// The first sample, counted from the system's first point. The default is 0.
  Count start = {};

  /// In place of `start`: one integer, from which each system draws its own start.
  Count seed = {};

  /// Rounds ratio * n in the type of the positions, and allows for no rounding error, as torch_cluster does.
  bool plain_product = false;
};

/// The samples of all systems, laid end to end, each system's in the order in which they were chosen. Unused entries
/// hold the index -1 and the distance 0.
struct SampleList {
  IntegersOut indices = {};  ///< (capacity), counted from the first point of the batch. Required.
  RealsOut distances = {};   ///< (capacity): to the nearest earlier sample, so +inf for a system's first.
  IntegersOut offsets = {};  ///< (systems + 1)
  IntegersOut size = {};     ///< One integer: how many samples are stored.
};

namespace detail {

template <class Exec>
struct CompiledSampling {
  using Capacity = SamplingCapacity;
  static constexpr const char* label = "vicinal::farthest_points::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// With `only_counts`, the list needs no indices, and gets the offsets that it would have with enough room.
  static void run(const Exec& exec, const Plan<Exec, CompiledSampling>& plan, const Points& points, const Cells& cells,
                  const SamplingOptions& options, const SampleList& list, bool only_counts = false);
};

}  // namespace detail

/// A plan that samples each system, always taking next the point that is farthest from all samples so far, or from
/// their nearest periodic images. Ties go to the lowest index, and no index repeats. A fault in the points or the
/// options gives no samples. After one in the images of a cell, they are only valid indices.
template <ExecutionSpace Exec>
class FarthestPointSampling : public detail::Plan<Exec, detail::CompiledSampling<Exec>> {
  using Compiled = detail::CompiledSampling<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the sampling. Does not allocate or synchronise, so it can be captured.
  template <PointSet Set>
  void operator()(const Exec& exec, const Set& points, const Cells& cells, const SamplingOptions& options,
                  const SampleList& list) const {
    Compiled::run(exec, *this, detail::points_of(points), cells, options, list);
  }
};

template <ExecutionSpace Exec, class... Memory>
FarthestPointSampling(const Exec&, const SamplingCapacity&, const Memory&...) -> FarthestPointSampling<Exec>;

/// The result of farthest_points(): a SampleList of exactly the right size.
template <class Scalar, class MemorySpace>
struct Samples {
  Kokkos::View<std::int32_t*, MemorySpace> indices;  ///< (samples), counted from the first point of the batch.
  /// (samples): to the nearest earlier sample, so +inf for a system's first.
  Kokkos::View<Scalar*, MemorySpace> distances;
  Kokkos::View<std::int64_t*, MemorySpace> offsets;  ///< (systems + 1): where each system's samples begin.
};

/// The samples of a FarthestPointSampling. Allocates, synchronises `exec`, and throws on any fault. Distances have the
/// type of a bare View of positions, and are double for Points.
template <ExecutionSpace Exec, PointSet Set>
auto farthest_points(const Exec& exec, const Set& points, const Cells& cells, const SamplingOptions& options) {
  const Points set = detail::points_of(points);
  const std::int64_t systems = detail::count_systems(exec, nullptr, set, cells);
  const FarthestPointSampling<Exec> plan(exec, {set.positions.array.extent[0], systems});
  Samples<typename detail::ScalarOf<Set>::Type, typename Exec::memory_space> samples;
  const auto allocate = [&]<class View>(View& view, std::int64_t size) {
    view = detail::uninitialized<View>(exec, "vicinal::farthest_points::result", size);
  };

  allocate(samples.offsets, systems + 1);
  detail::CompiledSampling<Exec>::run(exec, plan, set, cells, options, SampleList{{}, {}, samples.offsets}, true);
  plan.status().check(exec);
  const std::int64_t size = detail::read_value(exec, samples.offsets.data() + systems);
  allocate(samples.indices, size);
  allocate(samples.distances, size);
  plan(exec, set, cells, options, SampleList{samples.indices, samples.distances, samples.offsets});
  plan.status().check(exec);
  return samples;
}

}  // namespace vicinal
