#pragma once

#include <cstdint>

#include <vicinal/core/detail/scan.hpp>

#include "graph_input.hpp"

// Builds the adjacency lists of a matching, in CSR form. Each edge that can be matched is listed under both of its
// ends. A thread takes a chunk of consecutive edges. One kernel counts the degrees with atomics, a scan turns them into
// row starts, and a second kernel fills the rows, in an order that depends on timing.
namespace vicinal::detail {

/// An edge as one of its ends sees it.
struct alignas(8) HalfEdge {
  int other;
  int edge;
};

/// The arguments of both kernels, and the Sequence for the scan between them.
struct Adjacency {
  using Value = std::uint32_t;

  GraphInput graph;
  Strided weights;
  std::uint32_t* cursor;  ///< By point: first the degree, then the start of its row, and once that is filled the end.
  HalfEdge* half_edges;
  Scan scan;

  Adjacency(Arena& memory, const EdgeCapacity& most, bool warp)
      : graph(memory, most),
        cursor(memory.take<std::uint32_t>(most.points + 1)),
        half_edges(memory.take<HalfEdge>(2 * most.edges)),
        scan(memory, most.points, warp) {}

  VICINAL_INLINE std::int64_t size() const { return graph.points; }
  VICINAL_INLINE Value read(std::int64_t point) const { return cursor[point]; }
  VICINAL_INLINE void write(std::int64_t point, Value sum) const { cursor[point] = sum; }

  VICINAL_INLINE double weight(std::int64_t edge) const { return weights.given() ? weights.real(edge) : 0; }

  /// Calls f(edge, j) for those edges of a run that can match, and returns how many they are.
  template <class F>
  VICINAL_INLINE std::uint32_t each_usable(std::int64_t from, std::int64_t first, std::int64_t end, const F& f) const {
    std::uint32_t usable = 0;
    for (std::int64_t edge = first; edge < end; ++edge) {
      const std::int64_t to = graph.j.integer(edge);
      if (!graph.check_edge(edge, from, to) || from == to) continue;
      if (const double value = weight(edge); value >= 0) {
        f(static_cast<int>(edge), static_cast<int>(to));
        ++usable;
      } else if (Kokkos::isnan(value)) {
        graph.reject(Fault::bad_edge_weight, edge);
      }
    }
    return usable;
  }
};

struct CountHalfEdges : Adjacency {
  VICINAL_INLINE void operator()(std::int64_t chunk) const {
    graph.each_run(chunk, [&](std::int64_t from, std::int64_t first, std::int64_t end) {
      const auto count = [&](int /*edge*/, int to) { Kokkos::atomic_add(cursor + to, 1U); };
      if (const std::uint32_t own = each_usable(from, first, end, count); own > 0)
        Kokkos::atomic_add(cursor + from, own);
    });
  }
};

struct FillHalfEdges : Adjacency {
  VICINAL_INLINE void operator()(std::int64_t chunk) const {
    graph.each_run(chunk, [&](std::int64_t from, std::int64_t first, std::int64_t end) {
      // All places are taken before any is written, since on a CPU an atomic waits for the stores before it.
      HalfEdge run[GraphInput::chunk];
      std::uint32_t places[GraphInput::chunk], own = 0;
      each_usable(from, first, end, [&](int edge, int to) {
        run[own] = {to, edge};
        places[own++] = Kokkos::atomic_fetch_add(cursor + to, 1U);
      });
      if (own == 0) return;
      HalfEdge* const row = half_edges + Kokkos::atomic_fetch_add(cursor + from, own);
      for (std::uint32_t k = 0; k < own; ++k) {
        row[k] = run[k];
        half_edges[places[k]] = {static_cast<int>(from), run[k].edge};
      }
    });
  }
};

}  // namespace vicinal::detail
