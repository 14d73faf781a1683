#pragma once

#include <cstdint>

#include <vicinal/core/detail/lanes_sort.hpp>

#include "pending_row.hpp"
#include "write_rows.hpp"

namespace vicinal::detail {

/// The order (j, S). Two images of one point differ in S only by their wraps.
VICINAL_INLINE bool index_less(const Grid& grid, const Candidate& a, const Candidate& b) {
  if (a.j != b.j) return a.j < b.j;
  const Shift first = grid.decode(a.code >> 1), second = grid.decode(b.code >> 1);
  return leading_sign({{first[0] - second[0], first[1] - second[1], first[2] - second[2]}}) < 0;
}

/// The order (distance, j, S).
VICINAL_INLINE bool distance_less(const SearchSpace& space, const Grid& grid, const Anchor& row, const Candidate& a,
                                  const Candidate& b) {
  const double first = length(space.vector(grid, row, a)), second = length(space.vector(grid, row, b));
  return first != second ? first < second : index_less(grid, a, b);
}

/// The consumer for sorted and truncated rows. It sorts each tile once by (j, S), which sorts all the group's rows.
/// `Nearest` truncates by distance, and otherwise by index.
template <bool Geometry, bool Nearest>
struct OrderRows {
  static constexpr Record record = Record::slots;

  template <class Lanes>
  struct Scratch {
    typename WriteRows<Geometry>::template Scratch<Lanes> writer;
    SmallSort<Lanes, Tile<Lanes>::capacity> order;
  };

  WriteRows<Geometry> writer;
  bool by_index;  ///< Whether the finished rows are in the order (j, S). Always, unless Nearest.

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    writer.begin(visit, scratch.writer);
  }

  template <class Lanes>
  VICINAL_INLINE void prepare(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    if (!visit.only_tile && !tags_fit(visit)) {
      writer.status.record_need(Fault::integer_overflow, PendingRow<Lanes>::tag_count(visit));
    }
    if (!by_index) return;
    Tile<Lanes>& tile = visit.tile;
    sort_by_index(visit, scratch, visit.tile_size);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) scratch.order.apply(tile.position[a], visit.tile_size);
  }

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int row, std::uint16_t* slots, int n) const {
    const RowSpace space = scratch.writer.space[row];
    const bool pending = is_pending(visit);
    if constexpr (Nearest) {
      if (pending || n > space.room) sort_by_distance(visit, scratch, row, slots, n);
      if (!pending && n > space.room && by_index) {
        n = static_cast<int>(space.room);
        scratch.order.sort(n, [&](int k) { return slots[k]; }, [](int /*a*/, int /*b*/) { return false; });
        scratch.order.apply(slots, n);
      }
    }
    if (!pending) return writer.add(visit, scratch.writer, row, slots, n);

    const Anchor anchor = Nearest ? visit.space.anchor(visit.group.entry[row]) : Anchor{};
    PendingRow<Lanes>(visit, writer.list.j, row, space)
        .merge(
            Kokkos::min(visit.group.found[row], space.room), space.room,
            static_cast<int>(Kokkos::min<std::int64_t>(n, space.room)), [&](int k) { return visit.tile[slots[k]]; },
            [&](const Candidate& a, const Candidate& b) {
              return Nearest ? distance_less(visit.space, visit.grid, anchor, a, b) : index_less(visit.grid, a, b);
            },
            scratch.order.keys);
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    constexpr int step = Tile<Lanes>::capacity;
    for (int row = 0; row < (is_pending(visit) ? visit.rows : 0); ++row) {
      const RowSpace space = scratch.writer.space[row];
      const PendingRow<Lanes> pending(visit, writer.list.j, row, space);
      const std::int64_t stored = Kokkos::min(visit.group.found[row], space.room);
      if constexpr (Nearest) {
        for (std::int64_t done = 0; by_index && done < stored; done += step) {
          merge_by_index(visit, scratch, pending, done, static_cast<int>(Kokkos::min<std::int64_t>(stored - done, +step)));
        }
      }
      for (std::int64_t done = 0; done < stored; done += step) {
        writer.store(visit, scratch.writer, row, space.first + done,
                     static_cast<int>(Kokkos::min<std::int64_t>(stored - done, +step)),
                     [&](int k) { return pending[done + k]; });
      }
    }
    writer.finish(visit, scratch.writer);
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    writer.template skip<Lanes>(i);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE bool tags_fit(const Visit<Lanes>& visit) const {
    return writer.list.j.wide() || PendingRow<Lanes>::tag_count(visit) <= std::int64_t{1} << 32;
  }

  template <class Lanes>
  VICINAL_INLINE bool is_pending(const Visit<Lanes>& visit) const {
    return !visit.only_tile && tags_fit(visit);
  }

  /// Sorts the keys and codes of the tile's first n slots.
  template <class Lanes>
  VICINAL_INLINE static void sort_by_index(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int n) {
    Tile<Lanes>& tile = visit.tile;
    int low = INT32_MAX, high = 0;
    each<Lanes>(n, [&](int slot) {
      low = Kokkos::min(low, tile[slot].j);
      high = Kokkos::max(high, tile[slot].j);
    });
    low = Lanes::least(low);
    high = Lanes::greatest(high);
    int dropped_bits = 0;
    while ((high - low) >> dropped_bits >= 1 << scratch.order.rough_bits) ++dropped_bits;

    scratch.order.sort(
        n, [&](int slot) { return (tile[slot].j - low) >> dropped_bits; },
        [&](int a, int b) { return index_less(visit.grid, tile[a], tile[b]); });
    scratch.order.apply(tile.key, n);
    scratch.order.apply(tile.code, n);
  }

  template <class Lanes>
  VICINAL_INLINE static void sort_by_distance(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int row,
                                              std::uint16_t* slots, int n) {
    const SearchSpace& space = visit.space;
    const Anchor anchor = space.anchor(visit.group.entry[row]);
    const double scale = ((1 << scratch.order.rough_bits) - 1) * visit.grid.inverse_cutoff;
    scratch.order.sort(
        n, [&](int k) { return static_cast<int>(length(space.vector(visit.grid, anchor, visit.tile[slots[k]])) * scale); },
        [&](int a, int b) { return distance_less(space, visit.grid, anchor, visit.tile[slots[a]], visit.tile[slots[b]]); });
    scratch.order.apply(slots, n);
  }

  /// Extends the part of a row that is in the order (j, S) by its next n entries. The spent tile holds them meanwhile.
  template <class Lanes>
  VICINAL_INLINE static void merge_by_index(const Visit<Lanes>& visit, Scratch<Lanes>& scratch,
                                            const PendingRow<Lanes>& pending, std::int64_t done, int n) {
    each<Lanes>(n, [&](int k) {
      const Candidate next = pending[done + k];
      visit.tile.key[k] = 2 * next.j;
      visit.tile.code[k] = next.code;
    });
    Lanes::sync();
    sort_by_index(visit, scratch, n);
    pending.merge(
        done, done + n, n, [&](int k) { return visit.tile[k]; },
        [&](const Candidate& a, const Candidate& b) { return index_less(visit.grid, a, b); }, scratch.order.keys);
  }
};

}  // namespace vicinal::detail
