#include <vicinal/clustering/matching.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "suitors.hpp"

namespace vicinal::detail {

template <class Exec>
void CompiledMatching<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const Suitors scratch(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledMatching<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
}

template <class Exec>
void CompiledMatching<Exec>::run(const Exec& exec, const Plan<Exec, CompiledMatching>& plan, const PackedEdges& list,
                                 const Array& labels, const MatchingOptions& options) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  check_required(device, "labels", labels, {any_extent}, "(n)");
  Suitors suitors(arena, plan.capacity(), has_warps<Exec>);
  GraphInput& graph = suitors.graph;
  graph.attach(device, list, labels.extent[0], plan.status());
  graph.seed = check_given_seed(device, options.seed);
  check_within_plan("the graph", graph.points, "points", plan.capacity().points);
  check_within_plan("the list", graph.capacity, "edges", plan.capacity().edges);
  check_optional(device, "options.weights", options.weights.array, {graph.capacity}, "(capacity)");
  check_separate_outputs({{"labels", labels}}, named_inputs(list).add({{"options.weights", options.weights.array},
                                                                       {"options.seed", options.seed.array}}));

  suitors.weights = options.weights.array;
  const Adjacency& adjacency = suitors;
  const Queue<Exec> queue{exec};
  begin_edges(queue, graph);
  launch(queue, "vicinal::matching::clear", graph.points, ClearSuitors{suitors});
  launch(queue, "vicinal::matching::count", graph.chunks(), CountHalfEdges{adjacency});
  adjacency.scan(queue, graph.points, adjacency);
  launch(queue, "vicinal::matching::fill", graph.chunks(), FillHalfEdges{adjacency});
  launch(queue, "vicinal::matching::propose", graph.points, Propose{suitors});
  launch(queue, "vicinal::matching::write", graph.points, WriteMatches{suitors, labels});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledMatching<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
