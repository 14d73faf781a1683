#pragma once

#include "../geometry/box_forest.hpp"

// A point's gap is its squared distance to the nearest sample. Each box knows the widest gap under it, so a new sample
// skips every box that is further away than that.
namespace vicinal::detail::sampling {

/// A point with the widest gap among some, and of several that with the lowest index.
struct alignas(16) Farthest {
  double min_square;
  int point, slot;

  static constexpr double taken = -1;  ///< The gap of a sample.

  VICINAL_INLINE static Farthest none() { return {taken, INT32_MAX, -1}; }

  /// The farthest of this thread's share of part(k) for k < n, where n is at most 32.
  template <class Lanes, class Part>
  VICINAL_INLINE static Farthest among(int n, const Part& part) {
    Farthest found = none();
    each<Lanes, 32>(n, [&](int k) VICINAL_HOT {
      const Farthest other = part(k);
      if (Lanes::threads > 1 || other.min_square > found.min_square ||
          (other.min_square == found.min_square && other.point < found.point))
        found = other;
    });
    return found;
  }

  template <class Lanes>
  VICINAL_INLINE Farthest of_threads() const {
    if constexpr (Lanes::threads == 1) {
      return *this;
    } else {
      // The upper word nearly always decides.
      const auto upper = static_cast<int>(Kokkos::Experimental::bit_cast_builtin<std::int64_t>(min_square) >> 32);
      unsigned leaders = Lanes::flagged(upper == Lanes::greatest(upper));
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

/// By level, for the siblings that are open. The top level stays here.
template <class Lanes>
struct MinDistanceScratch {
  Farthest farthest[BoxTree<Lanes>::most_levels][BoxTree<Lanes>::fan];
  unsigned pending[BoxTree<Lanes>::most_levels][Lanes::threads];
};

/// The gaps of one tree. A slot or a box is only ever read by the thread that wrote it. The steps of a sampling wait
/// for each other, so a Flat tree, which has only leaves, is compiled without the way up and down.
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

  /// Sets each gap to first(point).
  template <class First>
  VICINAL_INLINE void begin(const First& first) {
    const auto all = [&](int level, int box) {
      each<Lanes, Tree::fan>(Tree::fan, [&](int k) { scratch_.farthest[level][k] = Farthest::none(); });
      return tree_.siblings(level, box);
    };
    update<true>(all, [&](int /*slot*/, int point) { return first(point); });
  }

  /// Lowers each gap to square(slot, point), for one image of a sample. A sample in this tree is marked as taken.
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
      unsigned within = 0;
      VICINAL_UNROLL
      for (int base = 0; base < Tree::fan; base += Lanes::threads) {
        const int k = base + Lanes::thread();
        if (!is_top(level)) open[k] = box + k < tree_.boxes(level) ? memory_.by_box[place + k] : Farthest::none();
        const Farthest own = open[k];
        const double least = OpenSpace ? squares[base] : squares[base] * (1 - 4 * frame_rounding);
        // Once all gaps are 0, only its slot leads to the sample.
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

  /// open(level, first box) says which siblings to visit, and bound(slot, point) what a gap is at most.
  template <bool First, class Open, class Bound>
  VICINAL_INLINE void update(const Open& open, const Bound& bound) {
    if (tree_.size == 0) return;
    int level = top_, first = 0;
    unsigned changed = 0;  // A bit for each level.
    for (bool opens = true;;) {
      unsigned pending = opens ? open(level, first) : scratch_.pending[level][Lanes::thread()];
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

  /// Returns whether the leaf's farthest point, or its gap, may be another now.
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
