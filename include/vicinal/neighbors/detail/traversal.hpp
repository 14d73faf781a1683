#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/convoys.hpp>
#include <vicinal/neighbors/detail/sweep.hpp>
#include <vicinal/neighbors/detail/tile_filler.hpp>

// The one traversal of the bins. Rows that share a bin form a group. For each tile of the group's candidates, a Filter
// marks the pairs and a Consumer takes them. An Order decides which candidates go into which tile.
//
// A Filter has
//   Scratch<Lanes>                      its own fast memory
//   Spare<Lanes>                        more, which it may use only after its last sweep
//   mark(visit, scratch, spare)         sets visit.marks to exactly the pairs; it may shorten the tile first
//
// A Consumer has
//   Scratch<Lanes>, Spare<Lanes>        its fast memory for a whole group, and for one call of add()
//   begin(visit, scratch)               before a group
//   add(visit, scratch, spare)          takes the marks of a tile, which have been counted
//   finish(visit, scratch)              after a group
//   skip<Lanes>(i)                      for a row of the output that no live query has
//
// An Order has
//   Scratch<Lanes>, Spare<Lanes>        its fast memory for a whole group, and more that mark() overwrites
//   reorders, sweeps                    whether it moves candidates within a tile, and whether it sweeps them again
//   each_tile(visit, ranges, scratch, spare, mark, consume)
//                                       fills tiles, and calls mark() and consume() for each until that returns false
//   end_of_group(space, system, first, end)
//                                       optional: ends the group of the positions [first, end) earlier
//
// All lanes make each of these calls together.
namespace vicinal::detail {

struct NoFilter {
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using Spare = HitLists<Lanes>;

  template <class Lanes>
  VICINAL_INLINE void mark(const Visit<Lanes>& visit, NoScratch& /*scratch*/, Spare<Lanes>& spare) const {
    Sweeps<Lanes> sweeps{visit, visit.all_rows(), visit.marks};
    sweeps.keep_plain_pairs(false);
    sweeps.review(spare, [&](int /*row*/, const Anchor& /*anchor*/, const Candidate& /*other*/, double square) {
      return within_cutoff(square, visit.space.cutoff);
    });
  }
};

/// The Order of the bins.
struct AnyOrder {
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using Spare = NoScratch;
  static constexpr bool reorders = false, sweeps = false;

  template <class Lanes, class Mark, class Consume>
  VICINAL_INLINE void each_tile(Visit<Lanes>& visit, BinRanges& ranges, NoScratch& /*scratch*/, NoScratch& /*spare*/,
                                const Mark& mark, const Consume& consume) const {
    TileFiller<Lanes> filler;
    do {
      filler.fill(visit, ranges);
      mark();
    } while (consume());
  }
};

template <class Filter, class Consumer, class Order = AnyOrder>
struct Traversal {
  template <class Lanes>
  struct Scratch {
    /// The filter's spare takes the place of the coordinates, unless the Order still needs those.
    using FilterSpare = typename Filter::template Spare<Lanes>;
    using Coordinates = typename Tile<Lanes>::Coordinates;
    struct ForFilter {
      typename Filter::template Scratch<Lanes> scratch;
      std::conditional_t<Order::sweeps, FilterSpare, NoScratch> spare;
    };

    Tile<Lanes> tile;
    Overlay<Lanes, Overlay<Lanes, Coordinates, std::conditional_t<Order::sweeps, NoScratch, FilterSpare>>,
            typename Consumer::template Spare<Lanes>>
        shared;
    Overlay<Lanes, ForFilter, typename Order::template Spare<Lanes>> filter_or_order;
    Group<Lanes> group;
    Marks<Lanes> marks;
    BinRanges ranges;
    typename Consumer::template Scratch<Lanes> consumer;
    typename Order::template Scratch<Lanes> order;

    VICINAL_INLINE FilterSpare& filter_spare() {
      if constexpr (Order::sweeps) {
        return filter_or_order.first.spare;
      } else {
        return shared.first.second;
      }
    }
  };

  static constexpr bool gains_from_wide_lanes = !Order::sweeps, is_long = Order::reorders;

  SearchSpace space;
  Filter filter;
  Consumer consumer;
  Order order;
  std::int64_t output_rows;
  int lone_tasks;  ///< The first tasks take one of SizeClasses::lone_rows each, of one system after another.

