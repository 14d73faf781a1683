#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "../operations/sum.hpp"
#include "../stored.hpp"

// The accumulators of sums, with the interface that accumulate.hpp describes.
//
// Atomic additions of floats round differently in each order, while those of integers do not. So a GPU adds reals in
// fixed point. A first pass finds the largest exponent of each bucket's terms, and a second adds each term as a
// multiple of 2^-60 of that scale. The sum then depends only on the set of terms, and each term is off by at most 2^-60
// of the largest. A CPU always adds in the same order, so it adds doubles.
namespace vicinal::detail::scatter {

/// A number in two parts, each of at most 31 bits and a sign. So the parts of `most_entries` terms add up in 64 bits.
struct Limbs {
  std::int64_t high, low;

  VICINAL_INLINE bool operator==(const Limbs& other) const { return ((high ^ other.high) | (low ^ other.low)) == 0; }
};

/// What look_up gives if a term does not depend on its bucket.
struct Nothing {};

/// Most terms need only one of their limbs, so the two have arrays of their own, and a limb of 0 is not added.
struct LimbSums {
  using Term = Limbs;
  std::int64_t *high, *low;

  VICINAL_INLINE static Limbs merge(Limbs a, Limbs b) { return {a.high + b.high, a.low + b.low}; }

  VICINAL_INLINE void add(std::int64_t bucket, Limbs term) const {
    if (term.high != 0) high[bucket] += term.high;
    low[bucket] += term.low;
  }

  VICINAL_INLINE void add_atomically(std::int64_t bucket, Limbs term) const {
    if (term.high != 0) Kokkos::atomic_add(high + bucket, term.high);
    if (term.low != 0) Kokkos::atomic_add(low + bucket, term.low);
  }
};

/// Exact sums, whose high limbs count multiples of 2^32.
struct IntegerSums : LimbSums {
  Storage storage;
  bool counts = false;  ///< Each element counts as 1, so there need be no high limbs.

  template <class F>
  VICINAL_INLINE void with_source(const F& f) const {
    with_stored<std::int64_t>(storage, f);
  }

  VICINAL_INLINE static Nothing look_up(std::int64_t /*bucket*/) { return {}; }

  VICINAL_INLINE Limbs term(std::int64_t value, Nothing /*known*/, std::int64_t /*entry*/) const {
    if (counts) return {0, 1};
    const auto signed_low = static_cast<std::int32_t>(value);
    return {(value >> 32) + (signed_low < 0 ? 1 : 0), signed_low};
  }

  VICINAL_INLINE Sum<std::int64_t>::State total(std::int64_t bucket) const {
    return {high[bucket] + (low[bucket] >> 32), static_cast<std::uint32_t>(low[bucket])};
  }
};

/// A source of floats or doubles, and what is added up for each value.
struct RealSource {
  Storage storage;
  ScatterOp operation;

  template <class F>
  VICINAL_INLINE void with_source(const F& f) const {
    storage == Storage::float32 ? f(float{}) : f(double{});
  }

  VICINAL_INLINE double summand_of(double value) const {
    if (operation < ScatterOp::sum_of_squares) return value;
    return operation == ScatterOp::sum_of_squares ? value * value : Kokkos::log(Kokkos::fabs(value));
  }
};

/// For a CPU, and results of type Real. Those in float hide the rounding errors of a double. For those in double,
/// beside each sum stands that of its errors, which Knuth's two-sum finds exactly.
template <class Real>
struct InOrderSums : RealSource {
  using Term = double;
  static constexpr bool compensated = sizeof(Real) == 8;
  static constexpr int words = compensated ? 2 : 1;
  double* sums;

  /// Only floats have sums in float.
  template <class F>
  VICINAL_INLINE void with_source(const F& f) const {
    if constexpr (compensated) {
      RealSource::with_source(f);
    } else {
      f(float{});
    }
  }

