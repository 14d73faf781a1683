#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

namespace vicinal {
namespace detail {

template <class Exec>
struct CompiledReverse {
  using Capacity = EdgeCapacity;
  static constexpr const char* label = "vicinal::reverse_edges::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledReverse>& plan, const PackedEdges& list,
                  const Array& reverse);

  /// Synchronises if the list has no offsets.
  static Capacity capacity_for(const Exec& exec, const PackedEdges& list);
};

}  // namespace detail

/// A plan that finds, for each edge (i, j, S) of a full list, the index of (j, i, -S). Rows may be in any order.
template <ExecutionSpace Exec>
class ReverseEdges : public detail::Plan<Exec, detail::CompiledReverse<Exec>> {
  using Compiled = detail::CompiledReverse<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the overwriting of `reverse` (capacity). Padding gets -1, and so does an edge without a reverse, which is
  /// Fault::missing_reverse. An edge that occurs twice is Fault::bad_edge, so a list with several images of one
  /// neighbour needs its shifts. Does not allocate or synchronise, so it can be captured.
  template <EdgeSet List>
  void operator()(const Exec& exec, const List& list, const IntegersOut& reverse) const {
    Compiled::run(exec, *this, detail::packed_edges_of(list), reverse.array);
  }
};

template <ExecutionSpace Exec, class... Memory>
ReverseEdges(const Exec&, const EdgeCapacity&, const Memory&...) -> ReverseEdges<Exec>;

/// The index of each edge's reverse, in a new View. Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec, EdgeSet List>
auto reverse_edges(const Exec& exec, const List& list) {
  using Reverse = Kokkos::View<std::int32_t*, typename Exec::memory_space>;
  const ReverseEdges<Exec> plan(exec, detail::CompiledReverse<Exec>::capacity_for(exec, detail::packed_edges_of(list)));
  const std::int64_t edges = plan.capacity().edges;
  auto reverse = detail::uninitialized<Reverse>(exec, "vicinal::reverse_edges::reverse", edges);
  plan(exec, list, reverse);
  plan.status().check(exec);
  return reverse;
}

}  // namespace vicinal