  /// How many tasks warps have work for. Each takes a listed span, and some of the rows that no live query has.
  VICINAL_INLINE std::int64_t warp_tasks() const {
    const BinState& state = *space.bins.state;
    return lone_tasks +
           Kokkos::max<std::int64_t>(state.listed_spans, blocks_of(output_rows - state.rows, warp_threads));
  }

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const Bins& bins = space.bins;
    const BucketSort& sort = bins.queries.sort;
    const int rows = bins.state->rows, items = sort.size->items, span = bins.task_size.span;
    const bool lone = task < lone_tasks;
    std::int64_t first = 0, last = 0;
    if (lone) {
      const int system = static_cast<int>(task) % space.systems, number = static_cast<int>(task) / space.systems;
      if (items == 0 || number >= bins.classes[system].lone_rows) return;
      first = bins.queries.first[system] + number;
      last = first + 1;
    } else {
      const std::int64_t number = task - lone_tasks, unused = Lanes::threads > 1 ? warp_threads : span;
      for (std::int64_t i = rows + number * unused; i < Kokkos::min(rows + (number + 1) * unused, output_rows); ++i) {
        consumer.template skip<Lanes>(i);
      }
      if (Lanes::threads > 1 && number >= bins.state->listed_spans) return;
      first = Lanes::threads > 1 ? bins.spans[number] : number * span;
      last = (first | (span - 1)) + 1;
    }

    const int end = static_cast<int>(Kokkos::min<std::int64_t>(last, items)), most = lone ? 1 : bins.task_size.group;
    for (int position = static_cast<int>(Kokkos::min<std::int64_t>(first, end)); position < end;) {
      const int bucket = sort.bucket_at[position], system = bins.queries.system_of(position, space.systems);
      const int group_end = bins.queries.next_group(bucket, position + 1, most);
      const bool has_own_task =
          lone_tasks > 0 && position - bins.queries.first[system] < bins.classes[system].lone_rows;
      if (bins.queries.next_group(bucket, position, most) == position && has_own_task == lone) {
        if constexpr (requires { &Order::template end_of_group<Lanes>; }) {
          for (int next = position; position < group_end; position = next) {
            next = order.template end_of_group<Lanes>(space, system, position, group_end);
            visit_group(system, bucket, position, next - position, rows, scratch);
          }
        } else {
          visit_group(system, bucket, position, group_end - position, rows, scratch);
        }
      }
      position = group_end;
    }
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void visit_group(int system, int bucket, int first, int members, int live_rows,
                                  Scratch<Lanes>& scratch) const {
    if (space.bins.task_size.paced) keep_pace();
    Group<Lanes>& group = scratch.group;
    const int rows =
        Lanes::call([&]() VICINAL_HOT { return group.load(space, system, bucket, first, members, live_rows); });
    if (rows == 0) return;
    const Grid& grid = space.bins.grids[system];
    auto& coordinates = scratch.shared.first.first;
    const bool rows_lead = !Order::reorders && space.drops_own_point();
    Visit<Lanes> visit{space, grid, system, rows, group, scratch.tile, coordinates, scratch.marks, rows_lead};
    consumer.begin(visit, scratch.consumer);
    order.each_tile(
        visit, scratch.ranges, scratch.order, scratch.filter_or_order.second,
        [&]() VICINAL_HOT { filter.mark(visit, scratch.filter_or_order.first.scratch, scratch.filter_spare()); },
        [&]() VICINAL_HOT {
          visit.marks.count(visit.tile_size, visit.all_rows());
          consumer.add(visit, scratch.consumer, scratch.shared.second);
          each<Lanes, Group<Lanes>::capacity>(rows, [&](int row) { group.found[row] += visit.marks.sizes[row]; });
          Lanes::sync();
          visit.first_tile = false;
          if (visit.last_tile) return false;
          if (space.bins.task_size.paced) keep_pace();
          return !(space.max_pairs < INT64_MAX &&
                   gives_up(group, rows, space.bins.state, space.max_pairs, space.status));
        });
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
};

/// Enqueues the traversal. The host knows of at most `most_queries` live queries, and the output has `output_rows`.
template <class Exec, class Filter, class Consumer, class Order>
void traverse(const Queue<Exec>& queue, const char* label, const SearchSpace& space, std::int64_t most_queries,
              std::int64_t output_rows, const Filter& filter, const Consumer& consumer, const Order& order) {
  const int lone_tasks =
      space.bins.classes == nullptr
          ? 0
          : static_cast<int>(Kokkos::min<std::int64_t>(most_lone_rows(has_warps<Exec>), most_queries * space.systems));
  launch_convoys(queue, label,
                 lone_tasks + blocks_of(Kokkos::max(most_queries, output_rows), space.bins.task_size.span),
                 &space.bins.state->drawn_tasks,
                 Traversal<Filter, Consumer, Order>{space, filter, consumer, order, output_rows, lone_tasks});
}

}  // namespace vicinal::detail
