#pragma once

#include "../geometry/box_forest.hpp"

// A depth-first traversal of one tree, which visits the leaves within a squared distance of one position. All lanes
// follow the same path, and share the work of testing the children of a box. The stack is a bit mask for each level, of
// the children that are still to be visited.
namespace vicinal::detail::knn {

/// With SkipsByThread, `skip` needs no cooperation between threads, so it can test all siblings at once.
template <class Lanes, bool SkipsByThread>
class Descent {
  using Tree = BoxTree<Lanes>;
  using Bits = typename Lanes::Bits;

 public:
  /// No thread reads what another wrote.
  struct Scratch {
    double squares[Tree::most_levels][Tree::fan];
    Bits pending[Tree::most_levels][Lanes::threads];
  };

  /// With `nearest_first` the limit may shrink on the way. Without, the order is that of the tree, which is cheaper.
  VICINAL_INLINE Descent(const BoxForest& forest, const Tree& tree, Scratch& scratch, bool nearest_first)
      : forest_(forest), tree_(tree), scratch_(scratch), nearest_first_(nearest_first) {}

  /// Calls visit(leaf) until that returns false, beginning with `first_leaf` if it is not negative. When the nearest
  /// come first, skip(square, place) can rule out a box that is within the limit.
  template <class Skip, class Visit>
  VICINAL_INLINE void run(const Vector& from, const double& limit, const Skip& skip, const Visit& visit,
                          int first_leaf = -1) {
    int level = tree_.height, first = 0;
    Bits pending = 0;
    // Opens a box, or at first the whole tree.
    const auto open = [&](int box) VICINAL_HOT {
      if (level < tree_.height) scratch_.pending[level][Lanes::thread()] = pending;
      first = box << Tree::fan_bits;
      --level;
      pending = test_siblings(level, first, from, limit, level == 0 ? first_leaf - first : -1);
    };
    for (int leaf = first_leaf; leaf < 0 || visit(leaf);) {
      int box = 0;
      bool opens = level == tree_.height;
      for (leaf = -1; leaf < 0;) {
        if (opens) open(box);
        opens = false;
        if (pending == 0) {
          if (++level == tree_.height) return;
          first = first >> Tree::fan_bits & -Tree::fan;
          pending = scratch_.pending[level][Lanes::thread()];
          continue;
        }
        double square = 0;
        const int child = nearest_first_ ? take_nearest(level, first, square) : lowest_bit(pending);
        pending = square > limit ? 0 : pending & ~(Bits{1} << child);
        box = first + child;
        if (square > limit) continue;
        if (nearest_first_ && skip(square, forest_.place(tree_, level, box))) {
          if constexpr (SkipsByThread) pending = without_skipped(level, first, pending, skip);
          continue;
        }
        opens = level > 0;
        if (!opens) leaf = box;
      }
    }
  }

 private:
  /// Returns a bit for each box within the limit, among the siblings from `first` on, except the child `left_out`.
  VICINAL_INLINE Bits test_siblings(int level, int first, const Vector& from, double limit, int left_out) {
    const std::int64_t place = forest_.place(tree_, level, first);
    Bits within = 0;
    VICINAL_UNROLL
    for (int base = 0; base < Tree::fan; base += Lanes::width) {
      const auto squares = forest_.boxes_at<Lanes>(place + (base + Lanes::thread())).squares_from(from, from);
      within |= Lanes::set_lanes(squares <= Lanes::splat(limit)) << base;
      if (nearest_first_) Lanes::store(scratch_.squares[level] + base + Lanes::thread(), squares);
    }
    within &= tree_.siblings(level, first);
    if (left_out >= 0 && left_out < Tree::fan) within &= ~(Bits{1} << left_out);
    if (nearest_first_) {
      each<Lanes, Tree::fan>(Tree::fan, [&](int k) VICINAL_HOT {
        double& square = scratch_.squares[level][k];
        square = (within >> k & 1) != 0 ? square : HUGE_VAL;
      });
    }
    return within;
  }

  /// Removes the nearest sibling from scratch, and returns its number and its square. Of boxes at the same positive
  /// distance it takes the one with the lowest point index, since that point would win a tie.
  VICINAL_INLINE int take_nearest(int level, int first, double& square) {
    double* const squares = scratch_.squares[level];
    square = HUGE_VAL;
    VICINAL_UNROLL
    for (int base = 0; base < Tree::fan; base += Lanes::width) {
      const double least = Lanes::smallest(Lanes::load(squares + base + Lanes::thread()));
      square = least < square ? least : square;
    }
    Bits nearest = 0;
    VICINAL_UNROLL
    for (int base = 0; base < Tree::fan; base += Lanes::width) {
      nearest |= Lanes::set_lanes(Lanes::load(squares + base + Lanes::thread()) <= Lanes::splat(square)) << base;
    }
    if ((nearest & (nearest - 1)) != 0 && square > 0 && square < HUGE_VAL)
      nearest = with_lowest_point(level, first, nearest);
    const int child = lowest_bit(nearest);
    if (child % Lanes::threads == Lanes::thread()) squares[child] = HUGE_VAL;
    return child;
  }

  template <class Skip>
  VICINAL_INLINE Bits without_skipped(int level, int first, Bits boxes, const Skip& skip) {
    for (int base = 0; base < Tree::fan; base += Lanes::threads) {
      const int k = base + Lanes::thread();
      const bool goes =
          (boxes >> k & 1) != 0 && skip(scratch_.squares[level][k], forest_.place(tree_, level, first + k));
      if (goes) scratch_.squares[level][k] = HUGE_VAL;
      boxes &= ~(Lanes::flagged(goes) << base);
    }
    return boxes;
  }

  VICINAL_INLINE Bits with_lowest_point(int level, int first, Bits boxes) const {
    const int* const points = forest_.lowest_point + forest_.place(tree_, level, first);
    std::int64_t best = INT64_MAX;
    each<Lanes, Tree::fan>(Tree::fan, [&](int k) {
      if ((boxes >> k & 1) != 0) best = Kokkos::min(best, std::int64_t{points[k]} * Tree::fan + k);
    });
    return Bits{1} << (Lanes::least(best) & (Tree::fan - 1));
  }

  const BoxForest& forest_;
  const Tree& tree_;
  Scratch& scratch_;
  bool nearest_first_;
};

}  // namespace vicinal::detail::knn
