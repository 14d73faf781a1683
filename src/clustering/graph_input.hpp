#pragma once

#include "../neighbors/edge_input.hpp"
#include "draws.hpp"

namespace vicinal::detail {

/// The list and the seed of a matching or of random walks. A thread reads a chunk of consecutive edges.
struct GraphInput : EdgeInput {
  static constexpr int chunk = edge_tuning::edge_chunk;

  GivenSeed seed;

  using EdgeInput::EdgeInput;

  std::int64_t chunks() const { return blocks_of(capacity, chunk); }

  /// Whether an edge joins two points. If not, it is padding or a fault.
  VICINAL_INLINE bool check_edge(std::int64_t edge, std::int64_t from, std::int64_t to) const {
    if (is_point(from) && is_point(to)) return true;
    if (from != -1 && to != -1) reject(Fault::bad_edge, edge);
    return false;
  }

  /// Calls f(i, first, end) for each run of edges in a chunk that have the same i.
  template <class F>
  VICINAL_INLINE void each_run(std::int64_t item, const F& f) const {
    if (state->unreadable != 0) return;
    const std::int64_t last =
        Kokkos::min((item + 1) * chunk, offsets.given() ? offsets.integer(offset_rows) : listed());
    std::int64_t from = -1;
    for (std::int64_t first = item * chunk, end = 0; first < last; first = end) {
      if (offsets.given()) {
        const auto before = [&](std::int64_t row) { return offsets.integer(row + 1) <= first; };
        from = before(from + 1) ? bisect(offset_rows, before) : from + 1;
        end = Kokkos::min(offsets.integer(from + 1), last);
      } else {
        from = i.integer(first);
        end = first + 1;
        while (end < last && i.integer(end) == from) ++end;
      }
      f(from, first, end);
    }
  }
};

}  // namespace vicinal::detail
