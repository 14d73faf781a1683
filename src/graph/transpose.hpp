#pragma once

#include <cstdint>

#include <vicinal/core/detail/bucket_sort.hpp>

#include "check_rows.hpp"

// Two ways to transpose a matrix, so that the adjoint of an aggregation is an ordinary product and needs no atomics on
// reals. `transpose` sorts the edges by column, with a stable counting sort. `reverse_weights` is for a full list,
// whose pattern is symmetric, and only gives each edge the weight of its reverse. Both run after check_rows.
namespace vicinal::detail {

/// Calls visit(row, edge) for each edge, with the threads of a task side by side along a row.
template <class Visit>
struct EachEdge {
  Visit visit;
  int rows_per_task;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const Rows& list = visit.list;
    for (std::int64_t row = task * rows_per_task; row < Kokkos::min((task + 1) * rows_per_task, list.rows); ++row) {
      const std::int64_t first = list.safe_offsets[row], end = list.safe_offsets[row + 1];
      for (std::int64_t edge = first + Lanes::thread(); edge < end; edge += Lanes::threads) {
        visit(static_cast<int>(row), static_cast<int>(edge));
      }
    }
  }
};

template <class Exec, class Visit>
void each_edge(const Queue<Exec>& queue, const char* label, const Visit& visit) {
  const int rows_per_task = edge_tuning::transposed_rows(has_warps<Exec>);
  launch_lanes(queue, label, blocks_of(visit.list.rows, rows_per_task), EachEdge<Visit>{visit, rows_per_task});
}

/// A matrix, and the copy of its edges that is sorted stably by column. The offsets of that copy are sort.start.
struct Transposition {
  Rows list;
  BucketSort sort;
  int* row_of;
  Strided neighbors, weights;
};

struct ClearColumns : Transposition {
  VICINAL_INLINE void operator()(std::int64_t item) const {
    const int edges = list.safe_offsets[list.rows] - list.safe_offsets[0];
    if (item == 0) *sort.size = {edges, static_cast<int>(list.columns)};
    if (item < list.columns) sort.clear(item);
    if (item >= edges && item < list.capacity) {
      neighbors.set_integer(item, -1);
      weights.set_real(item, 0);
    }
  }
};

struct CountColumns : Transposition {
  VICINAL_INLINE void operator()(int row, int edge) const {
    const int item = edge - list.safe_offsets[0];
    row_of[item] = row;
    sort.add(item, static_cast<int>(list.neighbors.integer(edge)));
  }
};

struct PlaceEdge : Transposition {
  VICINAL_INLINE void operator()(int item, int position) const {
    neighbors.set_integer(position, row_of[item]);
    weights.set_real(position, list.weights.real(list.safe_offsets[0] + item));
  }
};

template <class Exec>
void transpose(const Queue<Exec>& queue, const Transposition& both) {
  const Rows& list = both.list;
  launch(queue, "vicinal::aggregation::clear_columns", Kokkos::max(list.columns + 1, list.capacity),
         ClearColumns{both});
  each_edge(queue, "vicinal::aggregation::count_columns", CountColumns{both});
  both.sort.finish(queue, {static_cast<int>(list.capacity), static_cast<int>(list.columns)}, PlaceEdge{both});
}

struct ReverseWeight {
  Rows list;
  Strided reverse, weights;

  // If every edge passes, the reverses pair the edges off, and each lies in the row that its partner names.
  VICINAL_INLINE void operator()(int row, int edge) const {
    const std::int64_t other = reverse.integer(edge);
    if (other < list.safe_offsets[0] || other >= list.safe_offsets[list.rows] || reverse.integer(other) != edge ||
        list.neighbors.integer(other) != row) {
      list.reject(Fault::missing_reverse, edge);
    } else {
      weights.set_real(edge, list.weights.real(other));
    }
  }
};

/// Gives each edge the weight of its reverse, which transposes a full list.
template <class Exec>
void reverse_weights(const Queue<Exec>& queue, const Rows& list, const Strided& reverse, const Strided& weights) {
  each_edge(queue, "vicinal::aggregation::reverse_weights", ReverseWeight{list, reverse, weights});
  copy_offsets(queue, list);
}

}  // namespace vicinal::detail
