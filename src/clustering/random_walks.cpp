#include <algorithm>
#include <cmath>

#include <vicinal/clustering/random_walks.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "sort_edges.hpp"
#include "take_walks.hpp"

namespace vicinal::detail {
namespace {

struct WalkMemory {
  WalkableRows rows;
  SortedEdges sorted;
  std::int64_t* largest;  ///< For count_points.

  WalkMemory(Arena& memory, const EdgeCapacity& most, bool warp)
      : rows(memory, most), sorted(memory, most.edges, warp), largest(memory.take<std::int64_t>(1)) {}
};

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

template <class Exec>
void find_and_check_rows(const Queue<Exec>& queue, const WalkableRows& rows) {
  const GraphInput& graph = rows.graph;
  launch(queue, "vicinal::random_walks::find_rows", graph.points, FindWalkableRows{rows});
  if (graph.offsets.given()) {
    launch(queue, "vicinal::random_walks::check_edges", graph.chunks(), CheckWalkableRuns{rows});
  } else {
    constexpr int chunk = walk_tuning::checked_edges(has_cpu_threads<Exec>);
    launch(queue, "vicinal::random_walks::check_edges", blocks_of(graph.capacity, chunk),
           CheckWalkablePairs<chunk>{rows});
  }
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
  const WalkMemory scratch(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledRandomWalks<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_reordering(exec);
}

template <class Exec>
std::int64_t CompiledRandomWalks<Exec>::count_points(const Exec& exec, const Plan<Exec, CompiledRandomWalks>& plan,
                                                     const PackedEdges& list, const Array& starts) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  WalkMemory memory(arena, plan.capacity(), has_warps<Exec>);
  GraphInput& graph = memory.rows.graph;
  graph.attach(device, list, 0, plan.status());
  if (starts.rank >= 0) check_required(device, "starts", starts, {any_extent}, "(walks)");

  const Queue<Exec> queue{exec};
  const auto search = [&, found = memory.largest](const Strided& indices, const Strided& listed, std::int64_t size) {
    if (!indices.given()) return;
    launch_lanes(queue, "vicinal::random_walks::count_points", blocks_of(size, FindLargestPoint::block),
                 FindLargestPoint{found, indices, listed, size});
  };
  Strided listed = graph.count;
  if (graph.offsets.given()) {
    listed = graph.offsets;
    listed.data = static_cast<char*>(listed.data) + listed.offset(graph.offset_rows) * listed.element_size;
  }
  launch(queue, "vicinal::random_walks::begin_count", 1, BeginPointCount{memory.largest});
  search(graph.i, listed, graph.capacity);
  search(graph.j, listed, graph.capacity);
  search(starts, {}, starts.extent[0]);
  const std::int64_t largest = read_value(exec, memory.largest);
  if (largest >= most_edge_points) {
    refuse("the edges or the starts name a point of 2^30 or more, but a graph has at most 2^30; renumber the points");
  }
  return std::max(largest + 1, graph.offset_rows);
}

template <class Exec>
void CompiledRandomWalks<Exec>::run(const Exec& exec, const Plan<Exec, CompiledRandomWalks>& plan,
                                    const PackedEdges& list, const Array& starts, const WalkOutput& output,
                                    const WalkOptions& options) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  WalkMemory memory(arena, plan.capacity(), has_warps<Exec>);
  WalkableRows& rows = memory.rows;
  GraphInput& graph = rows.graph;
  graph.attach(device, list, points_to_walk(list, options), plan.status());
  graph.seed = check_given_seed(device, options.seed);
  rows.is_checked = options.check == EdgeCheck::whole_list;
  if (rows.is_checked) {
    check_within_plan("the graph", graph.points, "points", plan.capacity().points);
  } else {
    if (!has_row_offsets(list)) refuse("list.offsets is missing, but EdgeCheck::visited finds the rows by them");
    check_between("the number of points", graph.points, 0, most_edge_points);
  }
  const bool sorts = options.order == EdgeOrder::any;
  if (sorts) {
    if (has_row_offsets(list))
      refuse(
          "list.offsets is given, but only a list of i and j can be sorted; leave out either the offsets or "
          "options.order");
    check_within_plan("the list to sort", graph.capacity, "edges", plan.capacity().edges);
  }
  const std::int64_t length = check_walk_output(device, starts, output);
  const double p = check_walk_bias("options.p", options.p), q = check_walk_bias("options.q", options.q);
  const Array &nodes = output.nodes.array, &edges = output.edges.array;
  check_separate_outputs({{"output.nodes", nodes}, {"output.edges", edges}},
                         named_inputs(list).add({{"starts", starts}, {"options.seed", options.seed.array}}));

  const double least = std::min({p, 1.0, q});
  const Queue<Exec> queue{exec};
  rows.searches = q != 1;
  if (rows.is_checked) {
    begin_edges(queue, graph);
    if (sorts) sort_edges(exec, memory.sorted, graph);
    find_and_check_rows(queue, rows);
  }
  constexpr int together = walk_tuning::walks_together(has_cpu_threads<Exec>);
  const std::int64_t walks = starts.extent[0];
  launch(
      queue, "vicinal::random_walks::walk", blocks_of(walks, together),
      TakeRandomWalks<together>{rows, starts, nodes, edges, walks, length, {p, 1, q}, {least / p, least, least / q}});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledRandomWalks<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
