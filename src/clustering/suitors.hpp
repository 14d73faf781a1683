#pragma once

#include <cstdint>

#include <vicinal/core/detail/random.hpp>

#include "adjacency.hpp"

// Greedy matching by the Suitor algorithm of Manne and Halappanavar, without locks. Each point stores its "suitor", the
// neighbour that has made it the best offer so far. A thread for each point proposes along the best edge that beats the
// other end's suitor, with a compare-and-swap. The thread then continues for the suitor that it displaced.
//
// Suitors only improve, so a point succeeds along each edge at most once, and the result is the greedy matching
// whatever the timing.
namespace vicinal::detail {

struct Suitors : Adjacency {
  static constexpr std::int64_t nobody = -1;
  /// A displaced point scans its row again, which could take quadratic time for a point of high degree. So a row longer
  /// than `short_row` is turned into a heap after `most_scans` scans.
  static constexpr int short_row = 128, most_scans = 8;

  std::int64_t* suitor;  ///< By point: the bits of a HalfEdge, or nobody.
  int* heap_size;        ///< By point. Until there is a heap, minus the scans that are left.

  Suitors(Arena& memory, const EdgeCapacity& most, bool warp)
      : Adjacency(memory, most, warp),
        suitor(memory.take<std::int64_t>(most.points)),
        heap_size(memory.take<int>(most.points)) {}

  VICINAL_INLINE static HalfEdge unpack(std::int64_t bits) {
    return {static_cast<int>(bits >> 32), static_cast<int>(bits & INT32_MAX)};
  }
};

struct ClearSuitors : Suitors {
  VICINAL_INLINE void operator()(std::int64_t point) const {
    cursor[point] = 0;
    suitor[point] = nobody;
    heap_size[point] = -most_scans;
  }
};

struct Propose : Suitors {
  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (graph.state->failed != 0) return;
    const Order order{*this, graph.seed()};
    for (int point = static_cast<int>(item); point >= 0;) {
      const std::uint32_t first = point == 0 ? 0 : cursor[point - 1];
      const auto degree = static_cast<int>(cursor[point] - first);
      // Only the thread that is proposing for a point touches its heap. The fences make the heap visible to the next.
      const bool long_row = degree > short_row;
      if (long_row) Kokkos::memory_fence();
      const bool scans = !long_row || heap_size[point] < 0;
      const HalfEdge best =
          scans ? order.scan(point, half_edges + first, degree) : order.pop(point, half_edges + first);
      if (best.other < 0) return;
      if (long_row && scans && ++heap_size[point] == 0) order.make_heap(point, half_edges + first, degree);
      if (long_row) Kokkos::memory_fence();
      point = order.offer(point, best);
    }
  }

 private:
  /// The order of edges, and what depends on it.
  struct Order {
    const Suitors& all;
    std::uint64_t seed;

    /// Compares two edges of one point, by weight and then by a random number for the pair of ends.
    VICINAL_INLINE bool beats(int point, const HalfEdge& a, const HalfEdge& b) const {
      const double first = all.weight(a.edge), second = all.weight(b.edge);
      return first != second ? first > second : tie_breaker(point, a.other) > tie_breaker(point, b.other);
    }

    VICINAL_INLINE std::uint64_t tie_breaker(std::uint64_t a, std::uint64_t b) const {
      return random_bits(seed, a < b ? a << 32 | b : b << 32 | a);
    }

    VICINAL_INLINE bool displaces(int point, const HalfEdge& half_edge, std::int64_t held) const {
      return held == nobody || beats(half_edge.other, {point, half_edge.edge}, unpack(held));
    }

    /// Whether a proposal along this edge would beat the other end's current suitor.
    VICINAL_INLINE bool is_open(int point, const HalfEdge& half_edge) const {
      return displaces(point, half_edge, Kokkos::atomic_load(all.suitor + half_edge.other));
    }

    /// Returns the point that must propose next: the one displaced, this one if it came too late, or -1.
    VICINAL_INLINE int offer(int point, const HalfEdge& half_edge) const {
      std::int64_t* const place = all.suitor + half_edge.other;
      for (std::int64_t held = Kokkos::atomic_load(place); displaces(point, half_edge, held);) {
        const std::int64_t found =
            Kokkos::atomic_compare_exchange(place, held, std::int64_t{point} << 32 | half_edge.edge);
        if (found == held) return unpack(held).other;
        held = found;
      }
      return point;
    }

    /// The best open edge of a row, or one to -1 if there is none.
    VICINAL_INLINE HalfEdge scan(int point, const HalfEdge* row, int degree) const {
      HalfEdge best = {-1, -1};
      for (int k = 0; k < degree; ++k) {
        if ((best.other < 0 || beats(point, row[k], best)) && is_open(point, row[k])) best = row[k];
      }
      return best;
    }

    /// The same from a heap. Removes that edge and all better ones.
    VICINAL_INLINE HalfEdge pop(int point, HalfEdge* heap) const {
      for (int& size = all.heap_size[point]; size > 0;) {
        const HalfEdge top = heap[0];
        heap[0] = heap[--size];
        sift_down(point, heap, size, 0);
        if (is_open(point, top)) return top;
      }
      return {-1, -1};
    }

    VICINAL_INLINE void make_heap(int point, HalfEdge* row, int degree) const {
      for (int k = degree / 2 - 1; k >= 0; --k) sift_down(point, row, degree, k);
      all.heap_size[point] = degree;
    }

    VICINAL_INLINE void sift_down(int point, HalfEdge* heap, int size, std::int64_t at) const {
      const HalfEdge half_edge = heap[at];
      for (std::int64_t child = 2 * at + 1; child < size; child = 2 * at + 1) {
        if (child + 1 < size && beats(point, heap[child + 1], heap[child])) ++child;
        if (!beats(point, heap[child], half_edge)) break;
        heap[at] = heap[child];
        at = child;
      }
      heap[at] = half_edge;
    }
  };
};

/// Matched points are each other's suitors. Both get the lower of their indices as their label.
struct WriteMatches : Suitors {
  Strided labels;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    const std::int64_t partner = unpack(suitor[point]).other;
    labels.set_integer(point, partner >= 0 && partner < point ? partner : point);
  }
};

}  // namespace vicinal::detail
