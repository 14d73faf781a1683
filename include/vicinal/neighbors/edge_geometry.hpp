#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>

/// \file
/// The vectors v = x[j] - x[i] + S H and the distances of given edges, and the gradients of a number by x and H. Points
/// may have any number d of dimensions, and each array of reals may hold float or double.

namespace vicinal {

/// An input of integers or of reals.
struct ShiftsIn : detail::ArrayArgument {
  ShiftsIn() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <class View>
    requires IntegerView<View> || RealView<View>
  ShiftsIn(const View& view) : ArrayArgument{detail::array_of(view)} {}
};

/// Edges in any order. One whose i or j is -1 is padding.
struct ShiftedEdges {
  IntegersIn i = {}, j = {};  ///< (edges). Required.
  ShiftsIn shifts = {};       ///< (edges, d). Needed with cells, and for their gradient.
  IntegersIn batch = {};      ///< (n): the system of each point j, in any order. Needed for more than one cell.
};

/// The coordinates and cells from which an EdgeGeometry computes vectors.
struct EdgeCoordinates {
  RealsIn positions = {};  ///< (n, d). Required.
  RealsIn queries = {};    ///< (m, d). If it is given, i names a query.

  /// (k, k) for all systems, or (systems, k, k), with k >= d. Only the leading d x d block is read, and of that only
  /// the rows whose shift is not 0.
  RealsIn cells = {};
};

/// The outputs of an EdgeGeometry. Give the vectors, the distances or both.
struct EdgeGeometryOutput {
  RealsOut vectors = {};      ///< (edges, d)
  RealsOut distances = {};    ///< (edges)
  double padding_length = 0;  ///< Padding gets the vector (padding_length, 0, ...) and that distance.
};

/// The gradients of a number by the vectors, by the distances, or by both. Those of padding may hold anything.
struct EdgeGradients {
  RealsIn by_vectors = {};    ///< (edges, d)
  RealsIn by_distances = {};  ///< (edges). The distance of a zero vector has the derivative 0.
  RealsIn vectors = {};       ///< (edges, d): as the forward put them out. Needed with by_distances.
};

/// The gradients by the EdgeCoordinates, in their shapes. Only those that are given are computed.
struct CoordinateGradients {
  /// The gradients by the members of EdgeCoordinates that have these names.
  RealsOut positions = {}, queries = {}, cells = {};
  bool two_sets = false;  ///< Says that i names a query, even if the gradient by the queries is left out.
};

/// The largest problem that an EdgeGeometry takes. Only the backward needs any capacity.
struct EdgeGeometryCapacity {
  std::int64_t points = 0;      ///< Points and queries together.
  std::int64_t edges = 0;       ///< The number of edges, padding included.
  std::int64_t systems = 1;     ///< The number of systems in a batch.
  std::int64_t dimensions = 3;  ///< The number of coordinates of a point.
};

namespace detail {

struct EdgeBackwardCall {
  ShiftedEdges edges;
  EdgeGradients from;
  CoordinateGradients to;
};

template <class Exec>
struct CompiledEdgeGeometry {
  using Capacity = EdgeGeometryCapacity;
  static constexpr const char* label = "vicinal::edge_geometry::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void forward(const Exec& exec, const Plan<Exec, CompiledEdgeGeometry>& plan, const ShiftedEdges& edges,
                      const EdgeCoordinates& coordinates, const EdgeGeometryOutput& output);
  static void backward(const Exec& exec, const Plan<Exec, CompiledEdgeGeometry>& plan, const EdgeBackwardCall& call);

  /// For a front end that lends each backward its scratch.
  static std::size_t bytes_needed(const EdgeBackwardCall& call);
  static void backward(const Exec& exec, const EdgeBackwardCall& call, const LentMemory& memory, const Status& status);
};

}  // namespace detail

/// A plan for the vectors of given edges and for their backward. Neither allocates or synchronises, so both can be
/// captured. An index that is neither a point nor -1 is Fault::bad_edge, and a system without a cell is
/// Fault::batch_out_of_range. Such an edge gets NaN from the forward, and is left out of the backward.
template <ExecutionSpace Exec>
class EdgeGeometry : public detail::Plan<Exec, detail::CompiledEdgeGeometry<Exec>> {
  using Compiled = detail::CompiledEdgeGeometry<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the vectors and distances. They equal those of a radius search for the same (i, j, S), bit for bit.
  void operator()(const Exec& exec, const ShiftedEdges& edges, const EdgeCoordinates& coordinates,
                  const EdgeGeometryOutput& output) const {
    Compiled::forward(exec, *this, edges, coordinates, output);
  }

  /// Enqueues the gradients. They are as accurate as sums in double, and repeat bit for bit for any thread count.
  void backward(const Exec& exec, const ShiftedEdges& edges, const EdgeGradients& from,
                const CoordinateGradients& to) const {
    Compiled::backward(exec, *this, {edges, from, to});
  }
};

template <ExecutionSpace Exec, class... Memory>
EdgeGeometry(const Exec&, const EdgeGeometryCapacity&, const Memory&...) -> EdgeGeometry<Exec>;

/// The result of edge_geometry.
template <class Scalar, class MemorySpace>
struct VectorsAndDistances {
  Kokkos::View<Scalar**, Kokkos::LayoutRight, MemorySpace> vectors;  ///< (edges, d)
  Kokkos::View<Scalar*, MemorySpace> distances;                      ///< (edges)
};

/// The vectors and distances of edges within one set of points, in new Views. Allocates, synchronises `exec`, and
/// throws on any fault.
template <ExecutionSpace Exec, RealView Positions>
auto edge_geometry(const Exec& exec, const ShiftedEdges& edges, const Positions& positions, const RealsIn& cells = {}) {
  const std::int64_t size = edges.j.array.extent[0], d = RealsIn(positions).array.extent[1];
  const EdgeGeometry<Exec> plan(exec, {});
  VectorsAndDistances<typename Positions::non_const_value_type, typename Exec::memory_space> result;
  result.vectors = detail::uninitialized<decltype(result.vectors)>(exec, "vicinal::edge_geometry::vectors", size, d);
  result.distances = detail::uninitialized<decltype(result.distances)>(exec, "vicinal::edge_geometry::distances", size);
  plan(exec, edges, {.positions = positions, .cells = cells}, {result.vectors, result.distances});
  plan.status().check(exec);
  return result;
}

}  // namespace vicinal
