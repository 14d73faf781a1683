#pragma once

#include <vicinal/core/hardware/macros.hpp>

namespace vicinal {

/// The highest degree that a calculator accepts.
inline constexpr int highest_harmonic_degree = 200;

/// What the squares of one degree's spherical harmonics add up to. The names are e3nn's.
enum class HarmonicsNormalization {
  integral,   ///< (2l + 1) / 4 pi, which is orthonormal on the unit sphere.
  component,  ///< 2l + 1.
  norm,       ///< 1, which is Racah's.
};

/// The axis from which the polar angle is measured.
enum class PolarAxis {
  z,  ///< Degree 1 is (y, z, x), as in sphericart.
  y,  ///< Degree 1 is (x, y, z), as in e3nn.
};

/// The conventions of the harmonics. The default is real spherical harmonics that are orthonormal on the unit sphere.
struct HarmonicsOptions {
  bool solid = false;  ///< Multiplies degree l by r^l, which makes it a polynomial.
  HarmonicsNormalization normalization = HarmonicsNormalization::integral;  ///< The scale of each degree.
  PolarAxis polar_axis = PolarAxis::z;  ///< The axis from which the polar angle is measured.

  bool operator==(const HarmonicsOptions&) const = default;
};

/// How many harmonics the degrees from 0 to `l_max` have.
VICINAL_INLINE constexpr int harmonic_count(int l_max) { return (l_max + 1) * (l_max + 1); }

/// Where degree l and order m are among them. Negative orders are sines, and positive ones cosines.
VICINAL_INLINE constexpr int harmonic_slot(int l, int m) { return l * (l + 1) + m; }

}  // namespace vicinal
