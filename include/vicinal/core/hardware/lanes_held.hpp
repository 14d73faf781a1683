#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/core/hardware/tuning.hpp>

namespace vicinal::detail {

/// A step of elements that the threads of one Part hold in arrays of their own: registers on a GPU, and the stack on a
/// CPU. Element k is in a `slot` of its thread's arrays. A pack is as wide as the Part, or on one thread as the lanes.
template <class Lanes>
struct Held {
  using Part = typename Lanes::Part;
  static constexpr int step = Tuning<Lanes>::step;
  static constexpr int slots = step / Part::threads;

  /// Calls f(slot, valid) for each pack of n elements. A GPU takes the whole step, so that no branch keeps the packs'
  /// loads from overlapping.
  template <class F>
  VICINAL_INLINE static void each_pack(int n, const F& f) {
    if constexpr (Lanes::threads == 1) {
      for (int slot = 0; slot < n; slot += Lanes::width) f(slot, Lanes::first(n - slot));
    } else {
      VICINAL_UNROLL
      for (int slot = 0; slot < slots; ++slot) f(slot, element(slot) < n);
    }
  }

  /// Sets to[slot] = fetch(k) for each of n elements, and to 0 in the rest of their packs.
  template <class Fetch>
  VICINAL_INLINE static void fill(int (&to)[slots], int n, const Fetch& fetch) {
    if constexpr (Lanes::threads == 1) {
      if (n > 0) Lanes::store(to + ((n - 1) & -Lanes::width), Lanes::splat(0));
      for (int k = 0; k < n; ++k) to[k] = fetch(k);
    } else {
      VICINAL_UNROLL
      for (int slot = 0; slot < slots; ++slot) to[slot] = element(slot) < n ? fetch(element(slot)) : 0;
    }
  }

  VICINAL_INLINE static int element(int slot) { return slot * Part::threads + Part::thread(); }

  /// A flag for each element. As bits, they spare a CPU a branch on each, which would be a coin toss.
  class Flags {
   public:
    VICINAL_INLINE void set_pack(int slot, typename Lanes::Mask mask) {
      if constexpr (Lanes::threads == 1) {
        raise(slot, Lanes::set_lanes(mask));
      } else {
        words_[slot] = mask;
      }
    }

    /// For a flag that is not raised yet.
    VICINAL_INLINE void set(int slot, bool flag) {
      if constexpr (Lanes::threads == 1) {
        raise(slot, flag ? 1 : 0);
      } else {
        words_[slot] = flag;
      }
    }

    /// Calls f(slot) for each of this thread's raised flags.
    template <class F>
    VICINAL_INLINE void each(const F& f) const {
      if constexpr (Lanes::threads == 1) {
        for (int first = 0; first < step; first += 64) {
          for (std::uint64_t bits = first == 0 ? words_[0] : words_[1]; bits != 0; bits &= bits - 1) {
            f(first + static_cast<int>(Kokkos::Experimental::countr_zero_builtin(bits)));
          }
        }
      } else {
        VICINAL_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
          if (words_[slot]) f(slot);
        }
      }
    }

    /// The same as f(slot, place), with places counted on from `places` in the order of the Part's elements. All lanes
    /// call it together.
    template <class F>
    VICINAL_INLINE void each_in_order(int& places, const F& f) const {
      if constexpr (Lanes::threads == 1) {
        each([&](int slot) VICINAL_HOT { f(slot, places++); });
      } else {
        VICINAL_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
          const Tally tally = Part::tally(words_[slot]);
          if (words_[slot]) f(slot, places + tally.before);
          places += tally.total;
        }
      }
    }

   private:
    VICINAL_INLINE void raise(int slot, std::uint64_t bits) {
      static_assert(step <= 128);
      words_[0] |= slot < 64 ? bits << slot % 64 : 0;
      words_[1] |= slot < 64 ? 0 : bits << slot % 64;
    }

    std::conditional_t<Lanes::threads == 1, std::uint64_t[2], bool[slots]> words_ = {};
  };
};

}  // namespace vicinal::detail
