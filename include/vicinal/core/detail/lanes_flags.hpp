#pragma once

#include <cstdint>

#include <vicinal/core/detail/lanes.hpp>

// Work on up to Most elements that the threads hold in arrays of their own: registers on a GPU, and the stack on a CPU.
// Element k is in a `slot` of its thread's arrays, which have Most / threads of them.
namespace vicinal::detail {

/// Calls f(first, slot) for each pack of n elements, which begins with element `first`. A GPU takes all Most, so that
/// no branch keeps their loads from overlapping.
template <class Lanes, int Most, class F>
VICINAL_INLINE void each_held_pack([[maybe_unused]] int n, const F& f) {
  if constexpr (Lanes::threads == 1) {
    for (int first = 0; first < n; first += Lanes::width) f(first, first);
  } else {
    VICINAL_UNROLL
    for (int slot = 0; slot < Most / Lanes::threads; ++slot) f(slot * Lanes::threads, slot);
  }
}

/// A flag for each held element. As bits, they spare a CPU a branch on each, which would be a coin toss.
template <class Lanes, int Most>
class HeldFlags {
 public:
  /// Once for each pack.
  VICINAL_INLINE void set_pack(int slot, typename Lanes::Mask mask) {
    if constexpr (Lanes::threads == 1) {
      const auto bits = std::uint64_t{Lanes::vote(mask)} << (slot & 63);
      words_[0] |= slot < 64 ? bits : 0;
      words_[1] |= slot < 64 ? 0 : bits;
    } else {
      words_[slot] = mask;
    }
  }

  VICINAL_INLINE void raise_if(int slot, bool flag) {
    if constexpr (Lanes::threads == 1) {
      const auto bit = std::uint64_t{flag} << (slot & 63);
      words_[0] |= slot < 64 ? bit : 0;
      words_[1] |= slot < 64 ? 0 : bit;
    } else {
      words_[slot] = flag;
    }
  }

  /// Calls f(place, k, slot) for each raised flag, with places counted from 0 in the order of k. Returns their number.
  template <class F>
  VICINAL_INLINE int each(const F& f) const {
    int places = 0;
    if constexpr (Lanes::threads == 1) {
      for (int first = 0; first < Most; first += 64) {
        for (std::uint64_t bits = first == 0 ? words_[0] : words_[1]; bits != 0; bits &= bits - 1) {
          const int k = first + static_cast<int>(Kokkos::Experimental::countr_zero_builtin(bits));
          f(places++, k, k);
        }
      }
    } else {
      VICINAL_UNROLL
      for (int slot = 0; slot < held; ++slot) {
        const Tally tally = Lanes::tally(words_[slot]);
        if (words_[slot]) f(places + tally.before, slot * Lanes::threads + Lanes::thread(), slot);
        places += tally.total;
      }
    }
    return places;
  }

  static constexpr int held = Most / Lanes::threads;

 private:
  static_assert(Most <= 128);
  std::conditional_t<Lanes::threads == 1, std::uint64_t[2], bool[held]> words_ = {};
};

}  // namespace vicinal::detail
