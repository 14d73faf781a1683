#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <vicinal/core/hardware/macros.hpp>

// The constants of scatter that were chosen by measurement. Those that cut or share out a group affect the rounding of
// its sum, so none may depend on the thread count or on a plan's capacity.
namespace vicinal::detail::scatter {

/// What a group costs beside its entries, in entries.
inline constexpr int group_cost = 2;

/// The cost between two entries of a plan's directory, and so the least that a task takes, as a power of two.
constexpr int least_chunk_bits(bool warp) { return warp ? 5 : 8; }

/// The cost that a task should take if each entry takes so many threads of a warp, or so many slots on a CPU.
constexpr std::int64_t task_cost(bool warp, int columns) {
  return warp ? 2048 / columns : std::min(16384, 65536 / columns);
}

/// Tasks are made smaller until there are this many.
constexpr std::int64_t enough_tasks(bool warp) { return warp ? 4096 : 64; }

/// The room for the partial results of long groups. With too many features for it, tasks grow.
constexpr std::int64_t partial_bytes(std::int64_t cost) { return std::min<std::int64_t>(4096 + 64 * cost, 40 << 20); }

/// The same for the counters that tell which task is the last of a long group.
constexpr std::int64_t arrival_counters(std::int64_t cost) { return std::min<std::int64_t>(1024 + cost / 8, 1 << 18); }

/// The same two for a SegmentReduction, which has no capacity.
inline constexpr std::int64_t segment_partial_bytes = 4 << 20, segment_counters = 1 << 15;

/// How many tasks' cost a block of segments may have before others help with it.
inline constexpr int oversized_block_tasks = 4;

/// The values in a vector of a CPU.
inline constexpr int simd_lanes = 8;

/// The loads that each thread of a GPU keeps in flight.
VICINAL_INLINE constexpr int loads_in_flight(int values_per_load) { return values_per_load == 1 ? 8 : 4; }

/// The same for the rows of segments, and how many such warps fit on a multiprocessor.
inline constexpr int row_loads_in_flight = 8, row_resident = 20;

/// The members that a thread of a GPU should take of an average piece, as a power of two. With more there is less to
/// merge, but a team's stores then fill less of a sector.
constexpr int lane_share_bits(bool spreads) { return spreads ? 3 : 4; }

/// How many walks should fit on a multiprocessor, by the bytes of state that each thread holds.
constexpr int reduce_resident(std::size_t state_bytes, bool spreads, bool has_winner) {
  return state_bytes > 64 ? 16 : state_bytes <= 16 ? 32 : spreads ? 20 : has_winner ? 24 : 32;
}

/// Rows of fewer bytes are written in the order of the entries.
inline constexpr int short_row_bytes = 32;

/// The part of a permuted source that a GPU's cache holds.
inline constexpr std::int64_t slab_bytes = 22 << 20;

/// More would be a little faster, but would cost an index that turns out to be in order more at each slab.
inline constexpr std::int64_t slab_tasks = 4096;

/// Each slab visits all groups, and needs enough of them to fill the GPU.
constexpr bool slabs_pay(std::int64_t slabs, std::int64_t groups, std::int64_t members_per_group) {
  return slabs >= 3 && slabs <= 256 && groups >= 4096 && members_per_group >= 3 * slabs;
}

/// With a longer group, its team would hold up each slab.
constexpr std::uint32_t slab_group_limit(int lane_bits) { return 512U << lane_bits; }

/// The steps of each thread of a GPU, in a kernel that goes over entries without regard to groups.
inline constexpr int most_run_steps = 32;

/// The elements that a CPU takes at a time there.
inline constexpr int thread_tile = 8192;

/// Whether to sort an index that is used once, rather than to accumulate in the order of the entries. A sort has a
/// fixed cost and one for each entry, which are given here in what an element of the source costs without it.
constexpr bool sorting_pays(bool on_cpu, std::int64_t entries, std::int64_t elements, std::int64_t results) {
  return elements + 2 * results > (on_cpu ? (1 << 12) + 16 * entries : (1 << 23) + 12 * entries);
}

/// The blocks that a CPU streams a scattered source in. Each has a state for every group, so more are seldom worth it.
constexpr std::int64_t stream_blocks(std::int64_t entries, std::int64_t groups) {
  return std::clamp<std::int64_t>(entries / std::max<std::int64_t>(16 * groups, 1 << 15), 1, 32);
}

/// How far ahead a CPU asks for scattered values, for rows, and for an array in order.
inline constexpr int values_ahead = 48, scattered_rows_ahead = 12, stream_bytes_ahead = 2048;

/// Scattered rows are asked for in bursts, so that their misses of the page tables overlap.
inline constexpr int row_burst = 8;

}  // namespace vicinal::detail::scatter
