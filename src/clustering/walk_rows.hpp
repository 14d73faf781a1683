#pragma once

#include <cstdint>

#include "graph_input.hpp"

// The kernels that prepare a list for random walks. A thread for each point finds the start of its row. A thread for
// each chunk of edges then checks them, and notes which rows are not sorted, since has_edge can only bisect the others.
namespace vicinal::detail {

struct WalkableRows {
  GraphInput graph;
  int* start;     ///< (points + 1)
  int* unsorted;  ///< By point: 1 if its neighbours are not in rising order.

  WalkableRows(Arena& memory, const EdgeCapacity& most)
      : graph(memory, most), start(memory.take<int>(most.points + 1)), unsorted(memory.take<int>(most.points + 1)) {}

  /// Compares as unsigned, so that the padding -1 comes last.
  VICINAL_INLINE static bool precedes(std::uint64_t a, std::uint64_t b) { return a < b; }

  VICINAL_INLINE bool has_edge(std::int64_t from, std::int64_t to) const {
    const std::int64_t first = start[from], end = start[from + 1];
    if (unsorted[from] == 0) {
      const std::int64_t at =
          first + bisect(end - first, [&](std::int64_t k) { return precedes(graph.j.integer(first + k), to); });
      return at < end && graph.j.integer(at) == to;
    }
    for (std::int64_t edge = first; edge < end; ++edge) {
      if (graph.j.integer(edge) == to) return true;
    }
    return false;
  }
};

/// The starts mean nothing unless the list passes all checks.
struct FindWalkableRows : WalkableRows {
  VICINAL_INLINE void operator()(std::int64_t point) const {
    start[point] = static_cast<int>(graph.first_edge(point));
    unsorted[point] = 0;
  }
};

struct CheckWalkableEdges : WalkableRows {
  VICINAL_INLINE void operator()(std::int64_t chunk) const {
    graph.each_run(chunk, [&](std::int64_t from, std::int64_t first, std::int64_t end) {
      if (graph.i.given() && first > 0 && precedes(from, graph.i.integer(first - 1)))
        graph.reject(Fault::bad_edge, first);
      const bool has_row = graph.is_point(from);
      std::int64_t previous = has_row && first > start[from] ? graph.j.integer(first - 1) : 0;
      bool falls = false;
      for (std::int64_t edge = first; edge < end; ++edge) {
        const std::int64_t to = graph.j.integer(edge);
        graph.check_edge(edge, from, to);
        falls |= precedes(to, previous);
        previous = to;
      }
      if (has_row && falls && Kokkos::atomic_load(unsorted + from) == 0) Kokkos::atomic_store(unsorted + from, 1);
    });
  }
};

}  // namespace vicinal::detail
