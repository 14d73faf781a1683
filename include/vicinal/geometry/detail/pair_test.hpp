#pragma once

#include <vicinal/core/hardware/ieee_arithmetic.hpp>
#include <vicinal/geometry/detail/triple.hpp>

// The one expression that decides a pair, and the bounds within which float arithmetic may decide for it.
namespace vicinal::detail {

/// x[j] - x[i] + S H, where `offset` is combine(S, H). It has the same bits on every backend, and for (j, i, -S)
/// exactly the opposite sign.
VICINAL_INLINE Vector pair_vector(const Vector& xi, const Vector& xj, const Vector& offset) {
  return (xj - xi) + offset;
}

/// Compares lengths rather than squares, so that a reported distance is always below the cutoff.
/// `square` is dot(vector, vector).
VICINAL_INLINE bool within_cutoff(double square, double cutoff) { return Kokkos::sqrt(square) < cutoff; }

// Both the pair test and the binning round in double, by less than 2^-48 of the largest length that they handle.
// Lengths are in cutoffs here.

/// Up to this length, that rounding is small beside float's.
inline constexpr double near_length = 0x1p26;
/// Past this length, a periodic system is refused.
inline constexpr double longest_length = 0x1p36;
/// Bins are wider than the cutoff by more than two points can be misplaced at the longest length.
inline constexpr double bin_margin = 0x1p-10;
/// Keeps the sum of three shifts within an int.
inline constexpr double largest_shift = 0x1p29;

/// A squared distance in float that lies further than this from 1 is on the same side of it as the pair test.
///
/// Positions in a tile are at most w = widest_bin + 1 long. They are rounded at most 6 times, and the expanded square
/// 8 times, which comes to less than 48 w^2 units of 2^-24. A type cutoff adds 2 units. Double rounding adds at most
/// 2^-20 or, if far, 2^-10.
VICINAL_INLINE float float_error_bound(double widest_bin, bool far) {
  return static_cast<float>(0x1p-18 * (widest_bin + 1) * (widest_bin + 1) + (far ? 0x1p-8 : 0));
}

}  // namespace vicinal::detail
