#pragma once

#include <vicinal/geometry/detail/lattice.hpp>

#include "system_ranges.hpp"

// Periodic images for searches whose reach is not known beforehand. The points are wrapped once, into the box of the
// lattice's frame (see Lattice). To search another image, the query is moved by a lattice vector instead of the points.
//
// Distances in the frame round differently from the pair test, so they only select candidates, with a margin.
namespace vicinal::detail {

/// A distance in a lattice's frame differs from the pair test's by less than this part of the lengths involved.
inline constexpr double frame_rounding = 0x1p-45;

/// A point, wrapped into the box of a lattice's frame. `position` is in that frame.
struct Wrapped {
  Vector position;
  Vector image;         ///< It stands at x - image H.
  double shift_length;  ///< The sum of the lengths of the terms of image H, which bounds its rounding.
};

/// The periodic translations of one system. A Lattice measures in cutoffs, and these searches have none, so `unit` is
/// the largest component of the cell.
struct Periodicity {
  Lattice lattice;
  double unit;
  /// Whether no axis is periodic. Points then keep their coordinates, and the frame adds no rounding.
  bool open_space;

  KOKKOS_INLINE_FUNCTION CheckResult set(const Cell& cell, int dimensions, bool listed_images) {
    const Matrix vectors = periodic_vectors(cell, dimensions);
    unit = magnitude({{magnitude(vectors[0]), magnitude(vectors[1]), magnitude(vectors[2])}});
    const CheckResult check = lattice.set(cell, dimensions, unit, listed_images);
    open_space = unit == 0;
    if (check.ok && !open_space && (unit < 1e-100 || unit > 1e100)) return {false, Fault::cell_out_of_range};
    // In a longer cell, wrapping a point loses more than the whole width of the cell's thinnest side.
    for (int a = 0; check.ok && a < lattice.periodic_axes; ++a) {
      if (unit > 0x1p44 * lattice.triangle[a][a]) return {false, Fault::cell_out_of_range};
    }
    return check;
  }

  VICINAL_INLINE double length_of(const Vector& steps) const {
    return unit * (Kokkos::fabs(steps[0]) * lattice.weight[0] + Kokkos::fabs(steps[1]) * lattice.weight[1] +
                   Kokkos::fabs(steps[2]) * lattice.weight[2]);
  }

  VICINAL_INLINE Wrapped wrap(const PointInput& set, int point, const Vector& x) const {
    if (open_space) return {x, {}, 0};
    if (set.images.given()) {
      const Vector listed = set.image(point);
      return {x + combine(listed, lattice.cell), listed * -1.0, 3 * unit * magnitude(listed)};
    }
    Vector position = {{dot(lattice.frame[0], x), dot(lattice.frame[1], x), dot(lattice.frame[2], x)}}, steps = {};
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      if (a >= lattice.periodic_axes || (position[a] >= 0 && position[a] < lattice.triangle[a][a])) continue;
      steps[a] = Kokkos::floor(position[a] / lattice.triangle[a][a]);
      VICINAL_UNROLL
      for (int b = 0; b <= a; ++b) position[b] = Kokkos::fma(-steps[a], lattice.triangle[a][b], position[b]);
    }
    if (steps.is_zero()) return {position, {}, 0};
    return {position, combine(steps, lattice.to_cell), length_of(steps)};
  }

  /// The same, for a point that has not been checked yet.
  VICINAL_INLINE Wrapped check_and_wrap(const SystemRanges& ranges, const PointInput& set, int point) const {
    ranges.check_batch(set, point);
    const Vector x = set.positions[point];
    const Wrapped wrapped = wrap(set, point, x);
    if (!is_finite(x)) {
      ranges.reject(Fault::non_finite_coordinate, point);
    } else if (set.is_shifted(point) && !set.is_valid_image(set.image(point), lattice.cell)) {
      ranges.reject(Fault::bad_image, point);
    } else if (magnitude(x) > largest_coordinate || set.is_too_small(magnitude(x), ranges.systems) ||
               !(magnitude(wrapped.image) <= largest_shift)) {
      ranges.reject(Fault::coordinate_out_of_range, point);
    }
    return wrapped;
  }

  /// How far a wrapped point is from the nearest periodic face of the box.
  VICINAL_INLINE double clearance(const Vector& position) const {
    double least = HUGE_VAL;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (a < lattice.periodic_axes)
        least = Kokkos::fmin(least, Kokkos::fmin(position[a], lattice.triangle[a][a] - position[a]));
    }
    return least;
  }
};

