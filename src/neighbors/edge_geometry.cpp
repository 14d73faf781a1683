// EdgeGeometry: checks the arguments, and enqueues the kernels of shifted_edges.hpp and edge_sums.hpp.

#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/neighbors/edge_geometry.hpp>

#include "../core/check_sizes.hpp"
#include "../core/hardware/edge_sum_tuning.hpp"
#include "../core/separate_outputs.hpp"
#include "edge_sums.hpp"
#include "list_output.hpp"

namespace vicinal::detail {
namespace {

/// A fixed-point sum has room for the two terms of each of so many edges.
constexpr std::int64_t most_summed_edges = INT32_MAX;
constexpr std::int64_t most_sums = std::int64_t{1} << 40;

/// An empty View may have no data, and still has its shape.
bool has_shape(const Array& array) {
  return array.given() || (array.rank > 1 && array.extent[1] > 0 && array.size() == 0);
}

std::int64_t rows_of(const Array& array) { return array.given() ? array.extent[0] : 0; }
std::int64_t systems_of(const Array& cells) { return cells.rank == 3 ? cells.extent[0] : 1; }

int dimensions_of(const char* name, const Array& array) {
  if (array.rank < 0) refuse(name, " is missing; pass a View of rank 2");
  if (array.rank != 2 || array.extent[1] < 1 || array.extent[1] > most_dimensions) {
    refuse(name, " has shape ", shape_of(array), ", but must have rank 2, and from 1 to 2^20 columns");
  }
  return static_cast<int>(array.extent[1]);
}

/// Returns the cells with a leading axis of systems.
Strided check_cells(const Device& device, const char* name, const Array& cells, int d) {
  if (!cells.given()) return {};
  if (cells.rank < 2 || cells.extent[cells.rank - 1] != cells.extent[cells.rank - 2] || cells.extent[1] < d) {
    refuse(name, " has shape ", shape_of(cells), ", but must be (k, k) or (systems, k, k) with k at least ", d);
  }
  check_placement(device, name, cells);
  return cells.rank == 3 ? Strided(cells) : packed(cells);
}

/// What the edges are checked against. A number of points that is not known is any_extent.
struct EdgeBounds {
  std::int64_t queries, points;
  const Array& cells;
  int dimensions;
};

void check_edges(const Device& device, const ShiftedEdges& edges, const EdgeBounds& bounds) {
  const std::int64_t size = edges.i.array.extent[0], systems = systems_of(bounds.cells);
  check_required(device, "i", edges.i.array, {any_extent}, "(edges)");
  check_required(device, "j", edges.j.array, {size}, "(edges)");
  check_optional(device, "batch", edges.batch.array, {bounds.points}, "(n)");
  if (size > most_summed_edges) refuse("i has ", size, " edges, but the limit is 2^31 - 1; pass them in several calls");
  if (size == 0) return;
  if (bounds.cells.given() || edges.shifts.array.given()) {
    check_required(device, "shifts", edges.shifts.array, {size, bounds.dimensions}, "(edges, d)");
  }
  if (bounds.cells.given() && systems != 1 && !edges.batch.array.given()) {
    refuse("there are ", systems, " cells, but batch is missing; pass the system of each point");
  }
}

template <bool Three>
EdgeReader<Three> reader_of(const ShiftedEdges& edges, const EdgeBounds& bounds, const Status& status) {
  const Array &shifts = edges.shifts.array, &batch = edges.batch.array;
  const auto bound = [](std::int64_t n) { return n == any_extent ? INT64_MAX : n; };
  return {.i = edges.i.array,
          .j = edges.j.array,
          .shifts = shifts,
          .batch = bounds.cells.given() && bounds.cells.rank == 3 ? Strided(batch) : Strided{},
          .real_shifts = shifts.storage == Storage::float32 || shifts.storage == Storage::float64,
          .size = edges.i.array.extent[0],
          .queries = bound(bounds.queries),
          .points = bound(bounds.points),
          .systems = systems_of(bounds.cells),
          .any_dimensions = bounds.dimensions,
          .status = status};
}

NamedArrays named_inputs(const ShiftedEdges& edges) {
  return {{"i", edges.i.array}, {"j", edges.j.array}, {"shifts", edges.shifts.array}, {"batch", edges.batch.array}};
}

/// Without any edge, the gradients by them may have no shape, so the outputs are asked first.
int dimensions_of(const EdgeBackwardCall& call) {
  if (call.to.positions.array.given()) return dimensions_of("positions_gradient", call.to.positions.array);
  if (call.to.queries.array.given()) return dimensions_of("queries_gradient", call.to.queries.array);
  if (has_shape(call.from.by_vectors.array)) return dimensions_of("vectors_gradient", call.from.by_vectors.array);
  return dimensions_of("vectors", call.from.vectors.array);
}

std::int64_t pitch_of(std::int64_t dimensions) { return 3 * blocks_of(dimensions, 3); }

SumLayout layout_of(const EdgeBackwardCall& call, int d, bool cpu) {
  const Array& cells = call.to.cells.array;
  SumLayout layout{rows_of(call.to.positions.array), rows_of(call.to.queries.array),
                   cells.given() ? systems_of(cells) * d : 0, pitch_of(d)};
  const std::int64_t copied = layout.cell_rows + (cpu ? layout.points() : 0);
  const std::int64_t edges_a_copy =
      std::max<std::int64_t>(copied * edge_tuning::edges_a_copied_row(cpu), cpu ? edge_tuning::edges_a_cpu_copy : 1);
  layout.cell_copies = static_cast<int>(
      std::clamp<std::int64_t>(call.edges.i.array.extent[0] / edges_a_copy, 1, edge_tuning::most_sum_copies(cpu)));
  layout.point_copies = cpu ? layout.cell_copies : 1;
  return layout;
}

/// The most sums that layout_of gives within a capacity.
std::int64_t sums_for(const EdgeGeometryCapacity& capacity, bool cpu) {
  const std::int64_t cell_rows = capacity.systems * capacity.dimensions, rows = capacity.points + cell_rows;
  const std::int64_t copies = std::min(capacity.edges / edge_tuning::edges_a_copied_row(cpu),
                                       edge_tuning::most_sum_copies(cpu) * (cpu ? rows : cell_rows));
  return (rows + copies) * pitch_of(capacity.dimensions);
}

template <class Exec>
auto take_sums(Arena& memory, std::int64_t size) {
  if constexpr (has_cpu_threads<Exec>) {
    return DoubleSums{memory.take<double>(size)};
  } else {
    return ClearEdgeSums{{memory.take<std::int64_t>(size), memory.take<std::int64_t>(size)}, memory.take<int>(size)};
  }
}

EdgeBounds check_backward(const Device& device, const EdgeBackwardCall& call, int d) {
  const Array &by_vectors = call.from.by_vectors.array, &by_distances = call.from.by_distances.array;
  const Array &positions = call.to.positions.array, &queries = call.to.queries.array, &batch = call.edges.batch.array;
  const std::int64_t points = positions.given() ? positions.extent[0] : batch.given() ? batch.extent[0] : any_extent;
  const EdgeBounds bounds{queries.given()    ? queries.extent[0]
                          : call.to.two_sets ? any_extent
                                             : points,
                          points, call.to.cells.array, d};
  check_edges(device, call.edges, bounds);
  const std::int64_t size = call.edges.i.array.extent[0];
  if (size > 0 && !by_vectors.given() && !by_distances.given()) {
    refuse("vectors_gradient and distances_gradient are both missing; pass either");
  }
  if (size > 0 && !positions.given() && !queries.given() && !bounds.cells.given()) {
    refuse("positions_gradient, queries_gradient and cells_gradient are all missing; pass at least one");
  }
  check_optional(device, "vectors_gradient", by_vectors, {size, d}, "(edges, d)");
  check_optional(device, "distances_gradient", by_distances, {size}, "(edges)");
  if (by_distances.given() && size > 0) {
    check_required(device, "vectors", call.from.vectors.array, {size, d}, "(edges, d)");
  }
  check_optional(device, "positions_gradient", positions, {any_extent, d}, "(n, d)");
  check_optional(device, "queries_gradient", queries, {any_extent, d}, "(m, d)");
  check_separate_outputs(
      {{"positions_gradient", positions}, {"queries_gradient", queries}, {"cells_gradient", bounds.cells}},
      named_inputs(call.edges)
          .add({{"vectors_gradient", by_vectors},
                {"distances_gradient", by_distances},
                {"vectors", call.from.vectors.array}}));
  return bounds;
}

template <class Exec>
void enqueue_backward(const Exec& exec, const EdgeBackwardCall& call, Arena memory, const Status& status) {
  constexpr bool cpu = has_cpu_threads<Exec>;
  const Device device = device_of(exec);
  const int d = dimensions_of(call);
  const Array& cells = call.to.cells.array;
  const Strided cells_by_system = check_cells(device, "cells_gradient", cells, d);
  const EdgeBounds bounds = check_backward(device, call, d);
  const SumLayout layout = layout_of(call, d, cpu);
  const auto taken = take_sums<Exec>(memory, layout.size());
  const bool two_sets = call.to.two_sets || call.to.queries.array.given();
  const std::int64_t first_query = (two_sets ? layout.queries : layout.positions) == 0 ? -1
                                   : two_sets                                          ? layout.positions
                                                                                       : 0;
  const Queue<Exec> queue{exec};
  const auto write = [&]<class Sums>(const Sums& sums) {
    const WriteEdgeSums<Sums> kernel{sums,
                                     layout,
                                     call.to.positions.array,
                                     call.to.queries.array,
                                     cells_by_system,
                                     d,
                                     cells.extent[1],
                                     cells.given() ? cells.size() : 0,
                                     edge_tuning::written_points(cpu),
                                     edge_tuning::written_cell_entries(cpu)};
    launch_lanes(queue, "vicinal::edge_geometry::write", kernel.tasks(), kernel);
  };
  const auto add_and_write = [&]<bool Three>(const EdgeReader<Three>& edges) {
    const EdgeTerms<Three> terms{
        edges, call.from.by_vectors.array, call.from.by_distances.array, call.from.vectors.array, layout, first_query};
    if constexpr (cpu) {
      launch_lanes(queue, "vicinal::edge_geometry::add", layout.point_copies,
                   AddEdgesInOrder<Three>{terms, taken.sums});
      write(taken);
    } else {
      const scatter::RealSource reals{Storage::float64, ScatterOp::sum};
      AddEdgesAtomically<Three> kernel{terms, {reals, taken.exponents}, {reals, taken.limbs, taken.exponents}, false};
      const std::int64_t tasks = blocks_of(edges.size, has_warps<Exec> ? +WarpShape::threads : 1);
      launch(queue, "vicinal::edge_geometry::clear", layout.size(), taken);
      launch_lanes(queue, "vicinal::edge_geometry::exponents", tasks, kernel);
      kernel.adds = true;
      launch_lanes(queue, "vicinal::edge_geometry::add", tasks, kernel);
      write(kernel.sums);
    }
  };
  if (d == 3) return add_and_write(reader_of<true>(call.edges, bounds, status));
  add_and_write(reader_of<false>(call.edges, bounds, status));
}

}  // namespace

template <class Exec>
void CompiledEdgeGeometry<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const auto check = [](const char* name, std::int64_t value, std::int64_t most) {
    if (value < 0 || value > most) refuse("capacity.", name, " is ", value, ", but must be from 0 to ", most);
  };
  check("edges", capacity.edges, most_summed_edges);
  check("dimensions", capacity.dimensions, most_dimensions);
  const std::int64_t d = std::max<std::int64_t>(capacity.dimensions, 1);
  check("points", capacity.points, most_sums / d);
  check("systems", capacity.systems, most_sums / (d * d));
  take_sums<Exec>(memory, sums_for(capacity, has_cpu_threads<Exec>));
}

