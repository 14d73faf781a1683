#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/neighbors/detail/tile_rows.hpp>

// The one walk over a Verlet list. A team takes a group of rows, stages each of its tiles in turn, and shares out the
// rows: one to each Part of its warps, or on a CPU one after another.
//
// A Consumer has
//   Real                                     the type of the staged coordinates
//   Part<Lanes>                              the lanes that take one row
//   team                                     the TeamSize for warps
//   Scratch<Lanes>                           its own fast memory, for the whole team
//   begin(scratch, row, i), finish(...)      on one thread, around all tiles of a row
//   stage_row, stage_slot                    if it `stages_more`: see TileStager, with the scratch first
//   take(scratch, place, row, entries)       on all lanes, for the TileRow of each Part
//   finish_group<Lanes>(scratch, rows, totals)  if it has `totals`: on one member, with those of the first tile
//   skip<Lanes>(i)                           on all lanes, for a row of the output that is not live
namespace vicinal::detail {

/// Where a walk stands when a consumer takes a row.
struct WalkPlace {
  const StoredTile& tile;
  int member;
  bool has_shifts;  ///< Whether any pair of the tile may have one.
  bool live;        ///< False for a Part past the last row.
};

template <class Consumer>
struct TileWalk {
  using Real = typename Consumer::Real;
  using Shown = bool;
  static constexpr int most_members = Consumer::team.members, resident_teams = Consumer::team.resident;
  static constexpr bool shares_scratch = true, gains_from_wide_lanes = true;

  template <class Lanes>
  struct Scratch {
    StagedTile<Lanes, Real> tile;
    typename Consumer::template Scratch<Lanes> consumer;
    static constexpr int entry_room = Lanes::threads > 1 ? Consumer::team.entry_words : 0;
    std::uint32_t entry_words[entry_room > 0 ? entry_room + TilePool::padding / 4 : 1];
  };

