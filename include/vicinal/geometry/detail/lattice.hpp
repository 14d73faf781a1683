#pragma once

#include <vicinal/core/status.hpp>
#include <vicinal/geometry/cell.hpp>
#include <vicinal/geometry/detail/pair_test.hpp>

namespace vicinal::detail {

/// The result of a check that runs on the host or in a kernel. `fault` says what is wrong, unless it is `ok`.
struct CheckResult {
  bool ok = true;
  Fault fault = {};
};

/// The cell matrix of the pair test: zero on open axes and past the last dimension.
KOKKOS_INLINE_FUNCTION Matrix periodic_vectors(const Cell& cell, int dimensions) {
  Matrix vectors = {};
  VICINAL_UNROLL
  for (int row = 0; row < 3; ++row) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (row < dimensions && a < dimensions && cell.periodic[row]) vectors[row][a] = cell.vectors[row][a];
    }
  }
  return vectors;
}

/// The translations of a cell, in a short basis and in a frame where that basis is lower triangular.
///
/// In that frame the box with the diagonal as its sides tiles space just as the cell does. So bins can be boxes in any
/// cell, and skew costs nothing.
struct Lattice {
  Matrix cell;            ///< See periodic_vectors.
  Matrix frame;           ///< Orthonormal rows. The periodic axes come first.
  Matrix triangle;        ///< The short basis, in the frame.
  Triple<Shift> to_cell;  ///< The short basis, as shifts of the caller's.
  /// For each short vector, the summed lengths of the cell vectors that make it up, in cutoffs. It bounds the rounding
  /// of a shift.
  Triple<float> weight;
  int periodic_axes;
  bool sheared;  ///< Whether the triangle has more than its diagonal.

  /// With `listed_images` the lattice has no translations, since the caller lists each image as a point. Its
  /// loops are all unrolled, so that a GPU keeps the matrices in registers.
  KOKKOS_FUNCTION CheckResult set(const Cell& given, int dimensions, double cutoff, bool listed_images) {
    *this = {};
    if (may_lack_flags(given)) return {false, Fault::cell_without_flags};
    cell = periodic_vectors(given, dimensions);
    Matrix steps = {};  // to_cell, in a type that cannot overflow
    VICINAL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions || !given.periodic[axis]) continue;
      if (!is_finite(cell[axis])) return {false, Fault::non_finite_cell};
      if (magnitude(cell[axis]) > longest_length * cutoff) return {false, Fault::cell_out_of_range};
      VICINAL_UNROLL
      for (int k = 0; k < 3; ++k) steps[k][axis] = k == periodic_axes ? 1 : 0;
      ++periodic_axes;
    }

    // Lenstra-Lenstra-Lovasz reduction. Each swap shrinks a length by a fixed factor, so it ends quickly.
    VICINAL_ROLLED
    for (int round = 0;; ++round) {
      if (!triangulate(steps)) return {false, Fault::singular_cell};
      if (listed_images) periodic_axes = 0;
      if (!shorten(steps) && !swap_long_for_short(steps)) break;
      if (round == 1000) return {false, Fault::cell_out_of_range};
    }

    VICINAL_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (k >= periodic_axes) continue;
      if (magnitude(steps[k]) > largest_shift) return {false, Fault::cell_out_of_range};
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        to_cell[k][a] = static_cast<int>(steps[k][a]);
        weight[k] += static_cast<float>(Kokkos::fabs(steps[k][a]) * magnitude(cell[a]) / cutoff);
      }
    }
    sheared = triangle[1][0] != 0 || triangle[2][0] != 0 || triangle[2][1] != 0;
    complete_frame();
    return {};
  }

  /// A shift of the short basis as one of the caller's.
  VICINAL_INLINE Shift shift_of(const Shift& wrap) const {
    const auto part = [&](int a) {
      return wrap[0] * to_cell[0][a] + wrap[1] * to_cell[1][a] + wrap[2] * to_cell[2][a];
    };
    return {{part(0), part(1), part(2)}};
  }

 private:
  /// What is left of `v` without its parts along the first `axes` of the frame, with the same bits on every backend.
  VICINAL_INLINE Vector remainder(Vector v, int axes) const {
    VICINAL_UNROLL
    for (int k = 0; k < axes; ++k) {
      const double along = dot(v, frame[k]);
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) v[a] = Kokkos::fma(-along, frame[k][a], v[a]);
    }
    return v;
  }

  VICINAL_INLINE void set_frame_axis(int k, const Vector& v, double v_length) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) frame[k][a] = v[a] / v_length;
  }

  /// Gram-Schmidt. Returns false if the vectors are linearly dependent to within rounding.
  VICINAL_INLINE bool triangulate(const Matrix& steps) {
    VICINAL_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (k >= periodic_axes) continue;
      const Vector v = combine(steps[k], cell), rest = remainder(remainder(v, k), k);
      triangle[k] = {};
      VICINAL_UNROLL
      for (int j = 0; j < k; ++j) triangle[k][j] = dot(v, frame[j]);
      triangle[k][k] = length(rest);
      if (!(triangle[k][k] > 1e-13 * magnitude(v))) return false;
      set_frame_axis(k, rest, triangle[k][k]);
    }
    return true;
  }

  VICINAL_INLINE bool shorten(Matrix& steps) const {
    VICINAL_UNROLL
    for (int k = 1; k < 3; ++k) {
      if (k >= periodic_axes) continue;
      VICINAL_UNROLL
      for (int j = k - 1; j >= 0; --j) {
        if (Kokkos::fabs(triangle[k][j]) <= 0.51 * triangle[j][j]) continue;
        const double times = Kokkos::round(triangle[k][j] / triangle[j][j]);
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) steps[k][a] -= times * steps[j][a];
        return true;
      }
    }
    return false;
  }

  VICINAL_INLINE bool swap_long_for_short(Matrix& steps) const {
    VICINAL_UNROLL
    for (int k = 1; k < 3; ++k) {
      if (k >= periodic_axes) continue;
      const Vector beyond = {{triangle[k][k - 1], triangle[k][k], 0}};
      if (2 * dot(beyond, beyond) >= triangle[k - 1][k - 1] * triangle[k - 1][k - 1]) continue;
      Kokkos::kokkos_swap(steps[k], steps[k - 1]);
      return true;
    }
    return false;
  }

  /// Adds the open axes, which are Cartesian ones wherever the periodic axes allow it.
  VICINAL_INLINE void complete_frame() {
    if (periodic_axes == 0) {
      frame = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
      return;
    }
    VICINAL_UNROLL
    for (int k = 1; k < 3; ++k) {
      if (k < periodic_axes) continue;
      Vector best = {};
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        Vector unit = {};
        unit[a] = 1;
        const Vector rest = remainder(unit, k);
        if (dot(rest, rest) > dot(best, best)) best = rest;
      }
      set_frame_axis(k, best, length(best));
    }
  }
};

}  // namespace vicinal::detail
