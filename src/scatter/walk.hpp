#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "job.hpp"
#include "merge_tree.hpp"
#include "share_out.hpp"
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
    tiling.each_tile<Lanes>(task, tiling.cells,
                            [&](Position cell, Position tile) VICINAL_HOT { walk<Lanes>(cell, tile); });
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void walk(Position cell, Position tile) const {
    const Candidates candidates = job.cells.candidates(cell);
    const Crew<Lanes> crew(job.layout, job.cells.groups.order(), tile, tiling.column_bits);
    if (!job.cells.groups.current() || candidates.end == 0 || job.takes_slabs()) return;

    // A piece of a long group reaches to the end of its cell, so it is of the last candidate.
    const Position first = second ? candidates.end - 1 : candidates.first;
    share_out(
        teams_for<Lanes>(candidates.end - first), tiling.share_bits, first, candidates.end,
        [&](Position group) VICINAL_HOT { return job.cells.piece(cell, group); },
        [&](const Piece& piece) VICINAL_HOT { return piece.exists() && (!second || piece.of_long_group()); },
        [&](Teams<Lanes> teams, const Piece& piece, bool takes)
            VICINAL_HOT { work_on(crew, teams, cell, piece, takes && !crew.idle()); });
    const Piece last = job.cells.piece(cell, candidates.end - 1);
    if (!second && last.exists() && last.of_long_group()) {
      merge_tree(job, crew, Teams<Lanes>::one(tiling.column_bits), cell - last.number, last,
                 job.arrivals + std::int64_t{tile} * tiling.cells);
    }
  }

  /// As many as leave the average piece a few rounds of loads.
  template <class Lanes>
  VICINAL_INLINE Teams<Lanes> teams_for(Position groups) const {
    const int size_bits = job.cells.bits + 1 - Kokkos::Experimental::bit_width_builtin(groups + groups / 2);
    return Teams<Lanes>::nearest(tiling.column_bits, size_bits - tiling.share_bits);
  }

  template <class Lanes>
  VICINAL_INLINE void work_on(const Crew<Lanes>& crew, Teams<Lanes> teams, Position cell, const Piece& piece,
                              bool takes) const {
    const bool merged = Op::spreads && second;
    States<Lanes> states;
    if (!merged) crew.reduce(job.op, piece, teams, states);
    if (!takes) return;

    if (piece.of_long_group() && !second) {
      if (teams.leads()) job.store_partials(crew, cell, states);
    } else if constexpr (Op::spreads) {
      if (merged)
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
