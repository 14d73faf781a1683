#include <algorithm>
#include <cmath>

#include <vicinal/clustering/random_walks.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "take_walks.hpp"

namespace vicinal::detail {
namespace {

/// Returns the length of the walks.
std::int64_t check_walk_output(const Device& device, const Array& starts, const WalkOutput& output) {
  check_required(device, "starts", starts, {any_extent}, "(walks)");
  const Array& nodes = output.nodes.array;
  check_required(device, "output.nodes", nodes, {starts.extent[0], any_extent}, "(walks, length + 1)");
  if (nodes.extent[1] < 1) refuse("output.nodes has shape ", shape_of(nodes), ", but needs a column for the starts");
  check_optional(device, "output.edges", output.edges.array, {starts.extent[0], nodes.extent[1] - 1},
                 "(walks, length)");
  return nodes.extent[1] - 1;
}

double check_walk_bias(const char* name, double value) {
  if (!(value > 0 && std::isfinite(value))) refuse(name, " is ", value, ", but must be positive and finite");
  return value;
}

}  // namespace

std::int64_t points_to_walk(const PackedEdges& list, const WalkOptions& options) {
  if (!options.points) {
    if (!has_row_offsets(list)) refuse("list.offsets and options.points are both missing; pass either");
    return list.offsets.array.extent[0] - 1;
  }
  const std::int64_t points = *options.points;
  if (points < 0) refuse("options.points is ", points, ", but must not be negative");
  return points;
}

template <class Exec>
void CompiledRandomWalks<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const WalkableRows scratch(memory, capacity);
}

template <class Exec>
void CompiledRandomWalks<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
}

template <class Exec>
void CompiledRandomWalks<Exec>::run(const Exec& exec, const Plan<Exec, CompiledRandomWalks>& plan,
                                    const PackedEdges& list, const Array& starts, const WalkOutput& output,
                                    const WalkOptions& options) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  WalkableRows rows(arena, plan.capacity());
  GraphInput& graph = rows.graph;
  graph.attach(device, list, points_to_walk(list, options), plan.status());
  graph.attach_seed(device, options.seed);
  check_within_plan("the graph", graph.points, "points", plan.capacity().points);
  const std::int64_t length = check_walk_output(device, starts, output);
  const double p = check_walk_bias("options.p", options.p), q = check_walk_bias("options.q", options.q);
  const Array &nodes = output.nodes.array, &edges = output.edges.array;
  check_separate_outputs({{"output.nodes", nodes}, {"output.edges", edges}},
                         named_inputs(list).add({{"starts", starts}, {"options.seed", options.seed.array}}));

  const double least = std::min({p, 1.0, q});
  const Queue<Exec> queue{exec};
  begin_edges(queue, graph);
  launch(queue, "vicinal::random_walks::find_rows", graph.points + 1, FindWalkableRows{rows});
  launch(queue, "vicinal::random_walks::check_edges", graph.chunks(), CheckWalkableEdges{rows});
  launch(queue, "vicinal::random_walks::walk", starts.extent[0],
         TakeRandomWalks{rows, starts, nodes, edges, length, {p, 1, q}, {least / p, least, least / q}});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledRandomWalks<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
