#pragma once

#include <vicinal/core/hardware/lanes.hpp>

// Finds the k-th smallest of some floats in fast memory, without moving them, by narrowing an interval around it.
namespace vicinal::detail {

struct Selection {
  float low, high;  ///< The k-th lies between these, or is one of them.
  float next;       ///< The one after the k-th is at least this.
};

template <class Lanes>
inline constexpr int selection_step = Lanes::threads > 1 ? 128 : Lanes::width;

/// `values` holds n floats that are not negative, and has room for a whole selection_step. k is in [1, n). The interval
/// may stay as wide as `tolerance`, which must be far above the rounding of `largest`.
template <class Lanes>
VICINAL_INLINE Selection select_kth(float* values, int n, int k, float largest, float tolerance) {
  using Int = typename Lanes::Int;
  // The bits of such floats have the same order, and taking them from these reverses it.
  constexpr int huge = 0x7f000000;
  constexpr int step = selection_step<Lanes>;
  each<Lanes>(-n & (step - 1), [&](int extra) { values[n + extra] = PortableLanes::from_bits(huge); });
  Lanes::sync();
  const auto load = [&](int at) VICINAL_HOT { return Lanes::bits(Lanes::load(values + at + Lanes::thread())); };
  Int held[step / Lanes::width];  // Most often these are all.
  VICINAL_UNROLL
  for (int at = 0; at < step; at += Lanes::width) held[at / Lanes::width] = load(at);
  const auto each_value = [&](const auto& f) VICINAL_HOT {
    VICINAL_UNROLL
    for (const Int& value : held) f(value);
    VICINAL_ROLLED
    for (int at = step; at < n; at += Lanes::width) f(load(at));
  };

  const Int zero = Lanes::splat(0);
  float low = 0, high = largest;
  int below_low = 0, below_high = n, stalls = 0;
  while (high - low > tolerance) {
    // Interpolation takes half as many steps as bisection, unless the values are bunched, as in a crystal.
    const float share = rough_quotient(static_cast<float>(k - below_low), static_cast<float>(below_high - below_low));
    const float middle = low + (stalls < 2 ? share : 0.5F) * (high - low);
    const Int limit = Lanes::splat(PortableLanes::bits(middle));
    Int minus_count = zero;
    each_value([&](const Int& value) VICINAL_HOT { minus_count = minus_count + ((value - limit) >> 31); });
    const int count = -Lanes::total(minus_count);
    stalls += count == below_low || count == below_high ? 1 : 0;
    low = count < k ? middle : low;
    high = count < k ? high : middle;
    below_low = count < k ? count : below_low;
    below_high = count < k ? below_high : count;
    if (count != k) continue;

    Int below = zero, reversed_rest = zero;
    each_value([&](const Int& value) VICINAL_HOT {
      below = Lanes::max(below, Lanes::where(value < limit, value, zero));
      reversed_rest = Lanes::max(reversed_rest, Lanes::where(value < limit, zero, Lanes::splat(huge) - value));
    });
    const float last = Lanes::largest(Lanes::from_bits(below));
    return {last, last,
            PortableLanes::from_bits(huge - PortableLanes::bits(Lanes::largest(Lanes::from_bits(reversed_rest))))};
  }
  return {low, high, low};
}

}  // namespace vicinal::detail
