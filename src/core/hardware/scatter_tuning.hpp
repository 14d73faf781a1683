#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <vicinal/core/hardware/macros.hpp>
#include <vicinal/core/hardware/tuning.hpp>

// The constants of scatter that were chosen by measurement. Work is measured as cost, in which an entry counts 1 (see
// scatter/chunks.hpp), and `warp` says whether a task runs on a warp. Constants that decide how a group is split affect
// the rounding of its sum, so none may depend on the thread count or on a plan's capacity.
namespace vicinal::detail::scatter {

/// The least b for which 2^b is at least `count`, which is positive.
constexpr int bits_to_cover(std::int64_t count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

/// The fixed cost of a group, in addition to that of its entries.
inline constexpr int group_cost = 2;

/// Log2 of the cost of the smallest chunk. A plan's directory has one element for each such chunk.
constexpr int least_chunk_bits(bool warp) { return warp ? 5 : 8; }

/// The target cost of a task. `columns` is Tiling::columns, which says how much work an entry is.
constexpr std::int64_t task_cost(bool warp, int columns) {
  return warp ? 2048 / columns : std::min(16384, 65536 / columns);
}

/// Tasks are made smaller until there are this many.
constexpr std::int64_t enough_tasks(bool warp) { return warp ? 4096 : 64; }

/// The memory for the partial states of long groups. If a call has too many features for it, pieces are made larger.
constexpr std::int64_t partial_bytes(std::int64_t cost) { return std::min<std::int64_t>(4096 + 64 * cost, 40 << 20); }

/// The most partial_bytes and the longest directory of a SegmentReduction, which has no capacity to derive them from.
inline constexpr std::int64_t segment_partial_bytes = 7 << 19, segment_directory_size = 1 << 16;

/// The features in a tile of a CpuRowReducer.
inline constexpr int row_slots = 256;

/// The lanes of the loops that a CPU's compiler vectorises.
inline constexpr int simd_lanes = 8;

/// The loads that each thread of a GPU keeps in flight.
VICINAL_INLINE constexpr int loads_in_flight(int values_per_load) { return values_per_load == 1 ? 8 : 4; }

/// How many warps of a kernel with little state should fit on a multiprocessor.
inline constexpr int light_resident = 1024 / warp_threads;

/// Log2 of the members that a GPU's lane should take of an average piece. More members a lane leave fewer states to
/// merge, but a subwarp is then narrower, and its stores fill less of a 32-byte memory sector.
constexpr int lane_share_bits(bool spreads) { return spreads ? 3 : 4; }

/// How many warps of a reduction should fit on a multiprocessor, given the bytes of state that each thread holds.
constexpr int reduce_resident(std::size_t state_bytes, bool spreads, bool has_winner) {
  return (state_bytes > 64 ? 512 : state_bytes <= 16 ? 1024 : spreads ? 640 : has_winner ? 768 : 1024) / warp_threads;
}

/// With a permuted index, rows of fewer bytes than this are candidates for the kernels that follow the order of the
/// source rather than that of the groups. See PermutedPlan.
inline constexpr int short_row_bytes = 32;

/// The size of a slab, which is the part of a permuted source that a GPU's cache holds. See ReduceSlab.
inline constexpr std::int64_t slab_bytes = 22 << 20;

/// The most tasks of a ReduceSlab. More would be a little faster, but they are launched for each slab even if the index
/// turns out to be in order and they have nothing to do.
inline constexpr std::int64_t slab_tasks = 4096;

/// Each slab visits all groups, and needs enough of them to fill the GPU.
constexpr bool slabs_pay(std::int64_t slabs, std::int64_t groups, std::int64_t members_per_group) {
  return slabs >= 3 && slabs <= 256 && groups >= 4096 && members_per_group >= 3 * slabs;
}

/// Log2 of the lanes that share a group in a slab, from the members that an average group has there.
constexpr int slab_lane_bits(std::int64_t members) { return std::clamp(bits_to_cover(members) - 2, 2, warp_bits); }

/// The longest group with which slabs are used. The subwarp of a longer one would hold up each slab's launch.
constexpr std::uint32_t slab_group_limit(int lane_bits) { return 512U << lane_bits; }

/// The elements of a StridedRun on a GPU, given the steps of all warps together. A small launch then fits the GPU at
/// once, and a multiple of 4 wastes no part of an unrolled loop.
constexpr int run_steps(std::int64_t all_steps) {
  const auto steps = static_cast<int>(std::min<std::int64_t>(all_steps / enough_tasks(true) + 1, 32));
  return steps <= 2 ? steps : (steps + 3) / 4 * 4;
}

/// The elements in a tile of an IterationSpace on a CPU.
inline constexpr int thread_tile = 8192;

/// Whether to group an index that is used once, rather than to accumulate in the order of the entries. A grouping has a
/// fixed cost, and a cost for each of its `items`, which are the entries and the groups. Both are given in units of the
/// time to accumulate one of the `elements` of the source and the output.
constexpr bool sorting_pays(bool on_cpu, std::int64_t items, std::int64_t elements) {
  return elements > (on_cpu ? (1 << 16) + 15 * items : (1 << 23) + 12 * items);
}

/// The blocks of a StreamEntries. Each holds a state for every group, so a block needs many entries a group to pay.
constexpr std::int64_t stream_blocks(std::int64_t entries, std::int64_t groups) {
  return std::clamp<std::int64_t>(entries / std::max<std::int64_t>(16 * groups, 1 << 15), 1, 32);
}

/// The entries of a StreamEntries, and the members of a one-feature reducer, that a CPU stages at a time.
inline constexpr int stream_batch = 128, members_per_block = 1024;

/// The binary searches for groups' starts that one CPU thread makes in a row.
inline constexpr int cpu_searches_per_item = 256;

/// The loads in flight for each thread of a slab or an atomic reduction, and of a gather by where it finds its groups.
inline constexpr int scattered_loads = 4;
inline constexpr struct {
  int in_plan = 8, in_index = 4, in_offsets = 1;
} gather_loads;

/// From this many elements on, an axis is long enough to be the one that threads or tasks share.
inline constexpr int long_run = 32;

/// A CPU's prefetch distances: for scattered values, for scattered rows, and in bytes for an array that is read in
/// order.
inline constexpr int values_ahead = 48, scattered_rows_ahead = 12, stream_bytes_ahead = 2048;

/// Scattered rows are prefetched this many at a time, so that their TLB misses overlap.
inline constexpr int row_burst = 8;

}  // namespace vicinal::detail::scatter
