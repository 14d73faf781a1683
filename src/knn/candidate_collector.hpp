#pragma once

#include "descent.hpp"
#include "tree_job.hpp"

// Collects the candidates of one query from a tree, in all periodic images within reach. The lanes test the points of a
// leaf in the lattice's frame, with a margin for its rounding. The slots that pass are buffered, and then get their
// exact square from the pair test and enter the list.
namespace vicinal::detail::knn {

/// All lanes call it together.
template <class Lanes, int Capacity>
class CandidateCollector {
  using Tree = BoxTree<Lanes>;

 public:
  struct Scratch {
    typename Descent<Lanes, true>::Scratch descent;
    CandidateList<Capacity, true> list;
    Ranking<Capacity> ranking;
    int slots[Capacity + Lanes::width];  ///< Those that passed the test in the frame, and wait for the pair test.
    Candidate resume_after;              ///< When resuming, only candidates that come after this one count.
  };

  int count = 0;  ///< In the list.
  CheckResult image_check;

  VICINAL_INLINE CandidateCollector(const TreeJob& job, const Tree& tree, const Periodicity& periodicity,
                                    const Query& query, Scratch& scratch)
      : job_(job), tree_(tree), periodicity_(periodicity), query_(query), scratch_(scratch) {}

  /// Fills the list with candidates that include the first `want` of those whose square is at most `reach`. If it
  /// `prunes`, it cuts the list back to `want` from time to time, and shrinks the reach to match. If not, it returns
  /// false when the list overflows.
  VICINAL_INLINE bool collect(int want, double reach, bool prunes, bool resumes) {
    count = passed_ = 0;
    image_check = {};
    reach_ = reach;
    tie_square_ = HUGE_VAL;
    resumes_ = resumes;
    int prune_at = want;
    bool fits = true;
    QueryImage query_image = query_.home;
    ImageIterator image_iterator(periodicity_, query_.home, job_.criteria.k);
    do {
      double limit = query_image.widened(reach_);
      const auto loses_tie = [&](double square, std::int64_t box) VICINAL_HOT {
        // Skips a box whose points could at best tie with the last candidate, and all have higher indices. With a cell
        // the box's distance is inexact, so this is only safe for a tie at distance 0.
        return square >= tie_square_ && (periodicity_.open_space || tie_square_ == 0) &&
               job_.forest.lowest_point[box] > tie_point_;
      };
      const auto visit = [&](int leaf) VICINAL_HOT {
        filter_leaf(leaf, query_image.position, limit);
        const bool full = count + passed_ > Capacity - Tree::leaf;
        if (!prunes) return fits = !full;
        if (!full && count + passed_ < prune_at) return true;
        apply_pair_test(query_image.shift);
        if (count < want || (count < prune_at && count <= Capacity - 2 * Tree::leaf)) return true;
        prune(want);
        limit = query_image.widened(reach_);
        prune_at = 2 * want + 8;
        return true;
      };
      Descent<Lanes, true>(job_.forest, tree_, scratch_.descent, prunes)
          .run(query_image.position, limit, loses_tie, visit);
      if (!fits) return false;
      apply_pair_test(query_image.shift);
    } while (image_iterator.advance(reach_, query_image));
    image_check = image_iterator.check_limits();
    return true;
  }

 private:
  VICINAL_INLINE void filter_leaf(int leaf, const Vector& from, double limit) {
    const int first = tree_.first + (leaf << Tree::leaf_bits), size = tree_.first + tree_.size - first;
    // On a CPU, a store whose address waits for the arithmetic would hold up the loads behind it.
    typename Lanes::Ballot ballots[Tree::leaf / Lanes::width];
    VICINAL_UNROLL
    for (int base = 0; base < Tree::leaf; base += Lanes::width) {
      const auto near = job_.forest.slot_squares<Lanes>(first + base + Lanes::thread(), from) <= Lanes::splat(limit);
      ballots[base / Lanes::width] = Lanes::vote(Lanes::both(near, Lanes::first(size - base)));
    }
    VICINAL_UNROLL
    for (int base = 0; base < Tree::leaf; base += Lanes::width) {
      const auto slots = Lanes::numbers() + Lanes::splat(first + base);
      Lanes::compress(ballots[base / Lanes::width], slots, scratch_.slots + passed_);
      passed_ += Lanes::count(ballots[base / Lanes::width]);
    }
  }

  /// Gives the buffered slots their exact squares, and appends those that qualify to the list.
  VICINAL_INLINE void apply_pair_test(const Shift& shift) {
    if (passed_ == 0) return;
    Lanes::sync();
    const int self = job_.criteria.skips_self ? query_.row : -1, first = count;
    const auto belongs = [&](const Candidate& pair) VICINAL_HOT {
      if (pair.square > reach_ || (pair.square >= tie_square_ && pair.point > tie_point_)) return false;
      if (pair.point == self && pair.shift.is_zero()) return false;
      return !resumes_ || Measure{}.precedes(scratch_.resume_after, pair);
    };
    bool all_belong = true;
    each<Lanes>(passed_, [&](int k) VICINAL_HOT {
      const Candidate pair = pair_with(job_.forest, periodicity_, job_.rows.points, query_.x, scratch_.slots[k], shift);
      scratch_.list.set(first + k, pair);
      if (!belongs(pair)) all_belong = false;
    });
    count += passed_;
    passed_ = 0;
    Lanes::sync();
    if (!Lanes::any_thread(!all_belong)) return;
    count =
        scratch_.list.template keep<Lanes>(first, count, [&](int k) VICINAL_HOT { return belongs(scratch_.list[k]); });
  }

  /// Keeps the first `want` candidates, and lowers the reach to the last of them. `tie_square_` becomes the least
  /// square with the same root as that one's.
  VICINAL_INLINE void prune(int want) {
    const Candidate last = scratch_.list.template prune<Lanes>(count, want, Measure{}, scratch_.ranking);
    count = want;
    reach_ = Kokkos::fmin(reach_, last.square * same_root);
    tie_point_ = last.point;
    tie_square_ = last.square;
    const double distance = Kokkos::sqrt(last.square);
    VICINAL_ROLLED
    for (double below = 0; tie_square_ > 0 && Kokkos::sqrt(below = Kokkos::nextafter(tie_square_, 0.0)) == distance;) {
      tie_square_ = below;
    }
  }

  const TreeJob& job_;
  const Tree& tree_;
  const Periodicity& periodicity_;
  const Query& query_;
  Scratch& scratch_;
  int passed_ = 0;
  double reach_ = 0;
  bool resumes_ = false;

  // A candidate at `tie_square_` or beyond can only win by an index of at most `tie_point_`. This keeps the search
  // short where many distances round to the same value, as they do from a far outlier.
  double tie_square_ = HUGE_VAL;
  int tie_point_ = 0;
};

}  // namespace vicinal::detail::knn
