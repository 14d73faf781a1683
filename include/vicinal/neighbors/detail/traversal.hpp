#pragma once

#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/neighbors/detail/sweep.hpp>

// The one traversal of the bins. Rows that share a bin form a group. The group's candidates are copied into a tile,
// each row is swept against it in float, and the few rows that float cannot decide go through the pair test.
//
// A Filter has
//   Scratch<Lanes>                            its own fast memory
//   prepare(visit, scratch)                   after a tile was filled and ordered; it may shorten the tile
//   begin_rows(visit, scratch, row, rows)     before a sweep; returns whether drop_hits must follow it
//   with_limits(visit, scratch, row, f)       calls f with the Limits of that sweep
//   drop_hits(visit, row, rows, hits)         removes hits
//   accepts(space, grid, anchor, candidate, square)   the whole filter, for a pair that passed the pair test
//   tests_each_pair<Lanes>()                  whether all pairs need that, and not only those in doubt
//
// A Consumer has
//   record                                    whether it needs the pairs, or only their number
//   Scratch<Lanes>                            its own fast memory
//   begin(visit, scratch)                     before a group
//   prepare(visit, scratch)                   after a tile was filled; it may reorder the tile
//   add(visit, scratch, row, rows, hits)      the pairs of a few rows in this tile, in tile order; it may reorder them
//   finish(visit, scratch)                    after a group
//   skip<Lanes>(i)                            for a row of the output that no live query has
// All lanes make each of these calls together.
namespace vicinal::detail {

template <class Lanes>
struct Group {
  static constexpr int capacity = Tuning<Lanes>::group;

  Probe probe[capacity];
  int entry[capacity];           ///< BinnedSet::entry
  std::int64_t found[capacity];  ///< Pairs in earlier tiles.
  std::int64_t reported;         ///< How many of all those have been counted against max_pairs.

  VICINAL_INLINE int index(int row) const { return entry[row] >> 1; }
};

/// What a consumer sees of the traversal.
template <class LanesType>
struct Visit {
  using Lanes = LanesType;

  const SearchSpace& space;
  const Grid& grid;
  int system;
  const Group<Lanes>& group;
  int rows;
  Tile<Lanes>& tile;
  int tile_size = 0;
  bool only_tile = true;  ///< Whether the group has no other tile.
};

struct NoFilter {
  template <class Lanes>
  using Scratch = NoScratch;

  template <class Lanes>
  VICINAL_INLINE bool tests_each_pair() const {
    return false;
  }
  template <class... Arguments>
  VICINAL_INLINE bool begin_rows(const Arguments&... /*unused*/) const {
    return false;
  }
  template <class... Arguments>
  VICINAL_INLINE void prepare(const Arguments&... /*unused*/) const {}
  template <class... Arguments>
  VICINAL_INLINE void drop_hits(const Arguments&... /*unused*/) const {}
  template <class... Arguments>
  VICINAL_INLINE bool accepts(const Arguments&... /*unused*/) const {
    return true;
  }
  template <class Lanes, class Sweep>
  VICINAL_INLINE unsigned with_limits(const Visit<Lanes>& /*visit*/, const NoScratch& /*scratch*/, int /*first_row*/,
                                      const Sweep& sweep) const {
    return sweep(NoLimits{});
  }
};

template <class Filter, class Consumer>
struct Traversal {
  template <class Lanes>
  struct Scratch {
    Tile<Lanes> tile;
    Group<Lanes> group;
    BinRanges ranges;
    Hits<Lanes> hits;
    typename Consumer::template Scratch<Lanes> consumer;
    typename Filter::template Scratch<Lanes> filter;
  };

  static constexpr bool gains_from_wide_lanes = std::is_same_v<Filter, NoFilter>;

  SearchSpace space;
  Filter filter;
  Consumer consumer;
  TaskSize size;
  std::int64_t output_rows;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const BucketSort& sort = space.bins.queries.sort;
    const std::int64_t first = task * size.span, last = first + size.span;
    const int rows = space.bins.state->rows, items = sort.size->items;
    for (std::int64_t i = Kokkos::max<std::int64_t>(first, rows); i < Kokkos::min(last, output_rows); ++i) {
      consumer.template skip<Lanes>(i);
    }

