#pragma once

#include <cstdint>

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

// How the matching and the random walks read and check a list of edges, in CSR or COO form. This file has no kernels,
// since on CUDA each source file must launch its own.
namespace vicinal::detail {

/// A Count, as a seed.
struct SeedInput {
  Strided array;
  std::int64_t on_host;

  VICINAL_INLINE std::uint64_t read() const {
    return static_cast<std::uint64_t>(array.given() ? array.integer() : on_host);
  }
};

inline SeedInput check_graph_seed(const Device& device, const Count& seed) {
  check_optional_scalar(device, "options.seed", seed.array);
  return {seed.array, seed.on_host.value_or(0)};
}

struct GraphState {
  int unreadable;  ///< The size or the offsets are wrong, so the edges count as none.
  int failed;      ///< That, or any other fault in the list.
};

/// A list with either `offsets` or `i`, after the host has checked it.
struct GraphInput {
  /// Edges that a thread takes together.
  static constexpr int chunk = 16;

  Strided i, j, size, offsets;
  std::int64_t capacity = 0;
  std::int64_t rows = 0;  ///< Of the offsets.
  std::int64_t points = 0;
  GraphState* state = nullptr;
  Status status;

  std::int64_t chunks() const { return blocks_of(capacity, chunk); }

  VICINAL_INLINE bool is_point(std::int64_t index) const { return index >= 0 && index < points; }

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    Kokkos::atomic_store(&state->failed, 1);
  }

  /// On one thread, before anything else.
  VICINAL_INLINE void begin() const {
    *state = {};
    if (size.given() && (size.integer() < 0 || size.integer() > capacity)) give_up(Fault::bad_count, 0);
    if (offsets.given() && offsets.integer(0) != 0) give_up(Fault::bad_row_length, 0);
  }

  /// For each of the rows, before the edges are read.
  VICINAL_INLINE void check_row(std::int64_t row) const {
    const std::int64_t end = offsets.integer(row + 1);
    if (offsets.integer(row) > end || end > capacity) give_up(Fault::bad_row_length, row);
  }

  VICINAL_INLINE std::int64_t stored() const {
    if (state->unreadable != 0) return 0;
    return offsets.given() ? offsets.integer(rows) : size.given() ? size.integer() : capacity;
  }

  /// Whether an edge joins two points. If not, it is padding or a fault.
  VICINAL_INLINE bool check_edge(std::int64_t edge, std::int64_t from, std::int64_t to) const {
    if (is_point(from) && is_point(to)) return true;
    if (from != -1 && to != -1) reject(Fault::bad_edge, edge);
    return false;
  }

  /// Calls f(i, first, end) for each run of edges in a chunk that have the same i.
  template <class F>
  VICINAL_INLINE void each_run(std::int64_t item, const F& f) const {
    const std::int64_t last = Kokkos::min((item + 1) * chunk, stored());
    std::int64_t from = -1;
    for (std::int64_t first = item * chunk, end = 0; first < last; first = end) {
      if (offsets.given()) {
        const auto before = [&](std::int64_t row) { return offsets.integer(row + 1) <= first; };
        from = before(from + 1) ? bisect(rows, before) : from + 1;
        end = Kokkos::min(offsets.integer(from + 1), last);
      } else {
        from = i.integer(first);
        end = first + 1;
        while (end < last && i.integer(end) == from) ++end;
      }
      f(from, first, end);
    }
  }

 private:
  VICINAL_INLINE void give_up(Fault fault, std::int64_t offender) const {
    reject(fault, offender);
    Kokkos::atomic_store(&state->unreadable, 1);
  }
};

inline void check_graph_capacity(const EdgeCapacity& capacity) {
  const auto check = [](const char* name, std::int64_t value, std::int64_t most) {
    if (value < 0 || value > most) refuse("capacity.", name, " is ", value, ", but must lie between 0 and ", most);
  };
  check("points", capacity.points, std::int64_t{1} << 30);
  check("edges", capacity.edges, INT32_MAX);
}

inline bool has_row_offsets(const PackedEdges& list) {
  return list.offsets.array.given() && list.offsets.array.extent[0] > 0;
}

/// Throws InvalidArgument for whatever the host can see to be wrong. The result has no state and no status yet.
inline GraphInput check_graph_input(const Device& device, const PackedEdges& list, std::int64_t points,
                                    const EdgeCapacity& capacity) {
  if (points > capacity.points) {
    refuse("the graph has ", points,
           " points, but the plan was made with capacity.points = ", std::int64_t{capacity.points},
           "; make a larger plan");
  }
  check_required(device, "list.j or list.neighbors", list.j.array, {any_extent}, "(capacity)");
  GraphInput graph;
  graph.j = list.j.array;
  graph.capacity = list.j.array.extent[0];
  graph.points = points;
  if (graph.capacity > INT32_MAX) {
    refuse("the list has room for ", graph.capacity, " edges, but the limit is 2^31 - 1; split it");
  }
  if (has_row_offsets(list)) {
    check_required(device, "list.offsets", list.offsets.array, {any_extent}, "(rows + 1)");
    graph.offsets = list.offsets.array;
    graph.rows = list.offsets.array.extent[0] - 1;
  } else {
    if (list.i.array.rank < 0) refuse("list.offsets and list.i are both missing; pass either");
    check_required(device, "list.i", list.i.array, {graph.capacity}, "(capacity)");
    check_optional_scalar(device, "list.size", list.size.array);
    graph.i = list.i.array;
    graph.size = list.size.array;
  }
  return graph;
}

}  // namespace vicinal::detail
