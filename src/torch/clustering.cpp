// Sampling, voxels, matching and walks, which give only indices.

#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry.hpp"

namespace vicinal::torch {
namespace {

/// Room for the samples of all systems.
std::int64_t most_samples(const vicinal_capacity& capacity, const OptionalSize& count,
                          const std::optional<double>& ratio) {
  const auto points = static_cast<double>(capacity.points), systems = static_cast<double>(capacity.systems);
  double most = points;
  if (count) most = static_cast<double>(std::max<std::int64_t>(*count, 0)) * systems;
  if (ratio && *ratio >= 0) most = std::ceil(*ratio * points * (1 + 1e-6)) + systems - 1;
  return static_cast<std::int64_t>(std::min(most, points));
}

/// Padded to `capacity`, or in a capture to the most that there can be.
Results<1> farthest_points(const Sets& sets, const OptionalSize& count, const OptionalTensor& counts,
                           const std::optional<double>& ratio, const OptionalSize& start, const OptionalTensor& seed,
                           bool plain_product, const OptionalSize& capacity, const PointFields& fields) {
  Call call(sets.positions);
  const Geometry geometry(call, sets, fields);
  if ((count || counts) == ratio.has_value()) refuse("pass either count or ratio");
  if (start && seed) refuse("pass either start or seed");
  Output indices = call.empty({capacity.value_or(most_samples(geometry.capacity, count, ratio))}, VICINAL_INT64);
  const bool is_padded = capacity || call.lease.is_capturing;
  const Output size = call.empty_if(!is_padded, {}, VICINAL_INT64);

  auto sampling = VICINAL_NEW(vicinal_sampling);
  sampling.count = count.value_or(0);
  sampling.counts = call.in(counts, "count");
  sampling.ratio = ratio.value_or(0);
  sampling.start = start.value_or(0);
  sampling.seed = call.in(seed, "seed");
  sampling.plain_product = plain_product;
  sampling.indices = indices.array;
  sampling.size = size.array;
  call.run(VICINAL_SAMPLING_PLAN, geometry.capacity, vicinal_sample_farthest, &geometry.points, geometry.cell(),
           &sampling);
  return {is_padded ? std::move(indices.tensor) : indices.tensor.first_rows(size.tensor.read("size", 0))};
}

Results<1> grid_cluster(const Sets& sets, const Tensor& size, const OptionalTensor& start, const OptionalTensor& end,
                        bool compact, bool in_points_type, const PointFields& fields) {
  Call call(sets.positions);
  const Geometry geometry(call, sets, fields);
  Output ids = call.empty({geometry.rows}, VICINAL_INT64);
  auto grid = VICINAL_NEW(vicinal_grid);
  grid.voxel_sizes = call.in(size, "size");
  grid.start = call.in(start, "start");
  grid.end = call.in(end, "end");
  grid.compact = compact;
  grid.in_points_type = in_points_type;
  grid.ids = ids.array;
  call.run(VICINAL_GRID_PLAN, geometry.capacity, vicinal_grid_cluster, &geometry.points, &grid);
  return results(ids);
}

/// The given number, or else one more than the largest index of the edges and of any starts.
std::int64_t nodes_of(Call& call, const OptionalSize& nodes, const vicinal_walks& graph) {
  if (nodes) return *nodes;
  call.lease.need_eager("the number of nodes is in the indices on the device; pass num_nodes");
  std::int64_t count = 0;
  call.run(VICINAL_WALK_PLAN, no_capacity, vicinal_count_graph_points, &graph, &count);
  return count;
}

vicinal_walks graph_of(const Call& call, const Tensor& i, const Tensor& j) {
  auto graph = VICINAL_NEW(vicinal_walks);
  graph.i = call.in(i, "i");
  graph.j = call.in(j, "j");
  return graph;
}

Results<1> greedy_matching(const Tensor& i, const Tensor& j, const OptionalSize& given_nodes,
                           const OptionalTensor& weights, const Tensor& seed) {
  Call call(i);
  const vicinal_walks graph = graph_of(call, i, j);
  const std::int64_t nodes = nodes_of(call, given_nodes, graph);
  Output labels = call.empty({nodes}, VICINAL_INT64);
  auto matching = VICINAL_NEW(vicinal_matching);
  matching.i = graph.i;
  matching.j = graph.j;
  matching.weights = call.in(weights, "weights");
  matching.seed = call.in(seed, "seed");
  matching.labels = labels.array;
  vicinal_capacity capacity = no_capacity;
  capacity.points = nodes;
  capacity.entries = matching.j.shape[0];
  call.run(VICINAL_MATCHING_PLAN, capacity, vicinal_match_greedily, &matching);
  return results(labels);
}

/// A row for each walk. A GPU's threads take the same step of many walks at once, and so write columns far more
/// quickly.
class WalkTable {
 public:
  WalkTable(const Call& call, std::int64_t walks, std::int64_t steps)
      : rows_(call.empty({walks, steps}, VICINAL_INT64)) {
    if (call.lease.device != VICINAL_HOST) columns_ = call.empty_by_columns(walks, steps, VICINAL_INT64);
  }