    const int end = static_cast<int>(Kokkos::min<std::int64_t>(last, items));
    for (int position = static_cast<int>(Kokkos::min<std::int64_t>(first, end)); position < end;) {
      const int bucket = sort.bucket_at[position];
      const int into_group = (position - sort.start[bucket]) & (size.group - 1);
      const int group_end = Kokkos::min(position - into_group + size.group, sort.start[bucket + 1]);
      if (into_group == 0) visit_group<Lanes>(bucket, position, group_end - position, rows, scratch);
      position = group_end;
    }
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void visit_group(int bucket, int first, int members, int live_rows, Scratch<Lanes>& scratch) const {
    const int system = space.bins.queries.system_of(first, space.systems);
    const Grid& grid = space.bins.grids[system];
    const float error = grid.error_bound(), reach = 1 + error;

    GroupBounds bounds;
    const int rows = load_group<Lanes>(first, members, live_rows, reach, scratch.group, bounds);
    if (rows == 0) return;
    Visit<Lanes> visit{space, grid, system, scratch.group, rows, scratch.tile};
    consumer.begin(visit, scratch.consumer);

    const Shift home = grid.bin_of(space.bins.queries.table(grid, system).bin_in(bucket));
    TileFiller<Lanes> filler(space, grid, system, home, bounds, reach, space.half ? scratch.group.entry[0] & ~1 : -1);
    const float doubt = grid.folded() ? 1e30F : 2 * error;
    do {
      visit.tile_size = filler.fill(scratch.tile, scratch.ranges);
      visit.only_tile = visit.only_tile && filler.finished();
      consumer.prepare(visit, scratch.consumer);
      filter.prepare(visit, scratch.filter);
      visit_tile(visit, SweepRules{visit.tile_size, doubt, space.half, space.two_sets ? -1 : 0}, scratch);
      if (!filler.finished() && space.max_pairs < INT64_MAX) [[unlikely]] {
        if (gives_up(scratch.group, rows, space.bins.state, space.max_pairs, space.status)) break;
      }
    } while (!filler.finished());

    consumer.finish(visit, scratch.consumer);
    Lanes::sync();
  }

  /// Adds the pairs that a crowded group has found since its last tile to those of all such groups. Past the limit,
  /// each group stops after one tile, which leaves it a valid part of its rows. Inlined, this would cost every search
  /// on a GPU a tenth of its speed, for the registers that it takes.
  template <class Lanes>
  VICINAL_OUT_OF_LINE static bool gives_up(Group<Lanes>& group, int rows, BinState* state, std::int64_t max_pairs,
                                           Status status) {
    std::int64_t all = 0;
    if (Lanes::thread() == 0) {
      std::int64_t added = -group.reported;
      VICINAL_ROLLED
      for (int row = 0; row < rows; ++row) added += group.found[row];
      group.reported += added;
      all = Kokkos::atomic_fetch_add(&state->crowded_pairs, added) + added;
      if (all > max_pairs) status.record_need(Fault::too_many_pairs, all);
    }
    return Lanes::any_thread(all > max_pairs);
  }

  /// Returns how many of the members have a row. Those come first, since a bin is sorted by index.
  template <class Lanes>
  VICINAL_INLINE int load_group(int first, int members, int live_rows, float reach, Group<Lanes>& group,
                                GroupBounds& bounds) const {
    const BinnedSet& queries = space.bins.queries;
    Triple<float> low = {{1e30F, 1e30F, 1e30F}}, high = {{-1e30F, -1e30F, -1e30F}};
    int rows = 0;
    each<Lanes, Group<Lanes>::capacity>(members, [&](int r) {
      const int entry = queries.entry[first + r];
      const Triple<float> p = {{queries.local[0][first + r], queries.local[1][first + r], queries.local[2][first + r]}};
      if (entry >> 1 >= live_rows) return;
      ++rows;
      group.entry[r] = entry;
      group.found[r] = group.reported = 0;
      group.probe[r] = {{p[0], p[1], p[2]}, 0};
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        low[a] = p[a] < low[a] ? p[a] : low[a];
        high[a] = p[a] > high[a] ? p[a] : high[a];
      }
    });
    rows = Lanes::sum(rows);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float least = Lanes::least(low[a]), greatest = Lanes::greatest(high[a]);
      bounds.centre[a] = (least + greatest) / 2;
      bounds.half_size[a] = (greatest - least) / 2;
    }

