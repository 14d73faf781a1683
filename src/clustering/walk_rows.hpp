#pragma once

#include <cstdint>

#include "../core/hardware/walk_tuning.hpp"
#include "graph_input.hpp"

// The kernels that prepare a list for random walks. A thread for each point takes the bounds of its row from the
// offsets, or without those leaves it empty. A thread for each chunk of edges then checks them, and sets the bounds
// where i changes. It also notes which rows are not sorted, since has_edge can only bisect the others.
// With EdgeCheck::visited none of them runs, and the walks check each row and edge as they read it.
namespace vicinal::detail {

struct alignas(8) RowBounds {
  int first, end;
};

struct WalkableRows {
  GraphInput graph;
  RowBounds* bounds;       ///< By point. They mean nothing unless the list passes all checks.
  int* unsorted;           ///< By point: 1 if its neighbours are not in rising order. Only set if `searches`.
  bool searches = false;   ///< Whether the walks call has_edge.
  bool is_checked = true;  ///< If not, the two arrays and the graph's state are not set.

  WalkableRows(Arena& memory, const EdgeCapacity& most)
      : graph(memory, most), bounds(memory.take<RowBounds>(most.points)), unsorted(memory.take<int>(most.points)) {}

  /// Compares as unsigned, so that the padding -1 comes last.
  VICINAL_INLINE static bool precedes(std::uint64_t a, std::uint64_t b) { return a < b; }

  VICINAL_INLINE void mark_unsorted(std::int64_t point) const {
    if (graph.is_point(point) && Kokkos::atomic_load(unsorted + point) == 0) Kokkos::atomic_store(unsorted + point, 1);
  }

  /// A wrong row is empty.
  VICINAL_INLINE RowBounds row_of(std::int64_t point) const {
    if (is_checked) return bounds[point];
    if (point >= graph.offset_rows) return {};
    const std::int64_t first = graph.offsets.integer(point), end = graph.offsets.integer(point + 1);
    if (0 <= first && first <= end && end <= graph.capacity) return {static_cast<int>(first), static_cast<int>(end)};
    graph.status.record_offender(Fault::bad_row_length, point);
    return {};
  }

  /// The point that an edge leads to, or -1 for padding and for a wrong edge.
  VICINAL_INLINE std::int64_t target_of(std::int64_t edge) const {
    const std::int64_t to = graph.j.integer(edge);
    if (graph.is_point(to) || to == -1) return to;
    graph.status.record_offender(Fault::bad_edge, edge);
    return -1;
  }

  VICINAL_INLINE bool has_edge(std::int64_t from, std::int64_t to) const {
    const RowBounds row = row_of(from);
    const std::int64_t first = row.first, end = row.end;
    if (is_checked && unsorted[from] == 0) {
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

struct FindWalkableRows : WalkableRows {
  VICINAL_INLINE void operator()(std::int64_t point) const {
    bounds[point] = {};
    if (graph.offsets.given()) {
      bounds[point] = {static_cast<int>(graph.first_edge(point)), static_cast<int>(graph.first_edge(point + 1))};
    }
    if (searches) unsorted[point] = 0;
  }
};

/// For a list with offsets.
struct CheckWalkableRuns : WalkableRows {
  VICINAL_INLINE void operator()(std::int64_t chunk) const {
    graph.each_run(chunk, [&](std::int64_t from, std::int64_t first, std::int64_t end) {
      std::int64_t previous = graph.is_point(from) && first > bounds[from].first ? graph.j.integer(first - 1) : 0;
      bool falls = false;
      for (std::int64_t edge = first; edge < end; ++edge) {
        const std::int64_t to = graph.j.integer(edge);
        graph.check_edge(edge, from, to);
        falls |= precedes(to, previous);
        previous = to;
      }
      if (searches && falls) mark_unsorted(from);
    });
  }
};

/// For a list of (i, j). A CPU cannot predict where rows end, so a first loop without branches marks those places in a
/// word, with a bit for each edge of the chunk.
template <int Chunk>
struct CheckWalkablePairs : WalkableRows {
  VICINAL_INLINE void operator()(std::int64_t chunk) const {
    const std::int64_t first = chunk * Chunk, listed = graph.listed(), end = Kokkos::min(first + Chunk, listed);
    if (graph.state->unreadable != 0 || first >= end) return;

    std::uint64_t row_starts = 0, falls = 0, largest = 0;
    const std::int64_t before = first > 0 ? first - 1 : 0;
    std::uint64_t last_from = graph.i.integer(before), last_to = graph.j.integer(before);
    for (int k = 0; k < end - first; ++k) {
      const std::uint64_t from = graph.i.integer(first + k), to = graph.j.integer(first + k);
      row_starts |= static_cast<std::uint64_t>(from != last_from) << k;
      if (searches) falls |= static_cast<std::uint64_t>(precedes(to, last_to)) << k;
      largest = Kokkos::max(largest, Kokkos::max(from, to));
      last_from = from;
      last_to = to;
    }

    if (largest >= static_cast<std::uint64_t>(graph.points)) {
      for (std::int64_t edge = first; edge < end; ++edge)
        graph.check_edge(edge, graph.i.integer(edge), graph.j.integer(edge));
    }
    for (std::uint64_t left = row_starts; left != 0; left &= left - 1) begin_row(first + lowest_bit(left));
    if (end == listed) end_row(end);
    for (std::uint64_t left = falls & ~row_starts; left != 0; left &= left - 1) {
      mark_unsorted(graph.i.integer(first + lowest_bit(left)));
    }
  }

 private:
  /// For any row but the one of edge 0, whose bounds begin at 0 already.
  VICINAL_INLINE void begin_row(std::int64_t edge) const {
    const std::int64_t from = graph.i.integer(edge);
    if (precedes(from, graph.i.integer(edge - 1))) graph.reject(Fault::bad_edge, edge);
    if (graph.is_point(from)) bounds[from].first = static_cast<int>(edge);
    end_row(edge);
  }

  VICINAL_INLINE void end_row(std::int64_t end) const {
    if (const std::int64_t from = graph.i.integer(end - 1); graph.is_point(from))
      bounds[from].end = static_cast<int>(end);
  }
};

struct BeginPointCount {
  std::int64_t* largest;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { *largest = -1; }
};

/// Raises `largest` to each of the first `size` indices, or of the first `listed` if that is given and fewer.
struct FindLargestPoint {
  static constexpr int block = walk_tuning::count_block;

  std::int64_t* largest;
  Strided indices, listed;
  std::int64_t size;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t first = task * block;
    const std::int64_t end = listed.given() ? Kokkos::clamp<std::int64_t>(listed.integer(), 0, size) : size;
    std::int64_t own = -1;
    each_fetched<Lanes>(
        static_cast<int>(Kokkos::clamp<std::int64_t>(end - first, 0, +block)),
        [&](int k) { return indices.integer(first + k); },
        [&](int /*k*/, std::int64_t index) { own = index > own ? index : own; });
    // Any index past the limit on points is refused, so 32 bits are enough between the threads.
    const int greatest = Lanes::greatest(static_cast<int>(own < INT32_MAX ? own : INT32_MAX));
    if (Lanes::thread() == 0) raise_atomically(largest, greatest);
  }
};

}  // namespace vicinal::detail
