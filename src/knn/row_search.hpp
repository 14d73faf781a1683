#pragma once

#include "candidate_collector.hpp"

// The general kNN kernels, for any k and any input. All lanes of a task work on one query at a time, in double: a
// CandidateCollector gathers candidates from the tree into fast memory, where they are ranked and written. A row with
// more than Chunk neighbours is found in several searches, each of which resumes after the last neighbour of the one
// before.
namespace vicinal::detail::knn {

/// Capacity is the room for candidates, which is larger than Chunk.
template <int Chunk, int Capacity>
struct RowSearch : TreeJob {
  static constexpr int chunk = Chunk;

  template <class Lanes>
  using Scratch = typename CandidateCollector<Lanes, Capacity>::Scratch;

  /// A reach that probably holds a chunk of neighbours, and how many guesses to try. With a fixed reach the boxes can
  /// be visited in any order, and the candidates are ranked only once. A guess that holds too many or too few is
  /// adjusted, and after the last try the search shrinks its reach as it goes.
  struct Guess {
    double reach;
    int tries;
  };

  /// Finds and writes one row. Returns the square of the last neighbour of the first chunk.
  template <class Lanes>
  VICINAL_INLINE double write_row(int system, int row, Guess guess, Scratch<Lanes>& scratch) const {
    const BoxForest::System& own = forest.systems[system];
    const BoxTree<Lanes> tree = forest.tree<Lanes>(system);
    const Query query = query_of(own, row);
    CandidateCollector<Lanes, Capacity> collector(*this, tree, own.periodicity, query, scratch);
    double first_reach = criteria.square;
    int done = 0;
    int* const gave_up = &forest.ranges.state->gave_up;
    while (tree.size > 0 && !Lanes::any_thread(*static_cast<volatile int*>(gave_up) != 0)) {
      const int want = Kokkos::min(criteria.k - done, +Chunk);
      const bool guesses = guess.tries-- > 0, guesses_short = guesses && guess.reach < criteria.square;
      const double reach = guesses_short ? guess.reach : criteria.square;
      const bool fits = collector.collect(want, reach, !guesses, Chunk > 32 && done > 0);
      if (!collector.image_check.ok) {
        if (Lanes::thread() == 0) forest.ranges.status.record_offender(collector.image_check.fault, system);
        Kokkos::atomic_store(gave_up, 1);
        done = 0;
        break;
      }
      const int count = collector.count;
      guess.reach = reach * (fits ? 1.5 : 0.5);
      if (!fits || (guesses_short && count < want)) continue;

      scratch.list.template rank<Lanes>(count, Measure{}, scratch.ranking);
      const Candidate last =
          count < want ? Candidate{criteria.square, 0, {}} : scratch.list[scratch.ranking.order[want - 1]];
      if (guesses_short && last.square * same_root > reach) continue;
      if (done == 0) first_reach = last.square;
      each<Lanes, Chunk>(Kokkos::min(count, want), [&](int rank) VICINAL_HOT {
        rows.put(row, done + rank, scratch.list[scratch.ranking.order[rank]], Measure{}, &own.periodicity.lattice.cell);
      });
      done += Kokkos::min(count, want);
      Lanes::sync();
      if (count < want || done == criteria.k) break;
      if (Lanes::thread() == 0) scratch.resume_after = last;
      guess.tries = 0;
    }
    rows.finish<Lanes>(row, done, forest.ranges.status);
    return first_reach;
  }
};

/// The rows that a GroupSearch could not decide, shared out evenly among the tasks.
struct DeferredRows : RowSearch<32, 128> {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const std::int64_t count = forest.ranges.state->deferred, share = blocks_of(count, tasks);
    VICINAL_ROLLED
    for (std::int64_t k = task * share; k < Kokkos::min(count, (task + 1) * share); ++k) {
      const auto row = static_cast<int>(sorted.spare[k] & INT32_MAX);
      const auto reach =
          Kokkos::Experimental::bit_cast_builtin<float>(static_cast<std::uint32_t>(sorted.spare[k] >> 32));
      write_row<Lanes>(queries.system_of(row, forest.ranges.systems), row, {reach, reach >= 0 ? 1 : 0}, scratch);
    }
  }
};

/// All rows, where k is too large for a GroupSearch. Each query guesses its reach from those before it on the curve.
struct LongRows : RowSearch<192, 352> {
  double safety_factor;  ///< The guess is this times a running mean of the earlier queries' reaches.

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    each_run<Lanes>(task, [&](const SystemTask& own, int begin, int end) VICINAL_HOT {
      const CurveOrder order(queries, own.first, own.size());
      double typical = -1;
      VICINAL_ROLLED
      for (int place = begin; place < end; ++place) {
        const int row = order.point_of(sorted.items[place]);
        if (row >= forest.ranges.state->rows) continue;
        const double last = write_row<Lanes>(own.system, row, {typical * safety_factor, typical >= 0 ? 2 : 0}, scratch);
        typical = typical < 0 || 4 * last < typical ? last : typical / 2 + last / 2;
      }
    });
  }
};

}  // namespace vicinal::detail::knn
