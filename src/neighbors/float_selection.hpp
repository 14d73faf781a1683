#pragma once

#include <vicinal/core/hardware/lanes.hpp>

// Finds the k-th smallest of some floats in fast memory, without moving them. Each step counts those up to a trial value,
// which is interpolated, and then moves one end of the interval to the nearest float. So ties end the search at once.
namespace vicinal::detail {

struct Selection {
  float low, high;  ///< The k-th lies between these, or is one of them.
  float next;       ///< The one after the k-th is at least this.
};

/// `values` holds n floats that are not negative, and has room for whole packs. k is in [1, n). The interval may stay as
/// wide as `tolerance`.
template <class Lanes>
VICINAL_INLINE Selection select_kth(float* values, int n, int k, float largest, float tolerance) {
  using Int = typename Lanes::Int;
  // The bits of such floats have the same order, and taking them from these reverses it.
  constexpr int huge = 0x7f000000;
  each<Lanes, Lanes::width>(-n & (Lanes::width - 1), [&](int extra) { values[n + extra] = PortableLanes::from_bits(huge); });
  Lanes::sync();
  float low = 0, high = largest;
  int before_low = 0, up_to_high = n;
  while (high - low > tolerance) {
    const float share = rough_quotient(static_cast<float>(k - before_low) + 0.5F, static_cast<float>(up_to_high - before_low + 1));
    // Below `high`, whatever the rounding, so that each step leaves out a value.
    const int trial = Kokkos::min(PortableLanes::bits(low + share * (high - low)), PortableLanes::bits(high) - 1);
    const Int zero = Lanes::splat(0);
    Int counts = zero, below = zero, reversed_above = zero;
    each_pack<Lanes>(n, [&](int at) VICINAL_HOT {
      const Int value = Lanes::bits(Lanes::load(values + at));
      const auto is_above = value > Lanes::splat(trial);
      counts = counts + Lanes::where(is_above, zero, Lanes::splat(1));
      below = Lanes::max(below, Lanes::where(is_above, zero, value));
      reversed_above = Lanes::max(reversed_above, Lanes::where(is_above, Lanes::splat(huge) - value, zero));
    });
    const int count = Lanes::total(counts);
    const float last = Lanes::largest(Lanes::from_bits(below));
    const float next = PortableLanes::from_bits(huge - PortableLanes::bits(Lanes::largest(Lanes::from_bits(reversed_above))));
    if (count == k) return {last, last, next};
    if (count < k) {
      low = next;
      before_low = count;
    } else {
      high = last;
      up_to_high = count;
    }
  }
  return {low, high, low};
}

}  // namespace vicinal::detail
