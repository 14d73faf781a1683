#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <optional>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

namespace vicinal {

/// How the edges of a walk's list are ordered.
enum class EdgeOrder {
  by_row,  ///< In rising order of i, as in any packed list.
  any,     ///< The plan sorts a copy of (i, j) by i and then j, with padding last. Positions count in that copy.
};

/// How much of the list a run of walks checks.
enum class EdgeCheck {
  whole_list,  ///< This takes time for every edge, and finds which rows can be bisected.
  visited,     ///< Only the rows and edges that the walks read, for few walks in a large graph. It needs offsets.
};

/// The first step of a walk is uniform. After that, as in node2vec, an edge weighs 1 / p if it leads back to the
/// previous point, 1 if the previous point has an edge to the same place, and 1 / q otherwise.
struct WalkOptions {
  double p = 1;  ///< The return parameter, positive and finite.
  double q = 1;  ///< The in-out parameter, positive and finite.

  /// A walk depends only on the list, p, q, its start, its number and this. Pass a View for replays to differ.
  Count seed = 0;

  /// How many points the graph has. By default the rows of the list's offsets. A plan requires it if there are none.
  std::optional<Size> points = {};

  EdgeOrder order = EdgeOrder::by_row;      ///< Whether the edges must be sorted first.
  EdgeCheck check = EdgeCheck::whole_list;  ///< The walks in a valid list are the same with either.
};

/// The outputs of random walks, both overwritten by each run. A point without edges repeats itself, by edge -1.
struct WalkOutput {
  IntegersOut nodes = {};  ///< (walks, length + 1): the points visited, beginning with the start. Required.
  IntegersOut edges = {};  ///< (walks, length): the position in the list of each edge taken.
};

namespace detail {

/// The number of points that the arguments of a walk give. Throws InvalidArgument if they give none.
std::int64_t points_to_walk(const PackedEdges& list, const WalkOptions& options);

template <class Exec>
struct CompiledRandomWalks {
  using Capacity = EdgeCapacity;
  static constexpr const char* label = "vicinal::random_walks::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static std::int64_t count_points(const Exec& exec, const Plan<Exec, CompiledRandomWalks>& plan,
                                   const PackedEdges& list, const Array& starts);
  static void run(const Exec& exec, const Plan<Exec, CompiledRandomWalks>& plan, const PackedEdges& list,
                  const Array& starts, const WalkOutput& output, const WalkOptions& options);
};

}  // namespace detail

/// A plan for uniform and node2vec walks along the edges i -> j of a list. They are the same on every backend. A walk
/// with a bad start is -1 throughout, and so are all after a fault in the list. Only EdgeOrder::any needs
/// `capacity.edges`. EdgeCheck::visited needs no capacity, and walks on as if a wrong row or edge were not there.
template <ExecutionSpace Exec>
class RandomWalks : public detail::Plan<Exec, detail::CompiledRandomWalks<Exec>> {
  using Compiled = detail::CompiledRandomWalks<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues a walk from each of `starts` (walks), as long as the output has room for. Does not allocate or
  /// synchronise, so it can be captured.
  template <EdgeSet List = PackedEdges>
  void operator()(const Exec& exec, const List& list, const IntegersIn& starts, const WalkOutput& output,
                  const WalkOptions& options = {}) const {
    Compiled::run(exec, *this, detail::packed_edges_of(list), starts.array, output, options);
  }

  /// The fewest points that a graph with these edges and starts has. A plan of any capacity can count them.
  /// Synchronises `exec`.
  template <EdgeSet List = PackedEdges>
  std::int64_t count_points(const Exec& exec, const List& list, const IntegersIn& starts = {}) const {
    return Compiled::count_points(exec, *this, detail::packed_edges_of(list), starts.array);
  }
};

template <ExecutionSpace Exec, class... Memory>
RandomWalks(const Exec&, const EdgeCapacity&, const Memory&...) -> RandomWalks<Exec>;

/// The result of random_walks, with the meanings of WalkOutput.
template <class MemorySpace>
struct Walks {
  /// `nodes` (walks, length + 1) holds the points visited, and `edges` (walks, length) the positions of the edges
  /// taken.
  Kokkos::View<std::int32_t**, Kokkos::LayoutRight, MemorySpace> nodes, edges;
};

/// Walks of `length` steps, in new Views. It counts the points if no argument gives them. Allocates, synchronises
/// `exec`, and throws on any fault.
template <ExecutionSpace Exec, EdgeSet List = PackedEdges>
auto random_walks(const Exec& exec, const List& list, const IntegersIn& starts, Size length, WalkOptions options = {}) {
  const std::int64_t count = starts.array.extent[0], steps = length;
  if (steps < 0 || steps >= INT32_MAX) detail::refuse("length is ", steps, ", but must lie between 0 and 2^31 - 2");
  const PackedEdges edges = detail::packed_edges_of(list);
  if (!options.points && !edges.offsets.array.given()) {
    options.points = RandomWalks<Exec>(exec, {}).count_points(exec, edges, starts);
  }
  const std::int64_t to_sort = options.order == EdgeOrder::any ? edges.j.array.extent[0] : 0;
  const std::int64_t to_check = options.check == EdgeCheck::whole_list ? detail::points_to_walk(edges, options) : 0;
  const RandomWalks<Exec> plan(exec, {to_check, to_sort});
  Walks<typename Exec::memory_space> walks;
  using Table = decltype(walks.nodes);
  walks.nodes = detail::uninitialized<Table>(exec, "vicinal::random_walks::nodes", count, steps + 1);
  walks.edges = detail::uninitialized<Table>(exec, "vicinal::random_walks::edges", count, steps);
  plan(exec, edges, starts, {walks.nodes, walks.edges}, options);
  plan.status().check(exec);
  return walks;
}

}  // namespace vicinal
