#pragma once

#include <array>
#include <cstdint>

#include <vicinal/geometry/cell.hpp>
#include <vicinal/geometry/detail/triple.hpp>

// The coordinates in which subdomains are boxes.
namespace vicinal::detail {

/// The axes of a decomposition, in a form that stays valid when the cell deforms.
struct Basis {
  int dimensions = 3;
  Triple<bool> periodic = {};
  Triple<Shift> vectors = {};  ///< For each periodic axis, a shift of the caller's cell.

  bool any_periodic() const { return periodic[0] || periodic[1] || periodic[2]; }
};

/// A Basis in one cell. Every rounding is spelled out, so that all ranks and backends get the same bits.
struct Axes {
  Basis basis;
  Matrix duals;
  Vector offset;  ///< The origin's coordinates, on periodic axes.
  Vector weight;  ///< For each basis vector, the summed lengths of the cell vectors that make it up.
  double skew;    ///< At least 1: how much rounding and ghosts grow over those of an orthogonal cell.

  /// Throws InvalidArgument for a cell that is not valid, or has other periodic axes.
  static Axes of(const Basis& basis, const Cell& cell, const std::array<double, 3>& origin);

  VICINAL_INLINE Vector coordinates(const Vector& x) const {
    return Vector{{dot(duals[0], x), dot(duals[1], x), dot(duals[2], x)}} - offset;
  }

  /// In [0, 1] on periodic axes.
  VICINAL_INLINE Vector wrapped(const Vector& x) const {
    Vector u = coordinates(x);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) u[a] -= basis.periodic[a] ? Kokkos::floor(u[a]) : 0.0;
    return u;
  }

  /// The length of one unit of a coordinate, at right angles to its planes.
  double unit(int axis) const;
};

/// The caller's vectors or, if it `may_shorten` them and they are very skewed, a short basis of their lattice.
Basis basis_of(const Cell& cell, int dimensions, bool may_shorten);

inline Vector vector_of(const std::array<double, 3>& parts) { return {{parts[0], parts[1], parts[2]}}; }

/// An integer that sorts as the number does.
VICINAL_INLINE std::int64_t key_of(double value) {
  const auto bits = Kokkos::Experimental::bit_cast_builtin<std::int64_t>(value);
  return bits < 0 ? INT64_MIN - bits : bits;
}

/// `key` lies between the keys of the two infinities.
inline double value_of(std::int64_t key) { return Kokkos::bit_cast<double>(key < 0 ? INT64_MIN - key : key); }

}  // namespace vicinal::detail
