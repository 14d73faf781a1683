#include <vicinal/clustering/matching.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "../neighbors/named_arrays.hpp"
#include "suitors.hpp"

namespace vicinal::detail {

struct BeginMatching : GraphInput {
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { begin(); }
};

struct CheckMatchingRows : GraphInput {
  VICINAL_INLINE void operator()(std::int64_t row) const { check_row(row); }
};

namespace {

struct MatchingMemory {
  GraphState* state;
  std::uint32_t* cursor;
  HalfEdge* half_edges;
  std::int64_t* suitor;
  int* heap_size;
  Scan scan;

  MatchingMemory(Arena& memory, const EdgeCapacity& capacity, bool warp)
      : state(memory.take<GraphState>(1)),
        cursor(memory.take<std::uint32_t>(capacity.points + 1)),
        half_edges(memory.take<HalfEdge>(2 * capacity.edges)),
        suitor(memory.take<std::int64_t>(capacity.points)),
        heap_size(memory.take<int>(capacity.points)),
        scan(memory, capacity.points, warp) {}
};

}  // namespace

template <class Exec>
void CompiledMatching<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_graph_capacity(capacity);
  const MatchingMemory scratch(memory, capacity, has_warps<Exec>);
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
  GraphInput graph = check_graph_input(device, list, labels.extent[0], plan.capacity());
  if (const std::int64_t most = plan.capacity().edges; graph.capacity > most) {
    refuse("the list has room for ", graph.capacity, " edges, but the plan was made with capacity.edges = ", most,
           "; make a larger plan");
  }
  check_optional(device, "options.weights", options.weights.array, {graph.capacity}, "(capacity)");
  const SeedInput seed = check_graph_seed(device, options.seed);
  check_separate_outputs({{"labels", labels}}, named_inputs(list).add({{"options.weights", options.weights.array},
                                                                       {"options.seed", options.seed.array}}));

  const MatchingMemory memory(arena, plan.capacity(), has_warps<Exec>);
  graph.state = memory.state;
  graph.status = plan.status();
  const Adjacency adjacency{graph, options.weights.array, memory.cursor, memory.half_edges};
  const Suitors suitors{adjacency, memory.suitor, memory.heap_size};
  const Queue<Exec> queue{exec};
  launch(queue, "vicinal::matching::begin", 1, BeginMatching{graph});
  launch(queue, "vicinal::matching::check_rows", graph.rows, CheckMatchingRows{graph});
  launch(queue, "vicinal::matching::clear", graph.points, ClearSuitors{suitors});
  launch(queue, "vicinal::matching::count", graph.chunks(), CountHalfEdges{adjacency});
  memory.scan(queue, graph.points, adjacency);
  launch(queue, "vicinal::matching::fill", graph.chunks(), FillHalfEdges{adjacency});
  launch(queue, "vicinal::matching::propose", graph.points, Propose{suitors, seed});
  launch(queue, "vicinal::matching::write", graph.points, WriteMatches{suitors, labels});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledMatching<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
