#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

namespace vicinal {

/// The order in which a GreedyMatching takes the edges.
struct MatchingOptions {
  /// (capacity): heavier edges match first, and negative ones never. By default all weigh the same.
  RealsIn weights = {};

  /// Decides among edges of equal weight.
  Count seed = 0;
};

namespace detail {

template <class Exec>
struct CompiledMatching {
  using Capacity = EdgeCapacity;
  static constexpr const char* label = "vicinal::matching::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledMatching>& plan, const PackedEdges& list,
                  const Array& labels, const MatchingOptions& options);
};

}  // namespace detail

/// A plan that pairs points along edges, as graclus does. The result is that of taking the edges one by one, from the
/// heaviest down, wherever both ends are still free. So it depends on neither the backend nor the order of the edges.
///
/// Each entry of the list is an undirected edge. Without offsets they may come in any order. Duplicates are allowed,
/// and self edges and those with an index of -1 are skipped. After a fault no point is matched.
template <ExecutionSpace Exec>
class GreedyMatching : public detail::Plan<Exec, detail::CompiledMatching<Exec>> {
  using Compiled = detail::CompiledMatching<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the overwriting of `labels` (n) with the lower index of each point's pair, or its own if it has none.
  /// Does not allocate or synchronise, so it can be captured.
  template <EdgeSet List = PackedEdges>
  void operator()(const Exec& exec, const List& list, const IntegersOut& labels,
                  const MatchingOptions& options = {}) const {
    Compiled::run(exec, *this, detail::packed_edges_of(list), labels.array, options);
  }
};

template <ExecutionSpace Exec, class... Memory>
GreedyMatching(const Exec&, const EdgeCapacity&, const Memory&...) -> GreedyMatching<Exec>;

/// The labels that a GreedyMatching gives so many points, in a new View. Allocates, synchronises `exec`, and throws on
/// any fault.
template <ExecutionSpace Exec, EdgeSet List = PackedEdges>
auto greedy_matching(const Exec& exec, const List& list, Size points, const MatchingOptions& options = {}) {
  using Labels = Kokkos::View<std::int32_t*, typename Exec::memory_space>;
  const PackedEdges edges = detail::packed_edges_of(list);
  const GreedyMatching<Exec> plan(exec, {points, edges.j.array.extent[0]});
  auto labels = detail::uninitialized<Labels>(exec, "vicinal::greedy_matching::labels", std::int64_t{points});
  plan(exec, edges, labels, options);
  plan.status().check(exec);
  return labels;
}

}  // namespace vicinal
