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
    Candidate floor;  ///< If there is one, candidates must follow it.
  };

  int count = 0;  ///< In the list.
  Verdict verdict;

  VICINAL_INLINE Seeker(const BoxForest& forest, const Tree& tree, const Tiling& tiling, const Positions& points,
                        const Wanted& wanted, Scratch& scratch)
      : forest_(forest), tree_(tree), tiling_(tiling), points_(points), wanted_(wanted), scratch_(scratch),
        exact_(tiling.exact) {}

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
        if (!full && count + passed < (tie_end == 0 ? want : 2 * want + 16)) return true;
        settle(query, viewpoint.shift, reach, has_floor, passed);
        if (count < want) return true;
        const Candidate last = scratch_.list.template narrow<Lanes>(count, want, Measure{}, scratch_.ranking);
        count = want;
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
    // On a CPU, a store whose address waits for the arithmetic would hold up the loads behind it.
    typename Lanes::Ballot ballots[Tree::leaf / Lanes::width];
    VICINAL_UNROLL
    for (int base = 0; base < Tree::leaf; base += Lanes::width) {
      const auto near = forest_.slot_squares<Lanes>(first + base + Lanes::thread(), from) <= Lanes::splat(limit);
      ballots[base / Lanes::width] = Lanes::vote(Lanes::both(near, Lanes::first(size - base)));
    }
    VICINAL_UNROLL
    for (int base = 0; base < Tree::leaf; base += Lanes::width) {
      const auto slots = Lanes::numbers() + Lanes::splat(first + base);
      Lanes::compress(ballots[base / Lanes::width], slots, scratch_.slots + passed);
      passed += Lanes::count(ballots[base / Lanes::width]);
    }
    return passed;
  }

  /// Moves the slots that passed into the list.
  VICINAL_INLINE void settle(const Query& query, const Shift& shift, double reach, bool has_floor, int& passed) {
    if (passed == 0) return;
    Lanes::sync();
    const int self = wanted_.skips_self ? query.row : -1, first = count;
    const auto belongs = [&](const Candidate& pair) VICINAL_HOT {
      const bool listed = pair.square <= reach && (pair.point != self || !pair.shift.is_zero());
      return has_floor ? listed && Measure{}.precedes(scratch_.floor, pair) : listed;
    };
    bool all_belong = true;
    const auto settle_all = [&](bool exact) VICINAL_HOT {
      const Vector x = query.x;
      each<Lanes>(passed, [&](int k) VICINAL_HOT {
        const int slot = scratch_.slots[k], point = forest_.points[slot];
        const Shift apart = exact ? Shift{} : shift - forest_.images[slot];
        const Vector v = exact ? forest_.along_of(slot) - x
                               : pair_vector(x, points_[point], combine(apart, tiling_.lattice.cell));
        const Candidate pair = {dot(v, v), point, apart};
        scratch_.list.set(first + k, pair);
        all_belong &= belongs(pair);
      });
    };
    exact_ ? settle_all(true) : settle_all(false);
    count += passed;
    passed = 0;
    Lanes::sync();
    if (!Lanes::any_thread(!all_belong)) return;
    count = scratch_.list.template keep<Lanes>(first, count, [&](int k) VICINAL_HOT { return belongs(scratch_.list[k]); });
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
