#pragma once

#include "../geometry/box_forest.hpp"

// A point's gap is its squared distance to the nearest sample. Each box knows the widest gap under it, so a new sample
// skips every box that is further away than that.
namespace vicinal::detail::sampling {

/// A point with the widest gap among some, and of several that with the lowest index.
struct alignas(16) Farthest {
  double gap;
  int point, slot;

  static constexpr double taken = -1;  ///< The gap of a sample.

  VICINAL_INLINE static Farthest none() { return {taken, INT32_MAX, 0}; }

  VICINAL_INLINE void add(const Farthest& other) {
    if (other.gap > gap || (other.gap == gap && other.point < point)) *this = other;
  }

  template <class Lanes>
  VICINAL_INLINE Farthest of_threads() const {
    if constexpr (Lanes::threads == 1) {
      return *this;
    } else {
      // The upper word nearly always decides.
      const auto upper = static_cast<int>(Kokkos::Experimental::bit_cast_builtin<std::int64_t>(gap) >> 32);
      unsigned leaders = Lanes::flagged(upper == Lanes::greatest(upper));
      if ((leaders & (leaders - 1)) != 0) {
        const int contender = gap == Lanes::largest(gap) ? point : INT32_MAX;
        leaders = Lanes::flagged(contender == Lanes::least(contender));
      }
      return Lanes::from_thread(*this, lowest_bit(leaders));
    }
  }
};

struct GapMemory {
  double* by_slot;
  Farthest* by_box;
};

/// The gaps of one tree. A slot or a box is only ever read by the thread that wrote it.
template <class Lanes>
class Gaps {
  using Tree = BoxTree<Lanes>;

 public:
  /// By level, for the siblings that are open. The top level stays here.
  struct Scratch {
    Farthest farthest[Tree::most_levels][Tree::fan];
    unsigned pending[Tree::most_levels][Lanes::threads];
  };

  Farthest farthest = Farthest::none();

  VICINAL_INLINE Gaps(const BoxForest& forest, const GapMemory& memory, const Tree& tree, Scratch& scratch)
      : forest_(forest), memory_(memory), tree_(tree), scratch_(scratch) {}

  /// Sets each gap to first(point).
  template <class First>
  VICINAL_INLINE void begin(const First& first) {
    const auto all = [&](int level, int box) {
      each<Lanes, Tree::fan>(Tree::fan, [&](int k) { scratch_.farthest[level][k] = Farthest::none(); });
      return tree_.siblings(level, box);
    };
    update(all, [&](int /*slot*/, int point, double& gap) {
      gap = first(point);
      return true;
    });
  }

  /// Lowers each gap to square(slot, point), for one image of a sample. A sample in this tree is marked as taken.
  template <class Square>
  VICINAL_INLINE void narrow(const Viewpoint& viewpoint, int sample_slot, const Square& square) {
    const Vector slack = {{viewpoint.slack, viewpoint.slack, viewpoint.slack}};
    const Vector from = viewpoint.along - slack, to = viewpoint.along + slack;
    const double shrink = viewpoint.slack > 0 ? 1 - 4 * frame_rounding : 1;
    const int own = sample_slot - tree_.first;

    const auto within_gap = [&](int level, int box) VICINAL_HOT {
      const std::int64_t place = forest_.place(tree_, level, box);
      const unsigned siblings = tree_.siblings(level, box);
      Farthest* const open = scratch_.farthest[level];
      double squares[Tree::fan / Lanes::threads];
      VICINAL_UNROLL
      for (int base = 0; base < Tree::fan; base += Lanes::width) {
        Lanes::store(squares + base, forest_.box_squares<Lanes>(place + (base + Lanes::thread()), from, to));
      }
      unsigned within = 0;
      VICINAL_UNROLL
      for (int base = 0; base < Tree::fan; base += Lanes::threads) {
        const int k = base + Lanes::thread();
        if (level < tree_.height - 1) open[k] = (siblings >> k & 1) != 0 ? memory_.by_box[place + k] : Farthest::none();
        within |= Lanes::flagged(squares[base] * shrink < open[k].gap) << base;
      }
      // Once all gaps are 0, nothing else would lead to the sample.
      const auto holder = static_cast<unsigned>((own >> tree_.bits(level)) - box);
      return (within | (own >= 0 && holder < Tree::fan ? 1U << holder : 0)) & siblings;
    };
    update(within_gap, [&](int slot, int point, double& gap) VICINAL_HOT {
      const double before = memory_.by_slot[slot], apart = square(slot, point);
      gap = slot == sample_slot ? Farthest::taken : apart < before ? apart : before;
      return gap < before;
    });
  }

 private:
  /// open(level, first box) says which siblings to visit, and revise(slot, point, gap) whether it changed a gap.
  template <class Open, class Revise>
  VICINAL_INLINE void update(const Open& open, const Revise& revise) {
    if (tree_.size == 0) return;
    int level = tree_.height, box = 0;
    unsigned pending = 0, changed = 0;  // The latter has a bit for each level.
    while (true) {
      if (level < tree_.height) scratch_.pending[level][Lanes::thread()] = pending;
      --level;
      int first = box << Tree::fan_bits;
      pending = open(level, first);

      while (true) {
        if (pending != 0) {
          box = first + lowest_bit(pending);
          pending &= pending - 1;
          if (level > 0) break;
          if (update_leaf(box, revise)) changed |= 1;
          continue;
        }
        const bool differs = (changed >> level & 1) != 0;
        changed &= ~(1U << level);
        const Farthest found = differs ? of_siblings(level) : farthest;
        if (++level == tree_.height) {
          farthest = found;
          return;
        }
        if (differs) note(level, first >> Tree::fan_bits, found);
        changed |= differs ? 1U << level : 0;
        first = first >> Tree::fan_bits & -Tree::fan;
        pending = scratch_.pending[level][Lanes::thread()];
      }
    }
  }

  template <class Revise>
  VICINAL_INLINE bool update_leaf(int leaf, const Revise& revise) {
    const int first = tree_.first + (leaf << Tree::leaf_bits);
    Farthest found = Farthest::none();
    bool changed = false;
    each<Lanes, Tree::leaf>(Kokkos::min(tree_.first + tree_.size - first, +Tree::leaf), [&](int k) VICINAL_HOT {
      Farthest own = {0, forest_.points[first + k], first + k};
      if (revise(own.slot, own.point, own.gap)) {
        memory_.by_slot[own.slot] = own.gap;
        changed = true;
      }
      found.add(own);
    });
    if (!Lanes::any_thread(changed)) return false;
    note(0, leaf, found.of_threads<Lanes>());
    return true;
  }

  VICINAL_INLINE Farthest of_siblings(int level) const {
    Farthest found = Farthest::none();
    each<Lanes, Tree::fan>(Tree::fan, [&](int k) VICINAL_HOT { found.add(scratch_.farthest[level][k]); });
    return found.of_threads<Lanes>();
  }

  VICINAL_INLINE void note(int level, int box, const Farthest& found) {
    if (box % Lanes::threads != Lanes::thread()) return;
    scratch_.farthest[level][box % Tree::fan] = found;
    if (level < tree_.height - 1) memory_.by_box[forest_.place(tree_, level, box)] = found;
  }

  const BoxForest& forest_;
  const GapMemory& memory_;
  const Tree& tree_;
  Scratch& scratch_;
};

}  // namespace vicinal::detail::sampling
