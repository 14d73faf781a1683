#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// The constants of the searches and the primitives that were chosen by measurement. None of them changes which pairs
// are found. Those of the other operations are in src/core/hardware.
namespace vicinal::detail {

/// The threads of a warp, and the most warps that a team may have.
#ifdef VICINAL_EMULATED_WARP
inline constexpr int warp_threads = VICINAL_EMULATED_WARP;
#else
inline constexpr int warp_threads = 32;
#endif
inline constexpr int warp_bits = std::countr_zero(unsigned{warp_threads}), most_team_warps = 16;

/// A bit for each thread of a warp.
using WarpBits = std::conditional_t<warp_threads <= 32, std::uint32_t, std::uint64_t>;

/// The bytes of a CPU's cache line, and the most lanes of its packs.
inline constexpr int cache_line = 64, widest_cpu_pack = 16;

/// Sizes inside a kernel, by the lanes that run it.
template <class Lanes>
struct Tuning {
  static constexpr bool warp = Lanes::threads > 1;

  /// Candidates a tile. A liquid with 75 neighbours a point leaves about 350. On a GPU, each thread holds its share of
  /// them in registers.
  static constexpr int tile = warp ? ((480 / warp_threads - 1) | 1) * warp_threads : 1024;
  /// The most rows that share a tile.
  static constexpr int group = warp ? 32 : 64;
  /// Packs whose loads are in flight together while a tile is filled.
  static constexpr int loads_in_flight = warp ? 4 : 1;
  /// Pairs of a stored row that are staged together on their way to the output.
  static constexpr int stage = warp ? 96 : 128;
  /// Entries of a stored row whose gathers are in flight together.
  static constexpr int step = warp ? warp_threads / 2 : 128;
  /// The same for each thread that reads a row of a Verlet list.
  static constexpr int entries_in_flight = warp ? 2 : 1;
};

/// How many lanes tasks should fit on one multiprocessor, as far as registers go. There is no use in
/// more than its shared memory holds.
constexpr int resident_warps(std::size_t scratch_bytes) { return scratch_bytes > 17000 ? 12 : 16; }

/// The same for the warps of convoys, and how many of them make one. The longer a kernel's code is, the more registers
/// it needs, and the more it gains from sharing its misses.
struct ConvoySize {
  int resident, members;
};
constexpr ConvoySize convoy_size(int scratch_bytes, bool is_long) {
  if (scratch_bytes > 19000) return {9, 9};
  if (scratch_bytes > 16100 || is_long) return {12, 12};
  return scratch_bytes > 14300 ? ConvoySize{14, 7} : ConvoySize{16, 4};
}

/// The same for a walk over stored rows, which hides the latency of its gathers behind other warps.
inline constexpr struct {
  int count = 24, lean_write = 20, write = 16, callback = 20;
} walk_warps;

/// Stored rows a task.
constexpr int walk_span(bool warp, std::int64_t rows) { return !warp ? 128 : rows <= 100000 ? 4 : 16; }

/// The warps that share a tile of a Verlet list, and how many such teams should fit on a multiprocessor. A tile takes
/// too much fast memory for each warp to have its own.
struct TeamSize {
  int members, resident;
  int entry_words = 0;  ///< Room for the entries too. Loads from global memory would queue behind a team's many stores.
};
inline constexpr struct {
  TeamSize count = {2, 16}, write = {4, 5, 512}, in_double = {3, 10}, in_float = {2, 16};
} tile_teams;

/// The bytes of a GPU's cache line, and how far ahead in a Verlet list's pool a team asks for them, for each team on
/// its multiprocessor.
inline constexpr int warp_cache_line = 128, tile_bytes_ahead = 400 << 10;

/// How many rows ahead a walk asks for entries.
inline constexpr int rows_ahead = 4;

/// The same for the items that a CPU puts in their sorted places.
inline constexpr int items_ahead = 16;

/// How a traversal is cut into tasks: each takes the groups that begin among `span` consecutive sorted points.
struct TaskSize {
  int span;    ///< A power of two.
  int group;   ///< The most rows of a group. A power of two.
  bool paced;  ///< Whether convoys keep pace.
};

/// A small problem cannot fill a GPU. There the time is that of the longest task, so it is cut into about so many
/// groups.
inline constexpr int least_warp_groups = 1250;

/// Spans of warps are short, since in sparse bins a span holds many groups, and even a group of one row costs a whole
/// tile. Keeping pace is free while each warp has one group, and pays once it has many. In between, waiting costs more.
constexpr TaskSize task_size(bool warp, std::int64_t points) {
  if (!warp) return {points < 16384 ? 64 : 256, 64, false};
  int group = 2;
  while (group < 32 && points > std::int64_t{group} * least_warp_groups) group *= 2;
  return {std::min(group / 2, 4), group, points <= 65536 || points > 200000};
}

/// The inputs whose groups are too small for their rows to share many neighbours.
constexpr std::int64_t most_points_in_small_groups(bool warp) { return warp ? 16 * least_warp_groups : 1024; }

/// Rows of a Verlet list a task. Warps should get about one group each.
constexpr int tile_walk_span(bool warp, std::int64_t rows) {
  return warp ? std::max(task_size(true, rows).group / 2, 1) : rows < 16384 ? 64 : 256;
}

/// A grid of so many threads fills any GPU. A larger one takes longer to find its gate shut.
inline constexpr std::int64_t most_gated_threads = 1 << 18;

/// The most spans that warps get for up to so many points.
constexpr std::int64_t most_warp_spans(std::int64_t points) {
  return std::max(std::min(points, std::int64_t{2} * least_warp_groups), points / 4 + 1);
}

/// One team of warps bins up to so many points, in up to so many systems, sooner than separate kernels would.
inline constexpr int most_points_of_team = 1536, most_systems_of_team = 64;

/// Systems a task, for making their grids. Each is mostly the work of one thread.
constexpr int grid_span(bool warp, int systems) { return warp ? std::min(systems / 1024 + 1, +warp_threads) : 1; }

/// Enough tasks of equal cost to fill the hardware.
constexpr int most_even_tasks(bool warp) { return warp ? 2048 : 64; }

/// How many points a bin should hold. Fewer would spend the time on walking stencils, and more on testing candidates.
/// Bins are as wide as the cutoff if that gives between `least` and `most`. Large points are too few for any of that,
/// and their bins are so many times as wide as their reach.
struct BinOccupancy {
  double least, best, most;
  double large_width;
};
constexpr BinOccupancy bin_occupancy(bool warp) {
  return warp ? BinOccupancy{12, 20, 32, 1} : BinOccupancy{32, 36, 64, 2};
}

/// The most rows of large points that get a task each. One such row can take as long as all the others together.
constexpr int most_lone_rows(bool warp) { return warp ? 2048 : 0; }

/// A CPU streams a list that no cache would keep, in those pieces that fill a few cache lines.
inline constexpr std::int64_t least_streamed_list_bytes = 32 << 20, least_streamed_piece_bytes = 192;

/// The items that a warp of the radix sort orders in fast memory at a time, and the warps of its counting pass that
/// should fit on a multiprocessor.
inline constexpr int radix_tile = 2048, radix_count_resident = 32;

/// Rows a task, for a copy of rows with so many units each.
constexpr int copy_block(std::int64_t units) { return units > 16 ? 32 : 128; }

/// Points a block, for bounding boxes.
inline constexpr int box_block = 256;

}  // namespace vicinal::detail
