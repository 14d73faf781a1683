#include <vicinal/core/permute.hpp>
#include <vicinal/geometry/spatial_sort.hpp>
#include <vicinal/geometry/wrap.hpp>
#include <vicinal/neighbors/edge_forces.hpp>
#include <vicinal/neighbors/edge_geometry.hpp>
#include <vicinal/neighbors/reverse_edges.hpp>

#include "geometry.hpp"
#include "plan.hpp"

namespace vicinal::c {
namespace {

/// The lengths, counts and distances of the list are not needed, but may stay in the struct that a search has filled.
PackedEdges packed_edges_from(const Arrays& in, const vicinal_list* given) {
  const vicinal_list list = read_struct(given, "list");
  if (list.neighbors.rank == 2) detail::refuse("list is padded, but must be CSR or edges");
  return {in(list.i, "list->i"),           in(list.neighbors, "list->neighbors"),
          in(list.size, "list->size"),     in(list.offsets, "list->offsets"),
          in(list.shifts, "list->shifts"), in(list.vectors, "list->vectors")};
}

ShiftedEdges edges_from(const Arrays& in, const vicinal_edge_arrays& given) {
  ShiftedEdges edges{in(given.i, "i"), in(given.j, "j"), {}, in(given.batch, "batch")};
  const Arrays::Any shifts = in(given.shifts, "shifts");
  if (given.shifts.type == VICINAL_FLOAT32 || given.shifts.type == VICINAL_FLOAT64) {
    edges.shifts.array = shifts.operator RealsIn().array;
  } else {
    edges.shifts.array = shifts.operator IntegersIn().array;
  }
  return edges;
}

detail::EdgeBackwardCall backward_from(const Arrays& in, const vicinal_edge_arrays* arrays) {
  const vicinal_edge_arrays given = read_struct(arrays, "arrays");
  return {edges_from(in, given),
          {in(given.vectors_gradient, "vectors_gradient"), in(given.distances_gradient, "distances_gradient"),
           in(given.vectors, "vectors")},
          {in(given.positions_gradient, "positions_gradient"), in(given.queries_gradient, "queries_gradient"),
           in(given.cells_gradient, "cells_gradient"), given.two_sets != 0}};
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_spatial_sort(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                    const vicinal_cell* cell, const vicinal_sort* sort) {
  return c::on_plan<SpatialSort>(
      queue, plan, VICINAL_SORT_PLAN, [&](const auto& exec, auto& order, const c::Arrays& in) {
        const vicinal_sort given = c::read_struct(sort, "sort");
        order(exec, c::points_from(in, points), c::cells_from(in, cell), SortOptions{given.cutoff},
              SortOrder{in(given.permutation, "permutation"), in(given.inverse, "inverse")});
      });
}

vicinal_result vicinal_permute(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* permutation,
                               const vicinal_array* from, const vicinal_array* to) {
  return c::on_plan<SpatialSort>(
      queue, plan, VICINAL_SORT_PLAN, [&]<class Exec>(const Exec& exec, auto& order, const c::Arrays& in) {
        const IntegersIn places = in(c::required(permutation, "permutation"), "permutation");
        const detail::Array source = in.rows_in(c::required(from, "from"), "from");
        const detail::Array target = in.rows_out(c::required(to, "to"), "to");
        if (from->type != to->type || from->rank != to->rank) {
          detail::refuse("from and to differ in their type or rank, but must have the same");
        }
        detail::CompiledPermute<Exec>::run(exec, places.array, source, target, order.status());
      });
}

vicinal_result vicinal_wrap_points(const vicinal_queue* queue, const vicinal_cell* cell, const vicinal_wrap* wrap) {
  return c::on_queue(queue, [&](const auto& exec, const c::Arrays& in) {
    const vicinal_wrap given = c::read_struct(wrap, "wrap");
    wrap_points(exec, in(given.positions, "positions"), c::one_cell_from(cell),
                in(given.image_counters, "image_counters"),
                WrapOptions{std::to_array(given.origin), in(given.count, "count")});
  });
}

vicinal_result vicinal_reverse_edges(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list,
                                     const vicinal_array* reverse) {
  return c::on_plan<ReverseEdges>(
      queue, plan, VICINAL_REVERSE_PLAN, [&](const auto& exec, auto& match, const c::Arrays& in) {
        match(exec, c::packed_edges_from(in, list), in(c::required(reverse, "reverse"), "reverse"));
      });
}

vicinal_result vicinal_edge_forces(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list,
                                   const vicinal_forces* forces) {
  return c::on_plan<EdgeForces>(
      queue, plan, VICINAL_FORCES_PLAN, [&](const auto& exec, auto& sum, const c::Arrays& in) {
        const vicinal_forces given = c::read_struct(forces, "forces");
        sum(exec, c::packed_edges_from(in, list), in(given.gradients, "gradients"),
            ForceOutput{in(given.forces, "forces"), in(given.virial, "virial"), in(given.point_virial, "point_virial")},
            ForceOptions{in(given.reverse, "reverse"), in(given.offsets, "offsets"), in(given.batch, "batch")});
      });
}

vicinal_result vicinal_edge_vectors(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_edge_arrays* arrays) {
  return c::on_plan<EdgeGeometry>(
      queue, plan, VICINAL_EDGE_VECTORS_PLAN, [&](const auto& exec, auto& geometry, const c::Arrays& in) {
        const vicinal_edge_arrays given = c::read_struct(arrays, "arrays");
        geometry(
            exec, c::edges_from(in, given),
            EdgeCoordinates{in(given.positions, "positions"), in(given.queries, "queries"), in(given.cells, "cells")},
            EdgeGeometryOutput{in(given.vectors, "vectors"), in(given.distances, "distances"), given.padding_length});
      });
}

vicinal_result vicinal_edge_vectors_backward_bytes(const vicinal_queue* queue, const vicinal_edge_arrays* arrays,
                                                   size_t* bytes) {
  return c::on_queue(queue, [&]<class Exec>(const Exec& /*exec*/, const c::Arrays& in) {
    c::required(bytes, "bytes") = detail::CompiledEdgeGeometry<Exec>::bytes_needed(c::backward_from(in, arrays));
  });
}

vicinal_result vicinal_edge_vectors_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                             const vicinal_edge_arrays* arrays, void* memory, size_t bytes) {
  return c::on_plan<EdgeGeometry>(
      queue, plan, VICINAL_EDGE_VECTORS_PLAN, [&]<class Exec>(const Exec& exec, auto& owner, const c::Arrays& in) {
        detail::CompiledEdgeGeometry<Exec>::backward(exec, c::backward_from(in, arrays),
                                                     c::lent_memory(in, memory, bytes), owner.status());
      });
}