  const vicinal_array& array() const { return columns_ ? columns_->array : rows_.array; }

  Tensor finish() {
    if (columns_) rows_.tensor.copy_from(columns_->tensor);
    return std::move(rows_.tensor);
  }

 private:
  Output rows_;
  std::optional<Output> columns_;
};

/// With `by_offsets`, `i` holds the offsets of the rows, and the time does not depend on the size of the graph.
Results<2> random_walks(const Tensor& i, const Tensor& j, const OptionalSize& nodes, const Tensor& starts,
                        std::int64_t length, bool with_edges, double p, double q, bool sort, const Tensor& seed,
                        bool by_offsets) {
  Call call(i);
  if (!(p > 0 && q > 0))
    refuse("p is " + std::to_string(p) + " and q is " + std::to_string(q) + ", but both must be positive");
  if (length < 0 || length == INT64_MAX) refuse("length is " + std::to_string(length) + ", which is out of range");
  vicinal_walks walks = graph_of(call, i, j);
  if (by_offsets) std::swap(walks.i, walks.offsets);
  walks.check_visited = by_offsets;
  walks.starts = call.in(starts, "starts", 1, "(walks,)");
  walks.seed = call.in(seed, "seed");
  walks.points = nodes_of(call, nodes, walks);
  walks.sort = sort;
  walks.p = p;
  walks.q = q;
  WalkTable visited(call, walks.starts.shape[0], length + 1),
      edges(call, walks.starts.shape[0], with_edges ? length : 0);
  walks.nodes = visited.array();
  if (with_edges) walks.edges = edges.array();
  vicinal_capacity capacity = no_capacity;
  capacity.points = by_offsets ? 0 : walks.points;
  capacity.entries = sort ? walks.j.shape[0] : 0;
  call.run(VICINAL_WALK_PLAN, capacity, vicinal_walk_randomly, &walks);
  return {visited.finish(), edges.finish()};
}

/// One of `count` and `ratio` is 0.
Results<2> sample_edges(const Tensor& row_offsets, const Tensor& starts, std::int64_t count, double ratio,
                        const Tensor& seed) {
  Call call(row_offsets);
  call.lease.need_eager("the number of edges is known only on the device; use vicinal.sample_edges with out");
  auto sampling = VICINAL_NEW(vicinal_edge_sampling);
  sampling.row_offsets = call.in(row_offsets, "row_offsets");
  sampling.starts = call.in(starts, "starts", 1, "(n,)");
  sampling.seed = call.in(seed, "seed");
  sampling.count = count;
  sampling.ratio = ratio;
  vicinal_capacity capacity = no_capacity;
  capacity.queries = sampling.starts.shape[0];
  pools::Plan plan = call.plan(VICINAL_EDGE_SAMPLING_PLAN, capacity);

  Output offsets = call.empty({capacity.queries + 1}, VICINAL_INT64);
  sampling.size = vicinal_scalar(static_cast<std::int64_t*>(offsets.array.data) + capacity.queries, VICINAL_INT64);
  plan.run(call.lease, vicinal_sample_edges, &sampling);
  Output edges = call.empty({plan.finish_counting(call.lease)}, VICINAL_INT64);
  sampling.size = {};
  sampling.edges = edges.array;
  sampling.offsets = offsets.array;
  plan.run(call.lease, vicinal_sample_edges, &sampling);
  plan.finish(call.lease);
  return results(edges, offsets);
}

}  // namespace

void add_clustering(Registry& registry) {
  const std::string sets = std::string("(") + Sets::schema, fields = PointFields::schema() + ") -> Tensor";
  registry.add<farthest_points>("farthest_points",
                                sets + ", SymInt? samples, Tensor? samples_by_system, float? ratio, SymInt? start, " +
                                    "Tensor? seed, bool plain_product, SymInt? capacity, " + fields);
  registry.add<grid_cluster>(
      "grid_cluster", sets + ", Tensor size, Tensor? start, Tensor? end, bool compact, bool in_points_type, " + fields);
  registry.add<greedy_matching>("greedy_matching",
                                "(Tensor i, Tensor j, SymInt? nodes, Tensor? weights, Tensor seed) -> Tensor");
  registry.add<random_walks>("random_walks",
                             "(Tensor i, Tensor j, SymInt? nodes, Tensor starts, SymInt length, bool with_edges, "
                             "float p, float q, bool sort, Tensor seed, bool by_offsets=False) -> "
                             "(Tensor nodes, Tensor edges)");
  registry.add<sample_edges>("sample_edges",
                             "(Tensor row_offsets, Tensor starts, SymInt count, float ratio, Tensor seed) -> "
                             "(Tensor edges, Tensor offsets)");
}

}  // namespace vicinal::torch
