#pragma once

#include <Kokkos_MathematicalFunctions.hpp>

#include <vicinal/harmonics/detail/coefficients.hpp>

namespace vicinal::detail::harmonics {

/// A vector as the recursion takes it: z is the polar axis, and for spherical harmonics its length is 1, or 0 at the
/// origin. V is a number, or a SIMD register of them.
template <class V>
struct Direction {
  V axis[3];
  V prefactor;       ///< Multiplies all harmonics. NaN if the vector is not finite.
  V inverse, scale;  ///< Their product is 1 / r, which need not fit the type.

  VICINAL_INLINE V over_r(V value) const { return value * inverse * scale; }
};

/// Which of the caller's axes is the recursion's `axis`.
VICINAL_INLINE constexpr int given_axis(int axis, PolarAxis polar) {
  return polar == PolarAxis::z ? axis : (axis + 2) % 3;
}

/// x, y and z are the recursion's axes. No branch depends on the vector, so loops over this vectorise.
template <class T>
VICINAL_INLINE Direction<T> direction_of(T x, T y, T z, T prefactor, bool solid) {
  prefactor += x * 0 + y * 0 + z * 0;
  if (solid) return {{x, y, z}, prefactor, 1, 1};

  // A power of two brings the squares into range, and rounds nothing.
  constexpr T limit = static_cast<T>(sizeof(T) == 4 ? 0x1p40 : 0x1p400);
  constexpr T step = static_cast<T>(sizeof(T) == 4 ? 0x1p100 : 0x1p600);
  const T size = Kokkos::fabs(x) + Kokkos::fabs(y) + Kokkos::fabs(z);
  const T scale = size > limit ? 1 / step : size < 1 / limit ? step : 1;
  x *= scale;
  y *= scale;
  z *= scale;
  const T inverse = (size > 0 ? T{1} : T{0}) / Kokkos::sqrt(size > 0 ? x * x + y * y + z * z : T{1});
  return {{x * inverse, y * inverse, z * inverse}, prefactor, inverse, scale};
}

}  // namespace vicinal::detail::harmonics
