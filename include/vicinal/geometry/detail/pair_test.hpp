#pragma once

#include <vicinal/core/hardware/ieee_arithmetic.hpp>
#include <vicinal/geometry/detail/triple.hpp>

// The one expression that decides a pair, and the bounds within which float arithmetic may decide for it.
namespace vicinal::detail {

/// x[j] - x[i] + S H, where `offset` is combine(S, H). It has the same bits on every backend, and for (j, i, -S)
/// exactly the opposite sign.
template <class VectorOrPart>
VICINAL_INLINE VectorOrPart pair_vector(const VectorOrPart& xi, const VectorOrPart& xj, const VectorOrPart& offset) {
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
/// More than two points can be misplaced at the longest length.
inline constexpr double bin_margin = 0x1p-10;
/// Keeps the sum of three shifts within an int.
inline constexpr double largest_shift = 0x1p29;

/// A squared distance in float that lies further than this from a limit is on the same side of it as in double. That
/// holds for limits up to `reach`, where double misplaces two points by at most `slack`.
///
/// `span` is the reach plus the width of the rows' bounding box and of a bin. Coordinates in a tile are rounded at most
/// 8 times at that size, and the expanded square 14 times, which comes to less than 64 span^2 units of 2^-24.
VICINAL_INLINE float float_error_bound(float span, float reach, float slack) {
  return 0x1p-18F * span * span + 4 * slack * (reach + slack);
}

}  // namespace vicinal::detail