template <class Exec>
void CompiledEdgeGeometry<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
}

template <class Exec>
void CompiledEdgeGeometry<Exec>::forward(const Exec& exec, const Plan<Exec, CompiledEdgeGeometry>& plan,
                                         const ShiftedEdges& edges, const EdgeCoordinates& coordinates,
                                         const EdgeGeometryOutput& output) {
  memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const Array &positions = coordinates.positions.array, &cells = coordinates.cells.array;
  const Array& queries = has_shape(coordinates.queries.array) ? coordinates.queries.array : positions;
  const Array &vectors = output.vectors.array, &distances = output.distances.array;
  const int d = dimensions_of("positions", positions);
  check_required(device, "positions", positions, {any_extent, d}, "(n, d)");
  if (&queries != &positions) check_required(device, "queries", queries, {any_extent, d}, "(m, d)");
  const Strided cells_by_system = check_cells(device, "cells", cells, d);
  const EdgeBounds bounds{queries.extent[0], positions.extent[0], cells, d};
  check_edges(device, edges, bounds);
  const std::int64_t size = edges.i.array.extent[0];
  if (size > 0 && edges.shifts.array.given() && !cells.given())
    refuse("shifts is given, but cells is missing; pass both or neither");
  if (size > 0 && !vectors.given() && !distances.given()) refuse("vectors and distances are both missing; pass either");
  check_optional(device, "vectors", vectors, {size, d}, "(edges, d)");
  check_optional(device, "distances", distances, {size}, "(edges)");
  const double padding = checked_padding_length("padding_length", output.padding_length);
  check_separate_outputs({{"vectors", vectors}, {"distances", distances}},
                         named_inputs(edges).add({{"positions", positions}, {"queries", queries}, {"cells", cells}}));

  const auto measure = [&]<bool Three>(const EdgeReader<Three>& reader) {
    launch(Queue<Exec>{exec}, "vicinal::edge_geometry::measure", size,
           MeasureEdges<Three>{reader, queries, positions, cells_by_system, vectors, distances, padding});
  };
  if (d == 3) return measure(reader_of<true>(edges, bounds, plan.status()));
  measure(reader_of<false>(edges, bounds, plan.status()));
}

