#pragma once

#include <cstdint>

// The constants that were chosen by measurement in the operations on edges, and in clustering, analysis, graph and
// distributed. None of them depends on the width of a warp.
namespace vicinal::detail::edge_tuning {

/// Items a task, in the kernels that check a filter or pad a list.
inline constexpr int item_block = 256;

/// Edges a task, in the kernels that only check a list's indices.
inline constexpr int check_block = 2048;

/// Rows a task, when the gradients of edges are summed.
inline constexpr int row_block = 32;

/// Hash tables a task, when edges are matched with their reverses. On a GPU, the tables that all running tasks look
/// into should fit the L2 cache together.
template <bool Warp>
inline constexpr int tables_a_task = Warp ? 1 : 8;

/// Edges for each line of those tables, which has 32 slots.
inline constexpr int line_edges = 16;

/// The longest of those tables that a warp fills in fast memory, where atomics are cheap.
inline constexpr int staged_buckets = 384;

/// How many of those tasks should fit on a multiprocessor, and how many edges apart they prefetch the list.
inline constexpr int matching_warps = 32, edges_a_prefetch = 8;

/// The look-ups that try their first bucket before any goes on, and how many of them a thread has in flight.
inline constexpr int lookup_batch = 256;
template <bool Shifted>
inline constexpr int lookups_in_flight = Shifted ? 2 : 4;

/// How many edges a thread of a warp loads together, if it reads so many bytes for each axis of an edge.
constexpr int edges_in_flight(int bytes) { return bytes > 8 ? 4 : 8; }

/// Rows a task, when a matrix is transposed.
constexpr int transposed_rows(bool warp) { return warp ? 4 : 256; }

/// Consecutive edges a thread, in a matching or the check before a walk. Those of one row share their atomics.
inline constexpr int edge_chunk = 16;

/// Points a task, for the bounds of a voxel grid. They stay in the cache from one axis to the next.
inline constexpr int voxel_block = 1024;

/// The counts that all copies of a histogram may have together. That is 32 MiB, and on a GPU it fits the L2 cache.
constexpr std::int64_t histogram_room(bool cpu) { return cpu ? 1 << 22 : 1 << 19; }

/// Points a thread, when loads are weighed. Consecutive points mostly add to one result, and so share an atomic.
inline constexpr int load_span = 32;

/// The fewest points a task, when ghosts are chosen.
inline constexpr int ghost_block = 128;

}  // namespace vicinal::detail::edge_tuning
