#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/detail/macros.hpp>

namespace vicinal::detail::scatter {

/// 1/K! + x/(K + 1)! + ... up to the term of Last.
template <int K, int Last, class Real>
VICINAL_INLINE Real exponential_series(Real x) {
  constexpr auto coefficient = [] {
    double factorial = 1;
    for (int k = 2; k <= K; ++k) factorial *= k;
    return static_cast<Real>(1 / factorial);
  }();
  if constexpr (K == Last) {
    return coefficient;
  } else {
    return coefficient + x * exponential_series<K + 1, Last>(x);
  }
}

/// e^x within 2 ulp, without branches or calls, so that a CPU's compiler vectorises the loops that use it.
template <class Real>
VICINAL_INLINE Real exponential(Real x) {
#ifdef __CUDA_ARCH__
  return Kokkos::exp(x);
#else
  constexpr bool single = sizeof(Real) == 4;
  using Word = std::conditional_t<single, std::uint32_t, std::uint64_t>;
  constexpr int digits = single ? 23 : 52, bias = single ? 127 : 1023;
  constexpr Real lowest = single ? -104 : -746, highest = single ? 89 : 710;
  // Adding this rounds to an integer, and leaves it in the low bits as a biased exponent.
  constexpr Real rounder = Real{3} * (Word{1} << (digits - 1)) + bias;
  // The first part of ln 2 is short enough to be multiplied exactly.
  constexpr Real ln2_head = single ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  constexpr auto ln2_rest = static_cast<Real>(single ? 1.428606820309417e-6 : 1.9082149292705877e-10);

  // An underflow is slow on some CPUs, and masks of -infinity are common.
  const bool vanishes = x < lowest;
  const Real y = vanishes ? 0 : x > highest ? highest : x;
  const Real n = (y * static_cast<Real>(1.4426950408889634) + rounder) - rounder;
  const Real near_one = exponential_series<0, single ? 7 : 13>((y - n * ln2_head) - n * ln2_rest);

  // 2^n comes in two factors, since the result may be subnormal or infinite.
  const Real first = n * Real{0.5} + rounder, second = (n - (first - rounder)) + rounder;
  const auto power = [](Real rounded) { return Kokkos::bit_cast<Real>(Kokkos::bit_cast<Word>(rounded) << digits); };
  return vanishes ? 0 : near_one * power(first) * power(second);
#endif
}

}  // namespace vicinal::detail::scatter