  VICINAL_INLINE static Nothing look_up(std::int64_t /*bucket*/) { return {}; }
  VICINAL_INLINE double term(double value, Nothing /*known*/, std::int64_t /*entry*/) const {
    return compensated ? summand_of(value) : value;
  }

  VICINAL_INLINE void add(std::int64_t bucket, double term) const {
    const double before = sums[words * bucket], after = before + term, taken = after - before;
    sums[words * bucket] = after;
    if (compensated) sums[2 * bucket + 1] += (before - (after - taken)) + (term - taken);
  }

  /// Once a sum has overflowed, its error is NaN.
  VICINAL_INLINE double total(std::int64_t bucket) const {
    const double sum = sums[words * bucket];
    return compensated && Kokkos::isfinite(sums[2 * bucket + 1]) ? sum + sums[2 * bucket + 1] : sum;
  }
};

/// Finds the largest biased exponent among each bucket's terms, taken as doubles.
struct LargestExponents : RealSource {
  using Term = int;
  static constexpr int not_finite = 2047;
  int* exponents;

  /// Few terms raise the exponent, so a plain load saves most atomics. A stale load only causes a needless atomic.
  VICINAL_INLINE int look_up(std::int64_t bucket) const { return exponents[bucket]; }

  VICINAL_INLINE int term(double value, int largest, std::int64_t /*entry*/) const {
    const auto exponent = static_cast<int>(Kokkos::bit_cast<std::int64_t>(summand_of(value)) >> 52 & not_finite);
    return exponent > largest ? exponent : 0;
  }

  VICINAL_INLINE static int merge(int a, int b) { return Kokkos::max(a, b); }
  VICINAL_INLINE void add_atomically(std::int64_t bucket, int exponent) const {
    Kokkos::atomic_max(exponents + bucket, exponent);
  }
};

/// Sums of reals, once their LargestExponents are known. The terms of a bucket with the biased exponent e lie below
/// 2^(e - 1022). The high limb takes the first 30 bits below that bound, and the low limb the next 30. If some term is
/// not finite, the high limb counts those that are +infinity or NaN, and the low limb those that are -infinity or NaN.
struct FixedPointSums : RealSource, LimbSums {
  const int* exponents;

  VICINAL_INLINE int look_up(std::int64_t bucket) const { return exponents[bucket]; }

  VICINAL_INLINE Limbs term(double value, int exponent, std::int64_t /*entry*/) const {
    const double x = summand_of(value);
    if (exponent == LargestExponents::not_finite) {
      return {x < infinite<double> ? 0 : 1, x > -infinite<double> ? 0 : 1};
    }
    const double scaled = times_power_of_two(x, 1022 + 30 - exponent);
    const auto leading = static_cast<int>(scaled);
    return {leading, static_cast<int>(Kokkos::nearbyint((scaled - leading) * 0x1p30))};
  }

  VICINAL_INLINE double total(std::int64_t bucket) const {
    const int exponent = exponents[bucket];
    if (exponent == LargestExponents::not_finite) {
      return (high[bucket] != 0 ? infinite<double> : 0) - (low[bucket] != 0 ? infinite<double> : 0);
    }
    // Carry first, or the two limbs could cancel after their conversion to double has rounded them.
    const std::int64_t leading = high[bucket] + (low[bucket] >> 30), rest = low[bucket] & ((1 << 30) - 1);
    return times_power_of_two(static_cast<double>(leading) * 0x1p30 + static_cast<double>(rest), exponent - 1022 - 60);
  }

 private:
  /// In two steps, since the power itself may lie outside the range of a double.
  VICINAL_INLINE static double times_power_of_two(double x, int power) {
    const auto factor = [](int n) { return Kokkos::bit_cast<double>(std::int64_t{n + 1023} << 52); };
    return x * factor(power / 2) * factor(power - power / 2);
  }
};

}  // namespace vicinal::detail::scatter
