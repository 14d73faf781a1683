#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "assign_pieces.hpp"
#include "job.hpp"
#include "merge_tree.hpp"
#include "reduce_plan.hpp"

// The main kernel of a Scatter and of a SegmentReduction, which applies any Operation to the groups of any grouping. It
// reads each group's members through the order of groups.hpp, from arrays with any strides.
//
// A task takes one chunk (chunks.hpp) and one tile of features. On a GPU it is a warp, whose subwarps take a piece
// each; on a CPU it is a thread, which takes them in turn. A group of one piece is finished at once, so a spreading
// operation writes its members while they are in the cache. The pieces of a long group store partial states, which
// merge_tree combines. A spreading operation then needs a second launch, with `second_pass`, to write the members of
// long groups.
namespace vicinal::detail::scatter {

template <class Op, template <class> class Reducer>
struct ReduceGroups {
  template <class Lanes>
  using States = StructOfArrays<typename Op::State, Reducer<Lanes>::slots>;
  static constexpr int resident = reduce_resident(sizeof(States<WarpShape>), Op::spreads, Op::has_winner);

  Job<Op> job;
  Tiling tiling;
  bool second_pass;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const bool adjacent = tiling.features_adjacent;
    const Position turns = Lanes::threads > 1 ? 1 : tiling.tiles_per_task;
    const Position inner = adjacent ? tiling.tiles / turns : tiling.chunks, number = static_cast<Position>(task);
    const Position slow = number / inner, fast = number - slow * inner;
    for (Position k = 0; k < turns; ++k)
      reduce_chunk<Lanes>(adjacent ? slow : fast, adjacent ? fast * turns + k : slow);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void reduce_chunk(Position chunk, Position tile) const {
    const Candidates candidates = job.chunks.candidates(chunk);
    const Reducer<Lanes> reducer(job.layout, job.chunks.groups.order(), tile, tiling.column_bits);
    if (!job.chunks.groups.current() || candidates.end == 0 || job.takes_slabs()) return;

    // A piece of a long group reaches the end of its chunk, so only the last candidate can have one.
    const Position first = second_pass ? candidates.end - 1 : candidates.first;
    assign_pieces(
        subwarps_for<Lanes>(candidates.end - first), tiling.lane_share_bits, first, candidates.end,
        [&](Position group) VICINAL_HOT { return job.chunks.piece(chunk, group); },
        [&](const Piece& piece) VICINAL_HOT { return piece.exists() && (!second_pass || piece.of_long_group()); },
        [&](Subwarps<Lanes> subwarps, const Piece& piece, bool active)
            VICINAL_HOT { work_on(reducer, subwarps, job.chunks.place(chunk), piece, active && !reducer.idle()); });
    const Piece last = job.chunks.piece(chunk, candidates.end - 1);
    if (!second_pass && last.exists() && last.of_long_group()) {
      merge_tree(job, reducer, Subwarps<Lanes>::whole_warp(tiling.column_bits), job.chunks.place(chunk) - last.number,
                 last, job.chunks.groups.arrivals + std::int64_t{tile} * tiling.places);
    }
  }

  /// Sizes the subwarps so that an average piece takes a few rounds of loads.
  template <class Lanes>
  VICINAL_INLINE Subwarps<Lanes> subwarps_for(Position groups) const {
    const int size_bits = job.chunks.bits + 1 - Kokkos::Experimental::bit_width_builtin(groups + groups / 2);
    return Subwarps<Lanes>::nearest(tiling.column_bits, size_bits - tiling.lane_share_bits);
  }

  template <class Lanes>
  VICINAL_INLINE void work_on(const Reducer<Lanes>& reducer, Subwarps<Lanes> subwarps, Position place,
                              const Piece& piece, bool active) const {
    const bool merged = job.spreads() && second_pass;
    States<Lanes> states;
    if (!merged) reducer.reduce(job.op, piece, subwarps, states);
    if (!active) return;

    if (piece.of_long_group() && !second_pass) {
      if (subwarps.is_leader()) job.store_partials(reducer, place, states);
    } else if (!job.spreads()) {
      if (subwarps.is_leader()) job.finish(reducer, piece.group, states);
    } else if constexpr (Op::spreads) {
      if (merged)
        reducer.each_slot([&](int slot)
                              VICINAL_HOT { states.set(slot, job.partial(reducer, place - piece.number, slot)); });
      const auto summaries = job.summarize(reducer, piece.group, states);
      if (job.keeps_summaries()) {
        if (subwarps.is_leader() && piece.number == 0) job.store_summaries(reducer, piece.group, summaries);
        return;
      }
      job.op.with_emit([&](auto emit) VICINAL_HOT { reducer.template spread<Op>(emit, piece, subwarps, summaries); });
    }
  }
};

}  // namespace vicinal::detail::scatter
