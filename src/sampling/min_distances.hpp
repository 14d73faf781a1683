#pragma once

#include "../geometry/box_forest.hpp"

// The state of a farthest-point sampling in one tree. Each slot holds its point's `min_square`, the squared distance to
// the nearest sample so far. Each box holds the point under it with the largest `min_square`. A new sample cannot
// change a box that is further away than that, so an update skips it.
//
// The lanes take the children of a box, or the points of a leaf, one each.
namespace vicinal::detail::sampling {

/// Of some points, the one that is farthest from all samples. Ties go to the lowest index.
struct alignas(16) Farthest {
  double min_square;
  int point, slot;

  static constexpr double taken = -1;  ///< The `min_square` of a point that is already a sample.

  VICINAL_INLINE static Farthest none() { return {taken, INT32_MAX, -1}; }

  /// The farthest of this thread's share of part(k) for k < n, where n is at most warp_threads.
  template <class Lanes, class Part>
  VICINAL_INLINE static Farthest among(int n, const Part& part) {
    Farthest found = none();
    each<Lanes, warp_threads>(n, [&](int k) VICINAL_HOT {
      const Farthest other = part(k);
      if (Lanes::threads > 1 || other.min_square > found.min_square ||
          (other.min_square == found.min_square && other.point < found.point))
        found = other;
    });
    return found;
  }

  /// The farthest over all threads.
  template <class Lanes>
  VICINAL_INLINE Farthest of_threads() const {
    if constexpr (Lanes::threads == 1) {
      return *this;
    } else {
      // The upper 32 bits nearly always decide, which saves a reduction in double.
      const auto upper = static_cast<int>(Kokkos::Experimental::bit_cast_builtin<std::int64_t>(min_square) >> 32);
      auto leaders = Lanes::flagged(upper == Lanes::greatest(upper));
      if ((leaders & (leaders - 1)) != 0) {
        const int contender = min_square == Lanes::largest(min_square) ? point : INT32_MAX;
        leaders = Lanes::flagged(contender == Lanes::least(contender));
      }
      return Lanes::from_thread(*this, lowest_bit(leaders));
    }
  }
};

struct MinDistanceMemory {
  double* by_slot;
  Farthest* by_box;
};

/// The stack of an update: for each level, the siblings on the current path, and which are still to be visited. The top
/// level is kept only here, and not in MinDistanceMemory.
template <class Lanes>
struct MinDistanceScratch {
  Farthest farthest[BoxTree<Lanes>::most_levels][BoxTree<Lanes>::fan];
  typename Lanes::Bits pending[BoxTree<Lanes>::most_levels][Lanes::threads];
};

/// A slot or a box is only read by the thread that wrote it, so no synchronisation is needed. The latency of an update
/// limits the whole sampling, so a Flat tree, whose top level is its leaves, is compiled without the descent.
template <class Lanes, bool Flat>
class MinDistances {
  using Tree = BoxTree<Lanes>;

 public:
  Farthest farthest = Farthest::none();

  VICINAL_INLINE MinDistances(const BoxForest& forest, const MinDistanceMemory& memory, const Tree& tree,
                              MinDistanceScratch<Lanes>& scratch)
      : forest_(forest), memory_(memory), tree_(tree), scratch_(scratch), top_(Flat ? 0 : tree.height - 1) {
    VICINAL_UNROLL
    for (int base = 0; base < Tree::fan; base += Lanes::width) {
      top_boxes_[base / Lanes::width] = forest.boxes_at<Lanes>(forest.place(tree, top_, base + Lanes::thread()));
    }
  }

  /// Sets each point's `min_square` to first(point).
  template <class First>
  VICINAL_INLINE void begin(const First& first) {
    const auto all = [&](int level, int box) {
      each<Lanes, Tree::fan>(Tree::fan, [&](int k) { scratch_.farthest[level][k] = Farthest::none(); });
      return tree_.siblings(level, box);
    };
    update<true>(all, [&](int /*slot*/, int point) { return first(point); });
  }

