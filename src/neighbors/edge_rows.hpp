#pragma once

#include <algorithm>

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/status.hpp>

// The kernels that check a packed list, in CSR or COO form, and find where each point's edges start. For COO, tasks
// check blocks of edges for their order, and a thread for each point then bisects for its start.
namespace vicinal::detail {

/// The arrays of a packed list that say where its rows are, after the host has checked them.
struct EdgeInput {
  Strided i, j, size, offsets;
  std::int64_t capacity = 0;
  std::int64_t rows = 0;  ///< Of the offsets.
};

/// The rows of a packed list, one for each point. They are all empty if the list is out of order, so they can be
/// trusted.
struct EdgeRows {
  /// Rows a task.
  static constexpr int block = 32;

  struct State {
    std::uint64_t imbalance;  ///< See SumGradients.
    int broken;
  };

  State* state;
  std::int64_t* start;
  std::int64_t points;

  EdgeRows(Arena& memory, std::int64_t most_points)
      : state(memory.take<State>(1)), start(memory.take<std::int64_t>(most_points + 1)), points(most_points) {}

  /// How many entries the rows cover.
  VICINAL_INLINE std::int64_t stored() const { return start[points]; }

  VICINAL_INLINE bool is_point(std::int64_t j) const { return j >= 0 && j < points; }

  /// Calls f(point) for the rows of a task, each on all threads of one Part.
  template <class Part, class F>
  VICINAL_INLINE void each_row(std::int64_t task, const F& f) const {
    const std::int64_t first = task * block;
    each_on_part<Part>(static_cast<int>(Kokkos::min<std::int64_t>(+block, points - first)),
                       [&](int k) { f(first + k); });
  }
};

struct EdgeRowKernel {
  EdgeRows rows;
  EdgeInput list;
  Status status;

  VICINAL_INLINE void reject(std::int64_t edge) const {
    status.record_offender(Fault::bad_edge, Kokkos::clamp<std::int64_t>(edge, 0, list.capacity));
    Kokkos::atomic_store(&rows.state->broken, 1);
  }

  /// How many entries of `i` count.
  VICINAL_INLINE std::int64_t size() const {
    return list.size.given() ? Kokkos::clamp<std::int64_t>(list.size.integer(), 0, list.capacity) : list.capacity;
  }
};

struct BeginEdgeRows : EdgeRowKernel {
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    *rows.state = {};
    if (list.offsets.given() && list.offsets.integer(0) != 0) reject(0);
    if (list.size.given() && list.size.integer() != size()) reject(list.size.integer());
  }
};

struct CheckEdgeOffsets : EdgeRowKernel {
  VICINAL_INLINE void operator()(std::int64_t row) const {
    const std::int64_t begin = list.offsets.integer(row), end = list.offsets.integer(row + 1);
    if (begin > end || end > list.capacity || (begin < end && row >= rows.points)) reject(begin);
  }
};

struct CheckEdgeOrder : EdgeRowKernel {
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int block = 2048;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const std::int64_t first = task * block;
    const int n = static_cast<int>(Kokkos::clamp<std::int64_t>(size() - first, 0, +block));
    const auto check = [&]<class Index>(Index /*type*/) {
      const auto i_at = [&](std::int64_t edge) { return *list.i.at<Index>(Kokkos::max<std::int64_t>(edge, 0)); };
      each_fetched<Lanes>(
          n, [&](int k) { return Kokkos::pair<Index, Index>(i_at(first + k - 1), i_at(first + k)); },
          [&](int k, const Kokkos::pair<Index, Index>& i) {
            const bool valid = i.second == -1 ? list.j.integer(first + k) == -1
                                              : rows.is_point(i.second) && i.first != -1 && i.first <= i.second;
            if (!valid) reject(first + k);
          });
    };
    list.i.wide() ? check(std::int64_t{}) : check(std::int32_t{});
  }
};

struct FindEdgeRows : EdgeRowKernel {
  VICINAL_INLINE void operator()(std::int64_t point) const {
    const auto before = [&](std::int64_t edge) {
      const std::int64_t i = list.i.integer(edge);
      return i >= 0 && i < point;
    };
    if (rows.state->broken != 0) {
      rows.start[point] = 0;
    } else {
      rows.start[point] =
          list.offsets.given() ? list.offsets.integer(Kokkos::min(point, list.rows)) : bisect(size(), before);
    }
  }
};

template <class Exec>
void find_edge_rows(const Queue<Exec>& queue, const EdgeRows& rows, const EdgeInput& list, const Status& status) {
  const EdgeRowKernel kernel{rows, list, status};
  launch(queue, "vicinal::edge_rows::begin", 1, BeginEdgeRows{kernel});
  if (list.offsets.given()) {
    launch(queue, "vicinal::edge_rows::check_offsets", list.rows, CheckEdgeOffsets{kernel});
  } else {
    launch_lanes(queue, "vicinal::edge_rows::check_order", blocks_of(list.capacity, CheckEdgeOrder::block),
                 CheckEdgeOrder{kernel});
  }
  launch(queue, "vicinal::edge_rows::find", rows.points + 1, FindEdgeRows{kernel});
}

}  // namespace vicinal::detail
