#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes_sort.hpp>

#include "pending_row.hpp"
#include "write_rows.hpp"

// The consumer for sorted and truncated rows. It sorts each tile once by (j, S). The sweep keeps the order of the tile,
// so that sorts all rows of the group. Truncating by distance sorts each row's hits too. If a group has several tiles,
// its rows are "pending": the hits of each tile are merged into the output (see PendingRow), and finished at the end.
namespace vicinal::detail {

/// The order (j, S). Two images of one point differ in S only by their wraps.
VICINAL_INLINE bool index_less(const Grid& grid, const Candidate& a, const Candidate& b) {
  if (a.j != b.j) return a.j < b.j;
  return leading_sign(grid.decode(a.code >> 1) - grid.decode(b.code >> 1)) < 0;
}

/// The order (distance, j, S).
VICINAL_INLINE bool distance_less(const SearchSpace& space, const Grid& grid, const Anchor& row, const Candidate& a,
                                  const Candidate& b) {
  const double first = length(space.vector(grid, row, a)), second = length(space.vector(grid, row, b));
  return first != second ? first < second : index_less(grid, a, b);
}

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
    if (by_index) {
      sort_by_index(visit, scratch, visit.tile_size);
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) scratch.order.apply(visit.tile.position[a], visit.tile_size);
    }
    if (!is_pending(visit)) writer.prepare(visit, scratch.writer);
  }

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int first_row, int rows,
                          Hits<Lanes>& hits) const {
    const bool pending = is_pending(visit);
    for (int r = 0; r < (Nearest || pending ? rows : 0); ++r) {
      const int row = first_row + r, n = hits.count[r];
      const RowSpace space = scratch.writer.space[row];
      const int kept = static_cast<int>(Kokkos::min<std::int64_t>(n, space.room));
      std::uint16_t* const slots = hits.slots[r];
      if constexpr (Nearest) {
        if (pending || kept < n) sort_by_distance(visit, scratch, row, slots, n);
        if (!pending && kept < n && by_index) {
          scratch.order.sort(kept, [&](int k) { return slots[k]; }, [](int /*a*/, int /*b*/) { return false; });
          scratch.order.apply(slots, kept);
        }
      }
      if (!pending) continue;

      const Anchor anchor = Nearest ? visit.space.anchor(visit.group.entry[row]) : Anchor{};
      const auto less = [&](const Candidate& a, const Candidate& b) {
        return Nearest ? distance_less(visit.space, visit.grid, anchor, a, b) : index_less(visit.grid, a, b);
      };
      PendingRow<Lanes>(visit, writer.list.j, row, space)
          .merge(
              Kokkos::min(visit.group.found[row], space.room), space.room, kept,
              [&](int k) { return visit.tile[slots[k]]; }, less, scratch.order.keys);
    }
    if (!pending) writer.add(visit, scratch.writer, first_row, rows, hits);
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    constexpr int step = Tile<Lanes>::capacity;
    const int rows = is_pending(visit) ? visit.rows : 0;
    const auto stored_in = [&](int row) { return Kokkos::min(visit.group.found[row], scratch.writer.space[row].room); };
    const auto each_piece = [&](int row, const auto& f) {
      const PendingRow<Lanes> pending(visit, writer.list.j, row, scratch.writer.space[row]);
      for (std::int64_t done = 0; done < stored_in(row); done += step) {
        f(pending, done, static_cast<int>(Kokkos::min<std::int64_t>(stored_in(row) - done, +step)));
      }
    };
    if constexpr (Nearest) {
      for (int row = 0; by_index && row < rows; ++row) {
        each_piece(row, [&](const auto& pending, std::int64_t done, int n) {
          merge_by_index(visit, scratch, pending, done, n);
        });
      }
    }
    each_on_part<typename WriteRows<Geometry>::template RowLanes<Lanes>>(rows, [&](int row) {
      each_piece(row, [&](const auto& pending, std::int64_t done, int n) {
        writer.store(
            visit, scratch.writer, row, scratch.writer.space[row].first + done, n,
            [&](auto k) { return pending[done + k].j; }, [&](int k) { return exact_image(visit, pending[done + k]); });
      });
    });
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
        n,
        [&](int k) { return static_cast<int>(length(space.vector(visit.grid, anchor, visit.tile[slots[k]])) * scale); },
        [&](int a, int b) {
          return distance_less(space, visit.grid, anchor, visit.tile[slots[a]], visit.tile[slots[b]]);
        });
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