/// A wrapped query, moved so that its distances to the wrapped points are those to one of their periodic images.
struct QueryImage {
  Vector position;  ///< In the lattice's frame.
  Shift shift;      ///< A pair's shift is this, less the Wrapped::image of its point.
  double slack;     ///< Bounds the frame's rounding of a distance, apart from the part that grows with it.

  /// A limit for squares in the frame, which lets through every pair whose exact square is at most `square`.
  VICINAL_INLINE double widened(double square) const {
    if (slack == 0) return square;
    // From 2^24 slacks on, the factor below covers the slack, which saves the root.
    if (square < slack * slack * 0x1p48) square = (Kokkos::sqrt(square) + slack) * (Kokkos::sqrt(square) + slack);
    return Kokkos::fmin(square * (1 + 0x1p-22), largest_square);
  }

  static constexpr double largest_square = 1e308;
};

/// Steps through the images that can hold one of a query's k nearest pairs. It goes outwards along each axis, so that a
/// search has shrunk its reach before it comes to the far ones.
class ImageIterator {
 public:
  VICINAL_INLINE ImageIterator(const Periodicity& periodicity, const QueryImage& home, double k)
      : periodicity_(periodicity), home_(home), k_(k) {}

  /// Moves on to the next image that may hold a pair whose square is at most `reach`, or returns false. The caller
  /// searches `home` before the first call.
  VICINAL_INLINE bool advance(double reach, QueryImage& query_image) {
    if (visited_ == 0) {
      const double clearance = periodicity_.clearance(home_.position);
      if (clearance > 0 && home_.widened(reach) < clearance * clearance) return false;
    }
    VICINAL_ROLLED
    for (int axis = 0; axis < periodicity_.lattice.periodic_axes; ++axis) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) turn_[a] = a < axis ? 0 : turn_[a] + (a == axis ? 1 : 0);
      if (reaches(reach, query_image)) {
        ++visited_;
        return check_limits().ok;
      }
    }
    return false;
  }

  /// Fails if advance() stopped early, because there were too many images or a shift was too large.
  VICINAL_INLINE CheckResult check_limits() const {
    if (too_far_) return {false, Fault::cell_out_of_range};
    return {static_cast<double>(visited_) <= most_images + 64 * k_, Fault::too_many_images};
  }

 private:
  static constexpr double most_images = 0x1p21;

  /// Sets `query_image` to the image that `turn_` names, and returns whether it is worth searching.
  VICINAL_INLINE bool reaches(double reach, QueryImage& query_image) {
    const Lattice& lattice = periodicity_.lattice;
    Vector position = home_.position, steps = {}, gaps = {};
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      if (a >= lattice.periodic_axes) continue;
      const double side = lattice.triangle[a][a];
      const double centre = position[a] == home_.position[a] ? 0 : Kokkos::floor(position[a] / side);
      const int away = (turn_[a] & 1) != 0 ? (turn_[a] + 1) / 2 : -turn_[a] / 2;
      steps[a] = centre + (position[a] - centre * side < side / 2 ? -away : away);
      VICINAL_UNROLL
      for (int b = 0; b <= a; ++b) position[b] = Kokkos::fma(-steps[a], lattice.triangle[a][b], position[b]);
      if (away != 0) gaps[a] = Kokkos::fmax(Kokkos::fmax(-position[a], position[a] - side), 0.0);
    }
    query_image.position = position;
    query_image.slack = home_.slack + frame_rounding * periodicity_.length_of(steps);
    if (dot(gaps, gaps) > query_image.widened(reach)) return false;

    // Further than this along an axis, k + 1 other images of each point are nearer by more than any rounding.
    double beyond = 8 * (frame_rounding * reach + query_image.slack * (Kokkos::sqrt(reach) + query_image.slack));
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const double side = lattice.triangle[a][a], span = (k_ / 2 + 1) * side;
      if (gaps[a] * gaps[a] > beyond + span * span) return false;
      beyond += side * side / 4;
    }
    const Vector shift = combine(steps, lattice.to_cell);
    too_far_ = !(magnitude(shift) <= largest_shift);
    if (!too_far_) query_image.shift = home_.shift + as_shift(shift);
    return true;
  }

  const Periodicity& periodicity_;
  const QueryImage& home_;
  double k_;
  /// A counter for each axis. 0 is the image that holds the query, and 1, 2, 3, ... alternate between its two sides,
  /// the nearer first.
  int turn_[3] = {};
  std::int64_t visited_ = 0;
  bool too_far_ = false;
};

}  // namespace vicinal::detail
