#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/macros.hpp>

namespace vicinal::detail {

/// (1 + x + x^2/2! + ... + x^Last/Last!) / 2^Shift, from the term of K on and divided by x^K.
template <int K, int Last, int Shift, class Real>
VICINAL_INLINE Real exponential_series(Real x) {
  constexpr auto coefficient = [] {
    auto divisor = static_cast<double>(std::uint64_t{1} << Shift);
    for (int k = 2; k <= K; ++k) divisor *= k;
    return static_cast<Real>(1 / divisor);
  }();
  if constexpr (K == Last) {
    return coefficient;
  } else {
    return coefficient + x * exponential_series<K + 1, Last, Shift>(x);
  }
}

/// e^x within 2 ulp, for x up to 60. Far above that it is infinite too early, but softmax asks for no more than 1.
/// It has no branches or calls, so that a CPU's compiler vectorises the loops that use it.
template <class Real>
VICINAL_INLINE Real exponential(Real x) {
#ifdef __CUDA_ARCH__
  return Kokkos::exp(x);
#else
  constexpr bool single = sizeof(Real) == 4;
  using Word = std::conditional_t<single, std::uint32_t, std::uint64_t>;
  // The result is 2^(n + shift) times a series that is divided by 2^shift, which lets it be subnormal.
  constexpr int digits = single ? 23 : 52, bias = single ? 127 : 1023, shift = single ? 32 : 60;
  // At these ends the power has the bits of zero and of infinity.
  constexpr auto lowest = static_cast<Real>(-(bias + shift) * 0.6931471805599453);
  constexpr auto highest = static_cast<Real>((bias + 1 - shift) * 0.6931471805599453);
  // Adding this rounds to an integer, and leaves it in the low bits as an exponent.
  constexpr Real rounder = Real{3} * (Word{1} << (digits - 1)) + bias + shift;
  // The first part of ln 2 is short enough to be multiplied exactly.
  constexpr Real ln2_head = single ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  constexpr auto ln2_rest = static_cast<Real>(single ? 1.428606820309417e-6 : 1.9082149292705877e-10);

  const Real raised = x < lowest ? lowest : x, y = raised > highest ? highest : raised;
  const Real rounded = y * static_cast<Real>(1.4426950408889634) + rounder, n = rounded - rounder;
  const Real series = exponential_series<0, single ? 7 : 13, shift>((y - n * ln2_head) - n * ln2_rest);
  return series * Kokkos::bit_cast<Real>(Kokkos::bit_cast<Word>(rounded) << digits);
#endif
}

}  // namespace vicinal::detail
