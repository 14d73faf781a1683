#pragma once

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

#include "../core/check_sizes.hpp"
#include "../core/hardware/edge_tuning.hpp"
#include "../core/separate_outputs.hpp"

// How all operations on edges read a packed list, in CSR or COO form. The host checks its shapes. One thread then
// checks its size, and a thread for each row checks the offsets.
namespace vicinal::detail {

inline constexpr std::int64_t most_edge_points = std::int64_t{1} << 30, most_edges = INT32_MAX;

inline bool has_row_offsets(const PackedEdges& list) {
  return list.offsets.array.given() && list.offsets.array.extent[0] > 0;
}

/// Throws InvalidArgument for whatever the host can see to be wrong.
inline void check_edge_list(const Device& device, const PackedEdges& list) {
  check_required(device, "list.j or list.neighbors", list.j.array, {any_extent}, "(capacity)");
  const std::int64_t capacity = list.j.array.extent[0];
  if (capacity > most_edges) refuse("the list has room for ", capacity, " edges, but the limit is 2^31 - 1; split it");
  if (has_row_offsets(list)) {
    return check_required(device, "list.offsets", list.offsets.array, {any_extent}, "(rows + 1)");
  }
  if (list.i.array.rank < 0) refuse("list.offsets and list.i are both missing; pass either");
  check_required(device, "list.i", list.i.array, {capacity}, "(capacity)");
  check_optional_scalar(device, "list.size", list.size.array);
}

inline NamedArrays named_inputs(const PackedEdges& list) {
  return {{"list.i", list.i.array},           {"list.j", list.j.array},
          {"list.size", list.size.array},     {"list.offsets", list.offsets.array},
          {"list.shifts", list.shifts.array}, {"list.vectors", list.vectors.array}};
}

/// A list with either `offsets` or `i`, as kernels read it.
struct EdgeInput {
  struct State {
    std::uint64_t imbalance;  ///< See SumGradients.
    int unreadable;           ///< The rows cannot be told, so the edges count as none.
    int failed;               ///< That, or any other fault in the list.
  };

  State* state;
  Strided i, j, count, offsets;
  std::int64_t capacity = 0, points = 0;
  std::int64_t offset_rows = 0;
  Status status;

  /// ReverseEdges and EdgeForces read only the rows of points. To them, a row with edges past the last point is a
  /// fault, and wrong offsets or a wrong size are Fault::bad_edge too.
  bool by_points = false;

  /// Checks the plan's capacity, and takes the memory.
  EdgeInput(Arena& memory, const EdgeCapacity& most) : state(memory.take<State>(1)) {
    check_between("capacity.points", most.points, 0, most_edge_points);
    check_between("capacity.edges", most.edges, 0, most_edges);
  }

  /// Checks the caller's list, and refers to it.
  void attach(const Device& device, const PackedEdges& list, std::int64_t its_points, const Status& its_status) {
    check_edge_list(device, list);
    j = list.j.array;
    capacity = list.j.array.extent[0];
    points = its_points;
    status = its_status;
    if (has_row_offsets(list)) {
      offsets = list.offsets.array;
      offset_rows = list.offsets.array.extent[0] - 1;
    } else {
      i = list.i.array;
      count = list.size.array;
    }
  }

  VICINAL_INLINE bool is_point(std::int64_t index) const { return index >= 0 && index < points; }

  /// How many entries of `i` count.
  VICINAL_INLINE std::int64_t listed() const {
    return count.given() ? Kokkos::clamp<std::int64_t>(count.integer(), 0, capacity) : capacity;
  }

  /// Where a point's edges start, in a list that is in order.
  VICINAL_INLINE std::int64_t first_edge(std::int64_t point) const {
    if (state->unreadable != 0) return 0;
    if (offsets.given()) return offsets.integer(Kokkos::min(point, offset_rows));
    return bisect(listed(), [&](std::int64_t edge) { return i.integer(edge) >= 0 && i.integer(edge) < point; });
  }

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    Kokkos::atomic_store(&state->failed, 1);
  }

  /// For a fault that leaves the list unreadable from this edge on.
  VICINAL_INLINE void give_up(Fault fault, std::int64_t offender, std::int64_t edge) const {
    by_points ? reject(Fault::bad_edge, Kokkos::clamp<std::int64_t>(edge, 0, capacity)) : reject(fault, offender);
    Kokkos::atomic_store(&state->unreadable, 1);
  }
};

// Each source file has its own copy of these kernels, since warm_up_this_file only covers those.
namespace {

struct BeginEdges : EdgeInput {
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    *state = {};
    if (count.given() && count.integer() != listed()) give_up(Fault::bad_count, 0, count.integer());
    if (offsets.given() && offsets.integer(0) != 0) give_up(Fault::bad_row_length, 0, 0);
  }
};

struct CheckEdgeOffsets : EdgeInput {
  VICINAL_INLINE void operator()(std::int64_t row) const {
    const std::int64_t begin = offsets.integer(row), end = offsets.integer(row + 1);
    const bool is_unread = by_points && begin < end && row >= points;
    if (begin > end || end > capacity || is_unread) give_up(Fault::bad_row_length, row, begin);
  }
};

/// Enqueues the checks that must precede any reading of the edges.
template <class Exec>
void begin_edges(const Queue<Exec>& queue, const EdgeInput& list) {
  launch(queue, "vicinal::edges::begin", 1, BeginEdges{list});
  launch(queue, "vicinal::edges::check_offsets", list.offset_rows, CheckEdgeOffsets{list});
}

}  // namespace
}  // namespace vicinal::detail
