// The vectors of given edges, and the backward of all vectors and distances.

#include "geometry.hpp"

namespace vicinal::torch {
namespace {

struct Edges {
  Tensor i, j;
  OptionalTensor shifts, batch;

  static constexpr const char* schema = "Tensor i, Tensor j, Tensor? shifts, Tensor? batch";
  static Edges take(Arguments& from) {
    return from.take_struct<Edges, Tensor, Tensor, OptionalTensor, OptionalTensor>();
  }

  vicinal_edge_arrays for_library(const Call& call) const {
    auto arrays = VICINAL_NEW(vicinal_edge_arrays);
    arrays.i = call.in(i, "i");
    arrays.j = call.in(j, "j", 1, "(edges,)");
    arrays.shifts = call.in(shifts, "shifts");
    arrays.batch = call.in(batch, "batch");
    return arrays;
  }
};

Results<1> edge_vectors(const Tensor& positions, const OptionalTensor& queries, const OptionalTensor& cell,
                        const Edges& edges, double padding_length) {
  Call call(positions);
  vicinal_edge_arrays arrays = edges.for_library(call);
  arrays.positions = call.in(positions, "positions", 2, "(n, d)");
  arrays.queries = call.in(queries, "queries");
  arrays.cells = call.in(cell, "cell");
  arrays.padding_length = padding_length;
  Output vectors = call.empty({arrays.j.shape[0], arrays.positions.shape[1]}, arrays.positions.type);
  arrays.vectors = vectors.array;
  call.run(VICINAL_EDGE_VECTORS_PLAN, no_capacity, vicinal_edge_vectors, &arrays);
  return results(vectors);
}

/// `queries` is left out for one set. The gradient by the cells is (systems, d, d), in double.
Results<3> edge_gradients(const OptionalTensor& by_vectors, const OptionalTensor& by_distances,
                          const OptionalTensor& vectors, const Edges& edges, std::int64_t points,
                          const OptionalSize& queries, std::int64_t systems, bool for_points, bool for_queries,
                          bool for_cells) {
  const OptionalTensor& like = by_vectors ? by_vectors : vectors;
  if (!like) refuse("the backward of edges needs a gradient by their vectors, or the vectors");
  Call call(*like);
  const vicinal_array model = call.in(*like, "vectors", 2, "(edges, d)");
  const std::int64_t dimensions = model.shape[1];
  Output by_points = call.empty_if(for_points, {points, dimensions}, model.type);
  Output by_queries = call.empty_if(for_queries, {queries.value_or(0), dimensions}, model.type);
  Output by_cells = call.empty_if(for_cells, {systems, dimensions, dimensions}, VICINAL_FLOAT64);

  vicinal_edge_arrays arrays = edges.for_library(call);
  if (!for_cells) arrays.shifts = arrays.batch = {};
  arrays.vectors_gradient = call.in(by_vectors, "the gradient of the vectors");
  arrays.distances_gradient = call.in(by_distances, "the gradient of the distances");
  if (by_distances) arrays.vectors = call.in(vectors, "vectors");
  arrays.positions_gradient = by_points.array;
  arrays.queries_gradient = by_queries.array;
  arrays.cells_gradient = by_cells.array;
  arrays.two_sets = queries.has_value();
  std::size_t bytes = 0;
  pools::check(vicinal_edge_vectors_backward_bytes(call.lease.queue, &arrays, &bytes));
  call.run(VICINAL_EDGE_VECTORS_PLAN, no_capacity, vicinal_edge_vectors_backward, &arrays,
           bytes > 0 ? call.scratch(bytes) : nullptr, bytes);
  return results(by_points, by_queries, by_cells);
}

}  // namespace

void add_edges(Registry& registry) {
  const std::string edges = Edges::schema;
  registry.add<edge_vectors>(
      "edge_vectors",
      "(Tensor positions, Tensor? queries, Tensor? cell, " + edges + ", float padding_length) -> Tensor",
      Derivatives::in_python);
  registry.add<edge_gradients>(
      "edge_gradients",
      "(Tensor? by_vectors, Tensor? by_distances, Tensor? vectors, " + edges +
          ", SymInt points, SymInt? queries, SymInt systems, bool for_points, bool for_queries, bool for_cells) -> "
          "(Tensor by_points, Tensor by_queries, Tensor by_cells)",
      Derivatives::in_python);
}

}  // namespace vicinal::torch
