#pragma once

#include "descent.hpp"
#include "rows.hpp"

namespace vicinal::detail::knn {

struct Query {
  Vector x;
  Viewpoint home;
  double clearance;  ///< Squared. A search that reaches less far needs no other image.
  int row;
};

/// Collects the candidates of one query from all images of a tree. Leaves are sifted in the frame, and what passes gets
/// the square of the pair test.
template <class Lanes, int Capacity>
class Seeker {
  using Tree = BoxTree<Lanes>;

 public:
  struct Scratch {
    typename Descent<Lanes>::Scratch descent;
    Shortlist<Capacity, true> list;
    Ranking<Capacity> ranking;
    int slots[Capacity + Lanes::width];  ///< Those that passed, and are not in the list yet.
    int counting[Tree::leaf];
    Candidate floor;  ///< If there is one, candidates must follow it.
  };

  int count = 0;  ///< In the list.
  Verdict verdict;

  VICINAL_INLINE Seeker(const BoxForest& forest, const Tree& tree, const Tiling& tiling, const Positions& points,
                        const Wanted& wanted, Scratch& scratch)
      : forest_(forest), tree_(tree), tiling_(tiling), points_(points), wanted_(wanted), scratch_(scratch),
        exact_(tiling.exact) {
    each<Lanes>(Tree::leaf, [&](int k) { scratch.counting[k] = k; });
  }

  /// Lists candidates, among them the first `want` of those whose square is at most `reach`. Unless it `narrows` its
  /// reach as it goes, it fails if they do not all fit.
  VICINAL_INLINE bool collect(const Query& query, int want, double reach, bool narrows, bool has_floor) {
    count = 0;
    verdict = {};
    int passed = 0, tie_end = 0;  // One past the last point that the list kept, once it has been narrowed.
    double tie_square = HUGE_VAL;
    bool fits = true;
    Viewpoint viewpoint = query.home;
    Viewpoints viewpoints(tiling_, query.home, wanted_.k);
    while (true) {
      double limit = viewpoint.widened(reach);
      // Far from an outlier, all distances round to one.
      const auto loses_tie = [&](double square, std::int64_t box) VICINAL_HOT {
        return square >= tie_square && forest_.lowest_point[box] >= tie_end;
      };
      const auto visit = [&](int leaf) VICINAL_HOT {
        passed = sift(leaf, viewpoint.along, limit, passed);
        const bool full = count + passed > Capacity - Tree::leaf;
        if (!narrows) return fits = !full;
        if (!full && (count + passed < want || tie_end != 0)) return true;
        settle(query, viewpoint.shift, reach, has_floor, passed);
        if (count < want) return true;
        const Candidate last = narrow(want);
        reach = Kokkos::fmin(reach, last.square * same_root);
        limit = viewpoint.widened(reach);
        tie_square = exact_ ? last.square : HUGE_VAL;
        tie_end = last.point + 1;
        return true;
      };
      Descent<Lanes>(forest_, tree_, scratch_.descent, narrows).run(viewpoint.along, limit, loses_tie, visit);
      if (!fits) return false;
      settle(query, viewpoint.shift, reach, has_floor, passed);
      if (query.home.widened(reach) < query.clearance) return true;
      if (!viewpoints.advance(reach, viewpoint)) break;
    }
    verdict = viewpoints.verdict();
    return true;
  }

 private:
  VICINAL_INLINE int sift(int leaf, const Vector& from, double limit, int passed) {
    const int first = tree_.first + (leaf << Tree::leaf_bits), size = tree_.first + tree_.size - first;
    VICINAL_UNROLL
    for (int base = 0; base < Tree::leaf; base += Lanes::width) {
      const int at = base + Lanes::thread();
      const auto near = forest_.slot_squares<Lanes>(first + at, from) <= Lanes::splat(limit);
      const auto ballot = Lanes::vote(Lanes::both(near, Lanes::first(size - base)));
      Lanes::compress(ballot, Lanes::load(scratch_.counting + at) + Lanes::splat(first), scratch_.slots + passed);
      passed += Lanes::count(ballot);
    }
    return passed;
  }

  /// Moves the slots that passed into the list.
  VICINAL_INLINE void settle(const Query& query, const Shift& shift, double reach, bool has_floor, int& passed) {
    if (passed == 0) return;
    Lanes::sync();
    const int self = wanted_.skips_self ? query.row : -1;
    const auto settle_all = [&](bool exact) VICINAL_HOT {
      const Vector x = query.x;
      int listed = count;
      VICINAL_ROLLED
      for (int k = Lanes::thread(); k < passed + Lanes::thread(); k += Lanes::threads) {
        const int slot = scratch_.slots[k < passed ? k : 0], point = forest_.points[slot];
        const Shift apart = exact ? Shift{} : shift - forest_.images[slot];
        const Vector v = exact ? forest_.along_of(slot) - x
                               : pair_vector(x, points_[point], combine(apart, tiling_.lattice.cell));
        const Candidate candidate = {dot(v, v), point, apart};
        bool stays = k < passed && candidate.square <= reach && !(point == self && apart.is_zero());
        if (has_floor) stays = stays && wanted_.measure.precedes(scratch_.floor, candidate);
        const Tally tally = Lanes::tally(stays);
        if (stays || Lanes::threads == 1) scratch_.list.set(listed + tally.before, candidate);
        listed += tally.total;
      }
      count = listed;
    };
    exact_ ? settle_all(true) : settle_all(false);
    passed = 0;
    Lanes::sync();
  }

  /// Keeps the first `want`, and returns the last of those.
  VICINAL_INLINE Candidate narrow(int want) {
    scratch_.list.template rank<Lanes>(count, Measure{}, scratch_.ranking);
    const Candidate last = scratch_.list.template of_rank<Lanes>(want - 1, count, scratch_.ranking);
    scratch_.list.template keep_first<Lanes>(want, count, scratch_.ranking);
    count = want;
    return last;
  }

  const BoxForest& forest_;
  const Tree& tree_;
  const Tiling& tiling_;
  const Positions& points_;
  const Wanted& wanted_;
  Scratch& scratch_;
  bool exact_;
};

}  // namespace vicinal::detail::knn