    // A sweep may run one row past the last, which finds nothing.
    each<Lanes, Group<Lanes>::capacity>(rows + rows % 2, [&](int r) {
      Probe probe = {{}, r < rows ? -reach : reach};
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        const float p = r < rows ? group.probe[r].slope[a] - bounds.centre[a] : 0;
        probe.slope[a] = -2 * p;
        probe.offset += p * p;
      }
      group.probe[r] = probe;
      if (r >= rows) group.entry[r] = 0;
    });
    Lanes::sync();
    return rows;
  }

  template <class Lanes>
  VICINAL_INLINE void visit_tile(const Visit<Lanes>& visit, const SweepRules& rules, Scratch<Lanes>& scratch) const {
    constexpr int together = Hits<Lanes>::rows;
    Group<Lanes>& group = scratch.group;
    Hits<Lanes>& hits = scratch.hits;
    const bool tests_all = filter.template tests_each_pair<Lanes>();

    for (int first = 0; first < visit.rows; first += together) {
      const int rows = Kokkos::min(visit.rows - first, +together);
      const bool drops = filter.begin_rows(visit, scratch.filter, first, rows);
      const bool lists_slots = Consumer::record == Record::slots || tests_all || drops;
      const unsigned doubts = lists_slots ? sweep_next<Record::slots>(visit, rules, first, rows, scratch)
                                          : sweep_next<Consumer::record>(visit, rules, first, rows, scratch);
      if (drops) filter.drop_hits(visit, first, rows, hits);
      if (doubts != 0 || tests_all) {
        for (int r = 0; r < rows; ++r) {
          if ((doubts >> r & 1) == 0 && !tests_all) continue;
          if (!lists_slots) {
            sweep<Lanes, Record::slots, 1>(visit.tile, rules, group.probe + first + r, group.entry + first + r,
                                           NoLimits{}, hits, r);
          }
          const int count = apply_pair_test(visit, first + r, hits.slots[r], hits.count[r]);
          if (Lanes::thread() == 0) hits.count[r] = count;
        }
        Lanes::sync();
      }
      consumer.add(visit, scratch.consumer, first, rows, hits);
      Lanes::sync();
      each<Lanes, together>(rows, [&](int r) { group.found[first + r] += hits.count[r]; });
    }
    Lanes::sync();
  }

  template <Record What, class Lanes>
  VICINAL_INLINE unsigned sweep_next(const Visit<Lanes>& visit, const SweepRules& rules, int first, int rows,
                                     Scratch<Lanes>& scratch) const {
    constexpr int together = Hits<Lanes>::rows;
    const Probe* const probes = scratch.group.probe + first;
    const int* const entries = scratch.group.entry + first;
    return filter.with_limits(visit, scratch.filter, first, [&](const auto& limits) VICINAL_HOT {
      return rows > together / 2
                 ? sweep<Lanes, What, together>(visit.tile, rules, probes, entries, limits, scratch.hits)
                 : sweep<Lanes, What, together / 2>(visit.tile, rules, probes, entries, limits, scratch.hits);
    });
  }

  /// Removes the hits that fail the pair test or the filter.
  template <class Lanes>
  VICINAL_INLINE int apply_pair_test(const Visit<Lanes>& visit, int row, std::uint16_t* slots, int count) const {
    const Anchor anchor = space.anchor(visit.group.entry[row]);
    return keep_if<Lanes>(slots, count, [&](int slot) VICINAL_HOT {
      const Candidate candidate = visit.tile[slot];
      const Vector vector = space.vector(visit.grid, anchor, candidate);
      const double square = dot(vector, vector);
      return within_cutoff(square, space.cutoff) && filter.accepts(space, visit.grid, anchor, candidate, square);
    });
  }
};

/// Enqueues the traversal. The host knows of at most `most_queries` live queries, and the output has `output_rows`.
template <class Exec, class Filter, class Consumer>
void traverse(const Queue<Exec>& queue, const char* label, const SearchSpace& space, std::int64_t most_queries,
              std::int64_t output_rows, const Filter& filter, const Consumer& consumer) {
  const TaskSize size = task_size(has_warps<Exec>, most_queries);
  launch_lanes(queue, label, blocks_of(Kokkos::max(most_queries, output_rows), size.span),
               Traversal<Filter, Consumer>{space, filter, consumer, size, output_rows});
}

}  // namespace vicinal::detail
