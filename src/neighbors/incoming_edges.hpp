#pragma once

#include <vicinal/core/detail/radix_sort.hpp>

#include "edge_rows.hpp"

// Lists the edges that end at each point, for a caller who has no reverse index. The edges are radix sorted by their
// end, and a thread for each point bisects for its start.
namespace vicinal::detail {

/// One value for each edge. With 32-bit edges and strides an address takes one instruction, and the sums of gradients
/// would otherwise be bound by that arithmetic rather than by memory.
struct Column {
  const void* data = nullptr;
  std::uint32_t stride = 0;  ///< In bytes.
  bool wide = false;

  template <class T>
  VICINAL_INLINE T at(std::uint32_t edge) const {
    return *reinterpret_cast<const T*>(static_cast<const char*>(data) + std::uint64_t{edge} * stride);
  }
};

/// The edges that end at point p are edges(k) for k in [start[p], start[p + 1]). In a full list, the reverse index and
/// the list's own rows are just that.
struct IncomingEdges {
  const std::int64_t* start;
  Column edges;
};

/// Edges that end at no point sort last.
struct KeyEdgesByEnd : EdgeRows {
  KeyedItems input;

  VICINAL_INLINE void operator()(std::int64_t edge) const {
    const std::int64_t point = edge < stored() ? j.integer(edge) : -1;
    input.keys[edge] = static_cast<std::uint32_t>(is_point(point) ? point : points);
    input.items[edge] = static_cast<int>(edge);
  }
};

struct FindIncomingEdges {
  const std::uint32_t* keys;
  std::int64_t size;
  std::int64_t* start;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    start[point] = bisect(size, [&](std::int64_t k) { return keys[k] < point; });
  }
};

template <class Exec>
IncomingEdges sort_incoming_edges(const Queue<Exec>& queue, const EdgeRows& rows, const RadixSort& sort,
                                  std::int64_t* start) {
  launch(queue, "vicinal::edge_forces::keys", rows.capacity, KeyEdgesByEnd{rows, sort.input});
  const KeyedItems sorted = sort_by_key(queue, sort, rows.capacity, static_cast<std::uint32_t>(rows.points));
  launch(queue, "vicinal::edge_forces::find_incoming", rows.points + 1,
         FindIncomingEdges{sorted.keys, rows.capacity, start});
  return {start, {sorted.items, sizeof(int)}};
}

/// Finds the edges at which a caller's reverse index is wrong. It is slow, so it only runs if the checksum of
/// SumGradients has shown that there are some.
struct FindBadReverse : EdgeRows {
  Strided reverse;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    for (std::int64_t edge = start[point]; edge < start[point + 1]; ++edge) {
      const std::int64_t end = j.integer(edge), other = reverse.integer(edge);
      const bool valid = is_point(end) ? other >= start[end] && other < start[end + 1] && j.integer(other) == point &&
                                             reverse.integer(other) == edge
                                       : other < 0 || other >= stored();
      if (!valid) return status.record_offender(Fault::missing_reverse, edge);
    }
  }
};

}  // namespace vicinal::detail
