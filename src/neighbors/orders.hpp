#pragma once

#include <cstdint>

#include "index_windows.hpp"
#include "nearest_bounds.hpp"

// The Orders of the traversal for sorted and for truncated rows. A pass that only counts needs no more than to know
// whether a row has k pairs, so it does not sort, and stops as soon as it does know.
namespace vicinal::detail {

/// Brings the pairs in the order (j, S), until each row has k.
struct IndexOrder {
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using Spare = TileSort<Lanes>;
  static constexpr bool reorders = true, sweeps = false;

  std::int64_t k;
  bool only_counts;

  template <class Lanes, class Mark, class Consume>
  VICINAL_INLINE void each_tile(Visit<Lanes>& visit, BinRanges& ranges, NoScratch& /*scratch*/, TileSort<Lanes>& sort,
                                const Mark& mark, const Consume& consume) const {
    IndexWindows<Lanes> windows(1, true);
    do {
      if (!windows.fill(visit, ranges)) return visit.space.status.record_offender(Fault::too_many_images, visit.system);
      if (!only_counts) sort_tile(visit, sort);
      mark();
    } while (consume() && rows_where<Lanes>(visit.rows, [&](int row) { return visit.group.found[row] < k; }) != 0);
  }
};

/// Brings the first k pairs of each row by (distance, j, S), from bins that are on their curves.
struct NearestFirst {
  template <class Lanes>
  using Scratch = typename NearestBounds<Lanes>::Scratch;
  template <class Lanes>
  using Spare = typename NearestBounds<Lanes>::Spare;
  static constexpr bool reorders = true, sweeps = true;

  std::int64_t k;
  bool only_counts;
  bool by_index;  ///< Whether those k come in the order (j, S).

  /// Ends a group in a crowded bin where the curve jumps, since all that lies between its rows would be candidates.
  template <class Lanes>
  VICINAL_INLINE int end_of_group(const SearchSpace& space, int system, int first, int end) const {
    const BinnedSet& queries = space.bins.queries;
    const int bucket = queries.sort.bucket_at[first];
    const int bin_begin = queries.sort.start[bucket], bin_end = queries.sort.start[bucket + 1];
    if (bin_end - bin_begin <= NearestBounds<Lanes>::crowd) return end;
    const int grid = space.bins.grid_number(system, space.bins.class_at(queries, system, first));
    const BinCurve curve(queries.records, space.bins.grids[grid], space.cutoff);
    const int largest_step = curve.tightest_around<Lanes>(first, bin_begin, bin_end) + 3;
    const RowBits<Lanes> jumps = rows_where<Lanes>(
        end - first - 1, [&](int row) { return curve.size_between(first + row, first + row + 1) > largest_step; });
    return jumps == 0 ? end : first + lowest_bit(jumps) + 1;
  }

  template <class Lanes, class Mark, class Consume>
  VICINAL_INLINE void each_tile(Visit<Lanes>& visit, BinRanges& ranges, Scratch<Lanes>& scratch, Spare<Lanes>& spare,
                                const Mark& mark, const Consume& consume) const {
    NearestBounds<Lanes> bounds(visit, scratch, spare, k, only_counts);
    float held_reach = 0;  // How far one tile holds all candidates, which later passes then need not load again.
    for (;; bounds.next_pass()) {
      const bool stores = bounds.pass() == Pass::store, reuses = bounds.reach() <= held_reach;
      IndexWindows<Lanes, true> windows(bounds.reach(), by_index && stores);
      visit.first_tile = true;
      do {
        if (!reuses) {
          if (!windows.fill(visit, ranges))
            return visit.space.status.record_offender(Fault::too_many_images, visit.system);
          held_reach = visit.first_tile && visit.last_tile ? bounds.reach() : 0;
          if (by_index && (stores || held_reach > 0)) sort_tile(visit, spare.squares_or_sort.second);
          mark();
        }
        bounds.add_tile();
        visit.first_tile = false;
      } while (stores ? consume() : !visit.last_tile);
      if (stores) return;
    }
  }
};

}  // namespace vicinal::detail
