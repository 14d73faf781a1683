#pragma once

#include <cstdint>

#include <vicinal/geometry/cell.hpp>

#include "line_source.hpp"
#include "vector.hpp"

namespace vicinal::io::detail {

/// A LAMMPS box: a cell with a corner.
struct Box {
  Cell cell;
  Vector origin{};
  std::int64_t line = 0;  ///< The first line that gives it, or 0.

  /// Sets the extent along `axis` from bounds on line `at`. Refuses hi <= lo.
  void set_bounds(const LineSource& source, std::int64_t at, std::size_t axis, double lo, double hi);

  /// Sets the tilt factors xy, xz and yz.
  void set_tilt(const Vector& tilt);

  /// Whether any vector leaves its axis.
  bool tilted() const;

  /// The point with the given fractional coordinates.
  Vector to_cartesian(const Vector& fractions) const;

  /// The fractional coordinates of a point. The cell must not be singular.
  Vector to_fractions(const Vector& point) const;
};

}  // namespace vicinal::io::detail