  VerletStorage list;
  Consumer consumer;
  std::int64_t output_rows;  ///< Negative if the consumer has room for any row, and need not hear of those not live.
  int tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Team<Lanes, Shown>& team, Scratch<Lanes>& scratch) const {
    const int all_groups = *list.group_count;
    const int rows = list.live_rows(output_rows, task == 0 && team.member == 0 && Lanes::thread() == 0);
    if (rows < output_rows) {
      VICINAL_ROLLED
      for (std::int64_t i = rows + task * team.members + team.member; i < output_rows; i += tasks * team.members) {
        consumer.template skip<Lanes>(i);
      }
    }

    // Only the device knows how many groups there are. A CPU takes a run of them, which share their points in its
    // cache.
    const std::int64_t groups = rows > 0 ? all_groups : 0;
    constexpr bool in_runs = Lanes::threads == 1;
    const int end = static_cast<int>(in_runs ? groups * (task + 1) / tasks : groups);
    VICINAL_ROLLED
    for (int group = static_cast<int>(in_runs ? groups * task / tasks : task); group < end;) {
      visit_group(list.pool.groups[group], team, scratch);
      group += in_runs ? 1 : tasks;
      if (group < end) team.sync();
    }
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void visit_group(std::uint32_t first_address, Team<Lanes, Shown>& team,
                                  Scratch<Lanes>& scratch) const {
    using Part = typename Consumer::template Part<Lanes>;
    constexpr int members = Lanes::threads == 1 ? 1 : most_members;
    int rows = 0;
    std::uint32_t address = first_address;
    do {
      const StoredTile tile = list.pool[address];
      if (Lanes::threads > 1 && team.member == 0) look_ahead<Lanes>(tile, address);
      const TileStager<Lanes, Real, most_members> stager(list, tile, team.member);
      const std::uint8_t* const entries = fetch_entries(tile, team.member * Lanes::threads + Lanes::thread(), scratch);
      int shifts = 0;
      stager.stage_slots(scratch.tile, [&](int slot, const ListedPoint& point, const Shift& shift) VICINAL_HOT {
        shifts |= shift[0] | shift[1] | shift[2];
        if constexpr (Consumer::stages_more) consumer.stage_slot(scratch.consumer, slot, point, shift);
      });
      stager.stage_rows(scratch.tile, [&](int row, const ListedPoint& point, const Shift& shift) VICINAL_HOT {
        shifts |= shift[0] | shift[1] | shift[2];
        if (rows == 0) consumer.begin(scratch.consumer, row, point.index);
        if constexpr (Consumer::stages_more) consumer.stage_row(scratch.consumer, row, point, shift);
      });
      if constexpr (Consumer::team.entry_words > 0) finish_copies<Lanes>();
      rows = tile.rows;
      bool has_shifts = true;
      if constexpr (Consumer::stages_more && Lanes::threads > 1) {
        has_shifts = Lanes::any_thread(team.exchange(Lanes::any_thread(shifts != 0), false));
      } else {
        has_shifts = members > 1 || shifts != 0;
        team.sync();
      }

      VICINAL_ROLLED
      for (int first = team.member * Part::parts; first < rows; first += members * Part::parts) {
        const bool live = first + Part::part() < rows;
        const int row = live ? first + Part::part() : first;
        if constexpr (Lanes::threads == 1) {  // Each row asks for a share of the next tile.
          for (int line = 0; line < 3; ++line)
            prefetch(tile.home, tile.bytes() + std::int64_t{3 * row + line} * cache_line);
        }
        consumer.take(scratch.consumer, WalkPlace{tile, team.member, has_shifts, live}, row,
                      TileRow<Lanes, Real>(list, tile, scratch.tile, entries, row, live));
      }
      team.sync();
      address = tile.next;
    } while (address != TileHeader::no_next);

    each_step<members * Lanes::threads, Tuning<Lanes>::group>(
        team.member * Lanes::threads + Lanes::thread(), rows,
        [&](int row) VICINAL_HOT { consumer.finish(scratch.consumer, row, scratch.tile.rows[row].index); });
    if constexpr (requires { consumer.totals; }) {
      if (team.member + 1 < members) return;
      consumer.template finish_group<Lanes>(scratch.consumer, rows, list.pool[first_address].totals());
    }
  }

  /// Starts to bring a tile's entries near a team of warps, and returns where to read them.
  template <class Lanes>
  VICINAL_INLINE static const std::uint8_t* fetch_entries(const StoredTile& tile, int thread, Scratch<Lanes>& scratch) {
    constexpr int room = Scratch<Lanes>::entry_room, threads = most_members * Lanes::threads, sector_words = 8;
    const std::uint32_t* const words = tile.tags() + tile.slots;
    if (room > 0 && tile.entry_words <= room) {
      each_step<threads, INT32_MAX>(thread, tile.entry_words,
                                    [&](int k) { start_copy(scratch.entry_words + k, words + k); });
      return reinterpret_cast<const std::uint8_t*>(scratch.entry_words);
    }
    if (thread * sector_words < tile.entry_words) prefetch_near(words + std::int64_t{thread} * sector_words);
    return tile.entries();
  }

  /// A team of warps waits for its header, its tags, its points and its entries in turn. Tiles lie in about the order
  /// in which they are walked, so it brings those of a later team into the cache.
  template <class Lanes>
  VICINAL_INLINE void look_ahead(const StoredTile& tile, std::uint32_t address) const {
    constexpr int ahead = resident_teams * tile_bytes_ahead;
    // Asking for memory that does not exist takes a GPU very long.
    if (address + (std::int64_t{ahead + Lanes::threads * warp_cache_line} >> list.pool.unit_bits) >= list.pool.units)
      return;
    prefetch(tile.home, ahead + Lanes::thread() * warp_cache_line);
  }
};

/// Enqueues the walk. See TileWalk::output_rows.
template <class Exec, class Consumer>
void walk_tiles(const Exec& exec, const char* label, const VerletStorage& list, std::int64_t output_rows,
                const Consumer& consumer) {
  const std::int64_t rows = std::max({list.shape.most_rows, output_rows, std::int64_t{1}});
  const auto tasks = static_cast<int>(blocks_of(rows, tile_walk_span(has_warps<Exec>, rows)));
  launch_teams(Queue<Exec>{exec}, label, tasks, Consumer::team.members,
               TileWalk<Consumer>{list, consumer, output_rows, tasks});
}

}  // namespace vicinal::detail