  /// Lowers each `min_square` to at most square(slot, point), for one image of a sample. If the sample is in this tree,
  /// it is marked as taken.
  template <bool OpenSpace, class Square>
  VICINAL_INLINE void add_sample(const QueryImage& query_image, int sample_slot, const Square& square) {
    const Vector slack = {{query_image.slack, query_image.slack, query_image.slack}};
    const Vector from = OpenSpace ? query_image.position : query_image.position - slack;
    const Vector to = OpenSpace ? query_image.position : query_image.position + slack;

    const auto boxes_to_visit = [&](int level, int box) VICINAL_HOT {
      const std::int64_t place = forest_.place(tree_, level, box);
      Farthest* const open = scratch_.farthest[level];
      double squares[Tree::fan / Lanes::threads];
      VICINAL_UNROLL
      for (int base = 0; base < Tree::fan; base += Lanes::width) {
        const auto boxes =
            is_top(level) ? top_boxes_[base / Lanes::width] : forest_.boxes_at<Lanes>(place + (base + Lanes::thread()));
        Lanes::store(squares + base, boxes.squares_from(from, to));
      }
      typename Lanes::Bits within = 0;
      VICINAL_UNROLL
      for (int base = 0; base < Tree::fan; base += Lanes::threads) {
        const int k = base + Lanes::thread();
        if (!is_top(level)) open[k] = box + k < tree_.boxes(level) ? memory_.by_box[place + k] : Farthest::none();
        const Farthest own = open[k];
        const double least = OpenSpace ? squares[base] : squares[base] * (1 - 4 * frame_rounding);
        // If the distances in the sample's own box are all 0, the first test fails, but the sample must still be
        // marked.
        within |= Lanes::flagged(least < own.min_square || own.slot == sample_slot) << base;
      }
      return within;
    };
    update<false>(boxes_to_visit, [&](int slot, int point) VICINAL_HOT {
      return slot == sample_slot ? Farthest::taken : square(slot, point);
    });
  }

 private:
  VICINAL_INLINE bool is_top(int level) const { return Flat || level == top_; }

  /// Goes depth first through the tree, and recomputes each box above a leaf that changed. open(level, first box)
  /// returns a bit for each sibling to visit, and bound(slot, point) the value to lower a point's `min_square` to.
  template <bool First, class Open, class Bound>
  VICINAL_INLINE void update(const Open& open, const Bound& bound) {
    if (tree_.size == 0) return;
    int level = top_, first = 0;
    unsigned changed = 0;  // A bit for each level.
    for (bool opens = true;;) {
      typename Lanes::Bits pending = opens ? open(level, first) : scratch_.pending[level][Lanes::thread()];
      opens = !Flat && level > 0 && pending != 0;
      if (opens) {
        scratch_.pending[level][Lanes::thread()] = pending & (pending - 1);
        first = (first + lowest_bit(pending)) << Tree::fan_bits;
        --level;
        continue;
      }
      VICINAL_ROLLED
      for (; pending != 0; pending &= pending - 1)
        changed |= update_leaf<First>(first + lowest_bit(pending), bound) ? 1 : 0;

      Farthest found = farthest;
      const bool differs = (changed >> level & 1) != 0;
      if (differs) {
        const auto sibling = [&](int k) VICINAL_HOT { return scratch_.farthest[level][k]; };
        found = Farthest::among<Lanes>(Tree::fan, sibling).template of_threads<Lanes>();
      }
      if (is_top(level)) {
        farthest = found;
        return;
      }
      changed = (changed & ~(1U << level)) | (differs ? 2U << level : 0);
      ++level;
      if (differs) note(level, first >> Tree::fan_bits, found);
      first = first >> Tree::fan_bits & -Tree::fan;
    }
  }

  /// Returns whether the leaf's farthest point came nearer, so that the boxes above it need recomputing.
  template <bool First, class Bound>
  VICINAL_INLINE bool update_leaf(int leaf, const Bound& bound) {
    const int first = tree_.first + (leaf << Tree::leaf_bits);
    const int place = leaf & (Tree::fan - 1);
    const int holder =
        Lanes::from_thread(scratch_.farthest[0][Lanes::threads > 1 ? Lanes::thread() : place].slot, place);
    bool changed = First;
    const auto revised = [&](int k) VICINAL_HOT {
      const int slot = first + k, point = forest_.points[slot];
      const double before = First ? HUGE_VAL : memory_.by_slot[slot], most = bound(slot, point);
      const bool falls = First || most < before;
      if (falls) memory_.by_slot[slot] = most;
      changed = changed || (falls && slot == holder);
      return Farthest{falls ? most : before, point, slot};
    };
    const Farthest found = Farthest::among<Lanes>(Kokkos::min(tree_.first + tree_.size - first, +Tree::leaf), revised);
    if (!Lanes::any_thread(changed)) return false;
    note(0, leaf, found.of_threads<Lanes>());
    return true;
  }

  VICINAL_INLINE void note(int level, int box, const Farthest& found) {
    if ((box & (Lanes::threads - 1)) != Lanes::thread()) return;
    scratch_.farthest[level][box & (Tree::fan - 1)] = found;
    if (!is_top(level)) memory_.by_box[forest_.place(tree_, level, box)] = found;
  }

  const BoxForest& forest_;
  const MinDistanceMemory& memory_;
  const Tree& tree_;
  MinDistanceScratch<Lanes>& scratch_;
  int top_;
  BoxPack<Lanes> top_boxes_[Tree::fan / Lanes::width];
};

}  // namespace vicinal::detail::sampling
