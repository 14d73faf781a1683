#pragma once

#include "edge_input.hpp"

// The kernels that find where each point's edges start. For COO, tasks check blocks of edges for their order, and a
// thread for each point then bisects for its start.
namespace vicinal::detail {

/// The rows of a packed list, one for each point. They are all empty if the list is out of order, so they can be
/// trusted.
struct EdgeRows : EdgeInput {
  std::int64_t* start;

  EdgeRows(Arena& memory, const EdgeCapacity& most)
      : EdgeInput(memory, most), start(memory.take<std::int64_t>(most.points + 1)) {
    by_points = true;
  }

  std::int64_t tasks() const { return blocks_of(points, edge_tuning::row_block); }

  /// How many entries the rows cover.
  VICINAL_INLINE std::int64_t stored() const { return start[points]; }

  /// Calls f(point) for the rows of a task, each on all threads of one Part.
  template <class Part, class F>
  VICINAL_INLINE void each_row(std::int64_t task, const F& f) const {
    const std::int64_t first = task * edge_tuning::row_block;
    each_on_part<Part>(static_cast<int>(Kokkos::min<std::int64_t>(+edge_tuning::row_block, points - first)),
                       [&](int k) { f(first + k); });
  }
};

struct CheckEdgeOrder : EdgeInput {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t first = task * edge_tuning::check_block;
    const int n = static_cast<int>(Kokkos::clamp<std::int64_t>(listed() - first, 0, +edge_tuning::check_block));
    const auto check = [&]<class Index>(Index /*type*/) {
      const auto i_at = [&](std::int64_t edge) { return *i.at<Index>(Kokkos::max<std::int64_t>(edge, 0)); };
      each_fetched<Lanes>(
          n, [&](int k) { return Kokkos::pair<Index, Index>(i_at(first + k - 1), i_at(first + k)); },
          [&](int k, const Kokkos::pair<Index, Index>& two) {
            const bool valid = two.second == -1 ? j.integer(first + k) == -1
                                                : is_point(two.second) && two.first != -1 && two.first <= two.second;
            if (!valid) give_up(Fault::bad_edge, first + k, first + k);
          });
    };
    i.wide() ? check(std::int64_t{}) : check(std::int32_t{});
  }
};

struct FindEdgeRows : EdgeRows {
  VICINAL_INLINE void operator()(std::int64_t point) const { start[point] = first_edge(point); }
};

template <class Exec>
void find_edge_rows(const Queue<Exec>& queue, const EdgeRows& rows) {
  begin_edges(queue, rows);
  if (!rows.offsets.given()) {
    launch_lanes(queue, "vicinal::edges::check_order", blocks_of(rows.capacity, edge_tuning::check_block),
                 CheckEdgeOrder{rows});
  }
  launch(queue, "vicinal::edges::find_rows", rows.points + 1, FindEdgeRows{rows});
}

}  // namespace vicinal::detail
