#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/traversal.hpp>

#include "verlet_state.hpp"

// The consumer that stores the tiles of a search as those of a Verlet list: see verlet_storage.hpp. It drops the
// candidates that no row has as a neighbour, takes the tile's room from the pool with an atomic addition, and writes
// each row on one half of a warp. When the pool is full it goes on counting, so that the list can say what it needs.
namespace vicinal::detail {

struct WriteTiles {
  template <class Lanes>
  struct Scratch {
    TileHeader* last;  ///< The group's latest tile, if any is stored.
  };

  template <class Lanes>
  struct Spare {
    HitLists<Lanes, int> lists;
    std::uint16_t stored_slot[Tile<Lanes>::room], begin[Group<Lanes>::capacity];
  };

  TilePool pool;
  PoolUse* use;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& /*visit*/, Scratch<Lanes>& scratch) const {
    scratch.last = nullptr;
  }

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, Spare<Lanes>& spare) const {
    const int entries = place_rows(visit, spare);
    if (entries == 0 && !visit.first_tile) return;
    const auto marked = visit.marks.marked_slots(visit.tile_size, visit.rows);
    const int* const first = visit.space.bins.points.first + visit.system;
    StoredTile tile = {{.first_row = visit.group.first,
                        .rows = static_cast<std::uint16_t>(visit.rows),
                        .slots = static_cast<std::uint16_t>(marked.count),
                        .first_point = first[0],
                        .point_bits = static_cast<std::uint16_t>(index_bits(first[1] - first[0])),
                        .entry_words = static_cast<std::uint16_t>(blocks_of(entries, 4)),
                        .system = visit.system,
                        .next = TileHeader::no_next,
                        .first_entry = 0},
                       nullptr};
    if (!allocate(visit, scratch, tile, entries)) return;

    const int* const positions = visit.space.bins.points.positions;
    marked.each([&](int slot) VICINAL_HOT { return positions[visit.tile[slot].j]; },
                [&](int slot, int number, int position) VICINAL_HOT {
                  spare.stored_slot[slot] = static_cast<std::uint16_t>(number);
                  tile.tags()[number] = static_cast<std::uint32_t>(position - tile.first_point) |
                                        static_cast<std::uint32_t>(visit.tile[slot].code >> 1) << tile.point_bits;
                });
    Lanes::sync();
    visit.marks.template each_row<typename Lanes::Half>(
        visit.tile_size, visit.all_rows(), spare.lists,
        [&](int slot) VICINAL_HOT -> int { return spare.stored_slot[slot]; },
        [&](int row, const int* slots)
            VICINAL_HOT { write_row<Lanes>(tile, row, spare.begin[row], slots, visit.marks.sizes[row]); });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, Scratch<Lanes>& /*scratch*/) const {
    const int* const first = visit.space.bins.points.first + visit.system;
    if (index_bits(first[1] - first[0]) + visit.grid.wrap_bits() <= 32 || Lanes::thread() != 0) return;
    visit.space.status.record_offender(Fault::system_too_large, visit.system);
    visit.space.bins.give_up();
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t /*i*/) const {}

 private:
  VICINAL_INLINE static int index_bits(int points) {
    return static_cast<int>(Kokkos::Experimental::bit_width_builtin(static_cast<unsigned>(points)));
  }

  /// Notes where each row begins among the tile's entries, and returns how many those are.
  template <class Lanes>
  VICINAL_INLINE static int place_rows(const Visit<Lanes>& visit, Spare<Lanes>& spare) {
    int entries = 0;
    VICINAL_ROLLED
    for (int first = 0; first < visit.rows; first += Lanes::threads) {
      const int row = first + Lanes::thread(), size = row < visit.rows ? visit.marks.sizes[row] : 0;
      const int end = entries + Lanes::running_sum(size);
      if (row < visit.rows) spare.begin[row] = static_cast<std::uint16_t>(end - size);
      entries += Lanes::sum(size);
    }
    return entries;
  }

  /// Gives the tile its home and its header there, and links it to its group. Returns false if the pool is full.
  template <class Lanes>
  VICINAL_INLINE bool allocate(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, StoredTile& tile,
                               int entries) const {
    const std::int64_t units = blocks_of(tile.bytes(), std::int64_t{1} << pool.unit_bits);
    std::int64_t start = 0;
    int group = 0;
    if (Lanes::thread() == 0) {
      start = Kokkos::atomic_fetch_add(&use->units, units);
      tile.first_entry = Kokkos::atomic_fetch_add(&use->entries, std::int64_t{entries});
      if (visit.first_tile) group = Kokkos::atomic_fetch_add(&use->groups, 1);
    }
    start = Lanes::from_thread(start, 0);
    if (Lanes::any_thread(start + units > pool.units)) return false;

    const auto address = static_cast<std::uint32_t>(start);
    tile.home = pool.header(address);
    if (Lanes::thread() == 0) {
      *tile.home = tile;
      if (visit.first_tile) pool.groups[group] = address;
      if (scratch.last != nullptr) scratch.last->next = address;
      scratch.last = tile.home;
    }
    each<Lanes, Group<Lanes>::capacity>(visit.first_tile ? visit.rows : 0,
                                        [&](int row) { pool.by_position[tile.first_row + row] = address; });
    return true;
  }

  template <class Lanes>
  VICINAL_INLINE static void write_row(const StoredTile& tile, int row, int begin, const int* slots, int size) {
    using Part = typename Lanes::Half;
    std::uint8_t* const to = tile.entries() + begin;
    const auto store_span = [&](const auto& end_of_page)
                                VICINAL_HOT { tile.spans()[row] = RowSpan::of(begin, size, end_of_page); };
    if constexpr (Part::threads == 1) {
      store_in_blocks<16>(size, [&](std::int64_t k) VICINAL_HOT { to[k] = static_cast<std::uint8_t>(slots[k]); });
      store_span([&](int page) VICINAL_HOT {
        const int limit = (page + 1) * RowSpan::page;
        if (tile.slots <= limit) return size;
        int count = 0;
        for (int k = 0; k < size; k += Lanes::width) {
          count += Lanes::count(
              Lanes::vote(Lanes::both(Lanes::first(size - k), Lanes::load(slots + k) < Lanes::splat(limit))));
        }
        return count;
      });
    } else {
      // The one thread that finds the end of the first page stores the span.
      static_assert(Tile<Lanes>::capacity <= 2 * RowSpan::page);
      const auto fetch = [&](int k) VICINAL_HOT {
        return Kokkos::pair<int, int>{k > 0 ? slots[k - 1] : 0, k < size ? slots[k] : +RowSpan::page};
      };
      int end = -1;
      each_fetched<Part, 5>(size + 1, fetch, [&](int k, Kokkos::pair<int, int> two) VICINAL_HOT {
        if (k < size) to[k] = static_cast<std::uint8_t>(two.second);
        end = two.first < RowSpan::page && two.second >= RowSpan::page ? k : end;
      });
      if (end >= 0) store_span([&](int page) { return page == 0 ? end : size; });
    }
  }
};

}  // namespace vicinal::detail
