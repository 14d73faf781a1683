#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "job.hpp"
#include "merge_tree.hpp"
#include "thread_crew.hpp"
#include "walk_plan.hpp"

namespace vicinal::detail::scatter {

/// The kernel that takes any operation through any grouping, with a task for each cell and tile of features. It
/// finishes the groups of one piece, and merges the pieces of the long ones. An operation that spreads then needs a
/// second walk, over the long groups alone.
template <class Op, template <class> class Crew>
struct WalkGroups {
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using States = Columns<typename Op::State, Crew<Lanes>::slots>;
  static constexpr int resident = walk_resident(sizeof(States<WarpShape>), Op::spreads, Op::has_winner);

  Job<Op> job;
  Tiling tiling;
  bool second;

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const Position bundle = Lanes::threads > 1 ? 1 : tiling.bundle;
    const Position inner = tiling.across ? tiling.tiles / bundle : tiling.cells, number = static_cast<Position>(task);
    const Position slow = number / inner, fast = number - slow * inner;
    for (Position k = 0; k < bundle; ++k)
      walk<Lanes>(tiling.across ? slow : fast, tiling.across ? fast * bundle + k : slow);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void walk(Position cell, Position tile) const {
    const Candidates candidates = job.cells.candidates(cell);
    const Crew<Lanes> crew(job.layout, job.cells.groups, tile, tiling.column_bits);
    if (!job.cells.groups.current() || candidates.end == 0 || job.takes_slabs()) return;

    // A piece of a long group reaches to the end of its cell, so it is of the last candidate.
    share_out(crew, cell, second ? candidates.end - 1 : candidates.first, candidates.end);
    const Piece last = job.cells.piece(cell, candidates.end - 1);
    if (!second && last.exists() && last.of_long_group()) {
      merge_tree(job, crew, one_team<Lanes>(), cell - last.number, last,
                 job.arrivals + std::int64_t{tile} * tiling.cells);
    }
  }

  template <class Lanes>
  VICINAL_INLINE Teams<Lanes> one_team() const {
    return {tiling.column_bits, Teams<Lanes>::thread_bits - tiling.column_bits};
  }

  /// As many as leave the average piece a few rounds of loads.
  template <class Lanes>
  VICINAL_INLINE Teams<Lanes> teams_for(Position groups) const {
    const int size_bits = job.cells.bits + 1 - Kokkos::Experimental::bit_width_builtin(groups + groups / 2);
    return {tiling.column_bits, Kokkos::clamp(size_bits - tiling.share_bits, 0, one_team<Lanes>().way_bits)};
  }

  /// Teams take a piece each. One that is far above the average waits, and then has all threads to itself.
  template <class Lanes>
  VICINAL_INLINE void share_out(const Crew<Lanes>& crew, Position cell, Position next, Position end) const {
    const Teams<Lanes> teams = teams_for<Lanes>(end - next);
    const Position most = teams.count() == 1 ? no_position : 2U << (tiling.share_bits + teams.way_bits);
    unsigned waiting = 0;  // A bit for the first thread of each team whose piece waits.
    while (waiting != 0 || next < end) {
      const bool alone = waiting != 0;
      Position group = next + teams.own();
      if (alone) {
        group = next - teams.count() + (Kokkos::Experimental::countr_zero_builtin(waiting) >> teams.size_bits());
        waiting &= waiting - 1;
      } else {
        next += teams.count();
      }
      Piece piece = job.cells.piece(cell, Kokkos::min(group, end - 1));
      bool takes = group < end && piece.exists() && (!second || piece.of_long_group());
      if (Lanes::threads > 1 && !alone) {
        const bool waits = takes && piece.size > most;
        waiting = Lanes::flagged(waits && Lanes::thread() == teams.own() << teams.size_bits());
        takes = takes && !waits;
      }
      if (!takes) piece.size = 0;
      if (Lanes::any_thread(takes))
        work_on(crew, alone ? one_team<Lanes>() : teams, cell, piece, takes && !crew.idle());
    }
  }

  template <class Lanes>
  VICINAL_INLINE void work_on(const Crew<Lanes>& crew, Teams<Lanes> teams, Position cell, const Piece& piece,
                              bool takes) const {
    States<Lanes> states;
    if (!Op::spreads || !second) crew.reduce(job.op, piece, teams, states);
    if (!takes) return;

    if (piece.of_long_group() && !second) {
      if (teams.leads()) job.store_partials(crew, cell, states);
    } else if constexpr (Op::spreads) {
      if (second)
        crew.each_slot([&](int slot) VICINAL_HOT { states.set(slot, job.partial(crew, cell - piece.number, slot)); });
      const auto summaries = job.summarize(crew, piece.group, states);
      if (job.keeps_summaries()) {
        if (teams.leads() && piece.number == 0) job.store_summaries(crew, piece.group, summaries);
        return;
      }
      job.op.with_emit([&](auto emit) VICINAL_HOT { crew.template spread<Op>(emit, piece, teams, summaries); });
    } else if (teams.leads()) {
      job.finish(crew, piece.group, states);
    }
  }
};

}  // namespace vicinal::detail::scatter
