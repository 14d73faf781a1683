#pragma once

#include <vicinal/geometry/detail/lattice.hpp>

namespace vicinal::detail {

/// The duals of a lattice's short basis, when its cell has become `cell`: duals[k] . v is how many of short vector k
/// there are in v. They are zero past the periodic axes, and not finite if the cell has collapsed.
KOKKOS_INLINE_FUNCTION Matrix dual_vectors(const Lattice& lattice, const Matrix& cell) {
  Matrix directions = lattice.frame, duals = {};
  Vector lengths = {};  // Kept apart, since a volume can overflow.
  VICINAL_UNROLL
  for (int k = 0; k < 3; ++k) {
    if (k >= lattice.periodic_axes) continue;
    const Vector v = combine(lattice.to_cell[k], cell);
    lengths[k] = magnitude(v);
    directions[k] = v * (1 / lengths[k]);
  }
  VICINAL_UNROLL
  for (int k = 0; k < 3; ++k) {
    if (k >= lattice.periodic_axes) continue;
    const Vector normal = cross(directions[(k + 1) % 3], directions[(k + 2) % 3]);
    duals[k] = normal * (1 / (dot(normal, directions[k]) * lengths[k]));
  }
  return duals;
}

/// One system of a Snapshot.
struct SystemCell {
  Matrix vectors;  ///< See periodic_vectors.
  Matrix duals;
  Triple<Shift> to_cell;  ///< See Lattice.
  double span;            ///< The sum of the magnitudes of the vectors.
  double square_half_thickness;
  int first;  ///< Its first point.
  int size;

  VICINAL_INLINE void set_vectors(const Matrix& cell) {
    vectors = cell;
    span = magnitude(cell[0]) + magnitude(cell[1]) + magnitude(cell[2]);
  }

  VICINAL_INLINE void set(const Lattice& lattice, const Matrix& cell) {
    set_vectors(cell);
    duals = dual_vectors(lattice, cell);
    to_cell = lattice.to_cell;
    square_half_thickness =
        0.25 / magnitude({{dot(duals[0], duals[0]), dot(duals[1], duals[1]), dot(duals[2], duals[2])}});
  }

  /// The shift S for which v - S H lies in the short basis's cell around the origin. No other S can leave a vector
  /// shorter than half of thickness().
  VICINAL_INLINE Vector nearest_shift(const Vector& v) const {
    const Vector steps = {{Kokkos::nearbyint(dot(duals[0], v)), Kokkos::nearbyint(dot(duals[1], v)),
                           Kokkos::nearbyint(dot(duals[2], v))}};
    return steps.is_zero() ? Vector{} : combine(steps, to_cell);
  }

  VICINAL_INLINE double thickness() const {
    return 1 / magnitude({{length(duals[0]), length(duals[1]), length(duals[2])}});
  }
};

}  // namespace vicinal::detail
