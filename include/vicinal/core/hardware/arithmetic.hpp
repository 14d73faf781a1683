#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/macros.hpp>

// Scalar operations whose quickest form depends on the hardware.
namespace vicinal::detail {

/// The number of the lowest set bit, of which there is one.
template <class Bits>
VICINAL_INLINE int lowest_bit(Bits bits) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Bits) == 4) return __clz(static_cast<int>(__brev(bits)));
#endif
  return Kokkos::Experimental::countr_zero_builtin(static_cast<std::make_unsigned_t<Bits>>(bits));
}

/// The bits of the lanes below `lane`, which may be any number.
template <class Bits>
VICINAL_INLINE Bits bits_below(int lane) {
  return lane <= 0 ? 0 : lane >= int{8 * sizeof(Bits)} ? ~Bits{0} : (Bits{1} << lane) - 1;
}

/// first ? a : b, for a choice that a CPU could not predict and that its compiler would make a branch of.
template <class T>
VICINAL_INLINE T choose(bool first, T a, T b) {
#ifdef __CUDA_ARCH__
  return first ? a : b;
#else
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const Word mask = Word{0} - first;
  return Kokkos::bit_cast<T>((Kokkos::bit_cast<Word>(a) & mask) | (Kokkos::bit_cast<Word>(b) & ~mask));
#endif
}

/// These two are for floats that are not NaN. On x86, fmin and fmax are calls, around which all registers are saved.
VICINAL_INLINE float smaller(float a, float b) {
#ifdef __CUDA_ARCH__
  return fminf(a, b);
#else
  return a < b ? a : b;
#endif
}

VICINAL_INLINE float larger(float a, float b) {
#ifdef __CUDA_ARCH__
  return fmaxf(a, b);
#else
  return a > b ? a : b;
#endif
}

/// 1 / count, for a count of at least 1. A GPU's division spends most of its time on cases that a count cannot be.
VICINAL_INLINE double reciprocal_of_count(double count) {
#ifdef __CUDA_ARCH__
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(count));
  const double error = Kokkos::fma(-count, rough, 1.);
  return Kokkos::fma(rough, Kokkos::fma(error, error, error), rough);
#else
  return 1 / count;
#endif
}

/// 1 / sqrt(x) within a few units of the last place, for a normal x, and infinity for a smaller one. A CPU refines a
/// guess by Newton's method, since its compiler would not vectorise a square root that may have to set errno.
template <class Real>
VICINAL_INLINE Real reciprocal_root(Real x) {
#ifdef __CUDA_ARCH__
  return Kokkos::rsqrt(x);
#else
  constexpr bool wide = sizeof(Real) == 8;
  using Word = std::conditional_t<wide, std::int64_t, std::int32_t>;
  constexpr Word least_normal = Word{1} << (wide ? 52 : 23), infinity = (wide ? 2047 : 255) * least_normal;
  // Halving the bits halves the exponent. This constant then leaves an error of at most 3.5%.
  constexpr auto offset = static_cast<Word>(wide ? 0x5fe6eb50c7b537a9 : 0x5f375a86);
  const auto bits = Kokkos::bit_cast<Word>(x);
  auto y = Kokkos::bit_cast<Real>(offset - static_cast<Word>(static_cast<std::make_unsigned_t<Word>>(bits) / 2));
  const auto refine = [&] { y += y * (Real(0.5) - Real(0.5) * (x * y) * y); };
  refine();
  refine();
  refine();
  if constexpr (wide) refine();
  const Word is_tiny = Word{0} - Word{bits < least_normal};
  return Kokkos::bit_cast<Real>((Kokkos::bit_cast<Word>(y) & ~is_tiny) | (infinity & is_tiny));
#endif
}

/// For estimates. CUDA's exact division may call a routine, and where only some threads of a warp do that, nvcc takes
/// the whole kernel for divergent.
VICINAL_INLINE float rough_quotient(float dividend, float divisor) {
#ifdef __CUDA_ARCH__
  return __fdividef(dividend, divisor);
#else
  return dividend / divisor;
#endif
}

}  // namespace vicinal::detail
