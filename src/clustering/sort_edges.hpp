#pragma once

#include <cstdint>

#include <vicinal/core/detail/radix_sort.hpp>

#include "graph_input.hpp"

// Sorts a copy of a list by (i, j), for random walks. A thread for each edge checks it and copies its ends to two
// arrays of 32 bits. Two stable radix sorts follow, by j and then by i, in which each array in turn is the key and the
// other is carried along. They are behind a gate, which stays shut if the list is in order already.
namespace vicinal::detail {

struct SortedEdges {
  int* out_of_order;
  RadixSort sort;  ///< The keys of its input are j, and the items are i.

  SortedEdges(Arena& memory, std::int64_t edges, bool warp)
      : out_of_order(memory.take<int>(1)), sort(memory, edges, warp) {}
};

struct BeginEdgeSort {
  int* out_of_order;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { *out_of_order = 0; }
};

struct CopyEdgesToSort {
  GraphInput graph;
  KeyedItems copy;
  int* out_of_order;

  /// Padding and wrong edges become (-1, -1).
  VICINAL_INLINE void operator()(std::int64_t edge) const {
    const std::uint64_t own = key_of(edge);
    copy.items[edge] = static_cast<int>(own >> 32);
    copy.keys[edge] = static_cast<std::uint32_t>(own);
    if (own == UINT64_MAX && edge < graph.listed())
      graph.check_edge(edge, graph.i.integer(edge), graph.j.integer(edge));
    if (edge > 0 && Kokkos::atomic_load(out_of_order) == 0 && own < key_of(edge - 1))
      Kokkos::atomic_store(out_of_order, 1);
  }

 private:
  VICINAL_INLINE std::uint64_t key_of(std::int64_t edge) const {
    if (edge >= graph.listed()) return UINT64_MAX;
    const std::int64_t from = graph.i.integer(edge), to = graph.j.integer(edge);
    return graph.is_point(from) && graph.is_point(to) ? static_cast<std::uint64_t>(from << 32 | to) : UINT64_MAX;
  }
};

/// Enqueues the sort of a list of (i, j), and makes `graph` refer to the sorted copy.
template <class Exec>
void sort_edges(const Exec& exec, const SortedEdges& memory, GraphInput& graph) {
  const KeyedItems& copy = memory.sort.input;
  const Queue<Exec> queue{exec}, gated{exec, Gate(Strided{memory.out_of_order, {}, sizeof(int)})};
  launch(queue, "vicinal::random_walks::begin_sort", 1, BeginEdgeSort{memory.out_of_order});
  launch(queue, "vicinal::random_walks::copy_edges", graph.capacity, CopyEdgesToSort{graph, copy, memory.out_of_order});

  // The sort reads only the digits that `largest` has. In those, -1 is above every point, so padding comes last.
  const auto largest = static_cast<std::uint32_t>(graph.points);
  const bool is_in_spare = sort_by_key(gated, memory.sort, graph.capacity, largest).keys != copy.keys;
  const auto swapped = [](const KeyedItems& ends) {
    return KeyedItems{reinterpret_cast<std::uint32_t*>(ends.items), reinterpret_cast<int*>(ends.keys)};
  };
  RadixSort by_i = memory.sort;
  by_i.input = swapped(is_in_spare ? memory.sort.spare : copy);
  by_i.spare = swapped(is_in_spare ? copy : memory.sort.spare);
  // Both sorts take as many passes, so the edges end where they began, whether the gate is open or not.
  sort_by_key(gated, by_i, graph.capacity, largest);

  graph.i = {copy.items, {1}, sizeof(int)};
  graph.j = {copy.keys, {1}, sizeof(int)};
}

}  // namespace vicinal::detail
