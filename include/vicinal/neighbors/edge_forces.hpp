#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

/// \file
/// Forces and virials from g = dE/dv, the gradient of the energy by each edge's vector v = x[j] - x[i] + S H.

namespace vicinal {

/// The outputs, of float or double, all overwritten by each run. The virials need the list's vectors.
struct ForceOutput {
  RealsOut forces = {};        ///< (n, d), ghosts included. An edge adds g to i and -g to j. Required.
  RealsOut virial = {};        ///< (d, d) or (systems, d, d): W(a, b) = -sum v(a) g(b), over the rows of a system.
  RealsOut point_virial = {};  ///< (n, d, d): each edge gives half of its term to i and half to j.
};

/// The optional inputs of EdgeForces.
struct ForceOptions {
  /// (capacity): from ReverseEdges, for a full list. It saves a sort. A wrong one is Fault::missing_reverse.
  IntegersIn reverse = {};

  /// (systems + 1): a batch for the virial, as in Points.
  IntegersIn offsets = {};

  /// (n): an alternative to `offsets`. Entries after the last point with an edge of its own are not read.
  IntegersIn batch = {};
};

namespace detail {

template <class Exec>
struct CompiledForces {
  using Capacity = EdgeCapacity;
  static constexpr const char* label = "vicinal::edge_forces::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledForces>& plan, const PackedEdges& list,
                  const Array& gradients, const ForceOutput& output, const ForceOptions& options);
};

}  // namespace detail

/// A plan that sums the gradients of a full or half list. It sums in double and in a fixed order, so results repeat bit
/// for bit, for any thread count.
template <ExecutionSpace Exec>
class EdgeForces : public detail::Plan<Exec, detail::CompiledForces<Exec>> {
  using Compiled = detail::CompiledForces<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the sums over `gradients` (capacity, d), which have the type of the list's vectors. An edge that names no
  /// point is left out, and is Fault::bad_edge. Does not allocate or synchronise, so it can be captured.
  template <EdgeSet List>
  void operator()(const Exec& exec, const List& list, const RealsIn& gradients, const ForceOutput& output,
                  const ForceOptions& options = {}) const {
    Compiled::run(exec, *this, detail::packed_edges_of(list), gradients.array, output, options);
  }
};

template <ExecutionSpace Exec, class... Memory>
EdgeForces(const Exec&, const EdgeCapacity&, const Memory&...) -> EdgeForces<Exec>;

/// The result of edge_forces.
template <class Scalar, class MemorySpace>
struct ForcesAndVirial {
  Kokkos::View<Scalar**, Kokkos::LayoutRight, MemorySpace> forces;   ///< (n, d)
  Kokkos::View<double***, Kokkos::LayoutRight, MemorySpace> virial;  ///< (systems, d, d), if the list has vectors.
};

/// The forces on `points` points and the virial of each system, in new Views. A batch vector counts its systems up to
/// its last entry. Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec, EdgeSet List, RealView Gradients>
auto edge_forces(const Exec& exec, const List& list, const Gradients& gradients, Size points,
                 const ForceOptions& options = {}) {
  const PackedEdges edges = detail::packed_edges_of(list);
  const std::int64_t n = points, d = RealsIn(gradients).array.extent[1];
  const EdgeForces<Exec> plan(exec, {n, options.reverse.array.given() ? 0 : edges.j.array.extent[0]});

  ForcesAndVirial<typename Gradients::non_const_value_type, typename Exec::memory_space> result;
  result.forces = detail::uninitialized<decltype(result.forces)>(exec, "vicinal::edge_forces::forces", n, d);
  if (edges.vectors.array.given() || edges.j.array.extent[0] == 0) {
    std::int64_t systems = options.offsets.array.given() ? options.offsets.array.extent[0] - 1 : 1;
    if (options.batch.array.given() && n > 0) {
      detail::check_required(detail::device_of(exec), "options.batch", options.batch.array, {n}, "(n)");
      systems = std::clamp<std::int64_t>(detail::read_integer(exec, options.batch.array, n - 1), 0, 1 << 27) + 1;
    }
    result.virial = detail::uninitialized<decltype(result.virial)>(exec, "vicinal::edge_forces::virial",
                                                                   std::max<std::int64_t>(systems, 0), d, d);
  }
  plan(exec, edges, gradients, {result.forces, result.virial}, options);
  plan.status().check(exec);
  return result;
}

}  // namespace vicinal