template <class Exec>
void CompiledEdgeGeometry<Exec>::backward(const Exec& exec, const Plan<Exec, CompiledEdgeGeometry>& plan,
                                          const EdgeBackwardCall& call) {
  const Arena memory = memory_for(exec, workspace_of(plan));
  const Capacity& capacity = plan.capacity();
  const Array& cells = call.to.cells.array;
  check_within_plan("the backward", rows_of(call.to.positions.array) + rows_of(call.to.queries.array), "points",
                    capacity.points);
  check_within_plan("the backward", call.edges.i.array.extent[0], "edges", capacity.edges);
  check_within_plan("the backward", cells.given() ? systems_of(cells) : 0, "systems", capacity.systems);
  check_within_plan("the backward", dimensions_of(call), "dimensions", capacity.dimensions);
  enqueue_backward(exec, call, memory, plan.status());
}

template <class Exec>
std::size_t CompiledEdgeGeometry<Exec>::bytes_needed(const EdgeBackwardCall& call) {
  Arena counter;
  take_sums<Exec>(counter, layout_of(call, dimensions_of(call), has_cpu_threads<Exec>).size());
  return counter.bytes();
}

template <class Exec>
void CompiledEdgeGeometry<Exec>::backward(const Exec& exec, const EdgeBackwardCall& call, const LentMemory& memory,
                                          const Status& status) {
  if (const std::size_t needed = bytes_needed(call); static_cast<std::size_t>(memory.bytes.extent[0]) < needed) {
    refuse("memory has ", memory.bytes.extent[0], " bytes, but this backward needs ", needed, "; ask for its bytes");
  }
  check_placement(device_of(exec), "memory", memory.bytes);
  enqueue_backward(exec, call, Arena(memory.bytes.data), status);
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledEdgeGeometry<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
