#pragma once

#include "seeker.hpp"

namespace vicinal::detail::knn {

/// Finds the rows of a few queries, one after another and each on all lanes, up to Chunk neighbours at a time.
///
/// Queries that follow each other on the curve tend to have their k-th neighbours equally far, so each first tries a fixed reach that follows
/// from those before. That needs no order among the boxes and only one ranking. A wrong guess costs only time.
template <int Chunk, int Capacity>
struct TreeSearch {
  static constexpr int chunk = Chunk;
  static constexpr int resident = Chunk <= 32 ? 24 : 12;
  static constexpr int staged = 8;

  template <class Lanes>
  struct Scratch {
    typename Seeker<Lanes, Capacity>::Scratch seeker;
    Query queries[staged];
  };

  BoxForest forest;
  PointInput queries;
  bool two_sets;
  Wanted wanted;
  Rows rows;
  double allowance;  ///< A guess, over the typical square of the k-th neighbour.
  int task_bits;
  std::int64_t tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const SystemRanges& ranges = forest.ranges;
    const int live = ranges.state->rows;
    rows.finish_spare<Lanes>(ranges, live, task, tasks);
    if (live == 0) return;
    const SystemTask own = ranges.task<Lanes>(two_sets ? ranges.first_queries : ranges.first_points, task_bits, task);
    const int begin = own.first + (own.number << task_bits), end = Kokkos::min(own.end, begin + (1 << task_bits));
    if (begin >= end) return;

    const BoxForest::System& system = forest.systems[own.system];
    const BoxTree<Lanes> tree = forest.tree<Lanes>(own.system);
    Seeker<Lanes, Capacity> seeker(forest, tree, system.tiling, rows.points, wanted, scratch.seeker);
    const CurveOrder order(queries, own.first, own.size());
    const std::uint64_t* const items = two_sets ? forest.sorted_queries.items : forest.sorted_points.items;
    double typical = -1;
    for (int first = begin; first < end; first += staged) {
      const int size = Kokkos::min(end - first, +staged);
      Lanes::sync();
      each<Lanes, staged>(size, [&](int k) VICINAL_HOT {
        const int row = order.point_of(items[first + k]);
        const Vector x = queries.positions[row];
        const Wrapped wrapped = system.tiling.wrap(queries, row, x);
        const double clearance = Kokkos::fmax(system.tiling.clearance(wrapped.along), 0.0);
        scratch.queries[k] = {x, system.home_of(x, wrapped), clearance * clearance, row};
      });
      Lanes::sync();
      for (int k = 0; k < size; ++k) {
        const Query& query = scratch.queries[k];
        if (query.row >= live) continue;
        const int found = tree.size > 0 ? find_row<Lanes>(query, system.tiling, seeker, scratch.seeker, typical) : 0;
        if (!seeker.verdict.ok && Lanes::thread() == 0) ranges.status.record_offender(seeker.verdict.fault, own.system);
        rows.finish<Lanes>(query.row, found, ranges.status);
      }
    }
  }

 private:
  /// Writes the row's pairs, and returns their number.
  template <class Lanes, class SeekerScratch>
  VICINAL_INLINE int find_row(const Query& query, const Tiling& tiling, Seeker<Lanes, Capacity>& seeker,
                              SeekerScratch& scratch, double& typical) const {
    int guesses = typical >= 0 ? 2 : 0;
    double guess = typical * allowance;
    for (int done = 0;;) {
      const int want = Kokkos::min(wanted.k - done, +Chunk);
      const double reach = guesses > 0 ? Kokkos::fmin(guess, wanted.square) : wanted.square;
      const bool fits = seeker.collect(query, want, reach, guesses <= 0, Chunk > 32 && done > 0);
      if (!seeker.verdict.ok) return 0;
      const int count = seeker.count;
      const bool guessed_short = guesses-- > 0 && reach < wanted.square;
      guess = reach * (fits ? allowance : 0.4);
      if (!fits || (guessed_short && count < want)) continue;

      scratch.list.template rank<Lanes>(count, Measure{}, scratch.ranking);
      Candidate last = {wanted.square, 0, {}};
      if (count >= want) last = scratch.list[scratch.ranking.order[want - 1]];
      if (guessed_short && last.square * same_root > reach) continue;
      if (done == 0) typical = typical < 0 || 4 * last.square < typical ? last.square : typical / 2 + last.square / 2;

      each<Lanes, Chunk>(Kokkos::min(count, want), [&](int rank) VICINAL_HOT {
        rows.put(query.row, done + rank, scratch.list[scratch.ranking.order[rank]], Measure{}, &tiling.lattice.cell);
      });
      done += Kokkos::min(count, want);
      Lanes::sync();
      if (count < want || done == wanted.k) return done;
      if (Lanes::thread() == 0) scratch.floor = last;
      guesses = 0;
    }
  }
};

using ShortRows = TreeSearch<32, 96>;
using LongRows = TreeSearch<192, 320>;

}  // namespace vicinal::detail::knn
