#pragma once

#include <cstdint>
#include <span>

#include <vicinal/geometry/cell.hpp>
#include <vicinal/io/options.hpp>

#include "line_source.hpp"
#include "vector.hpp"

namespace vicinal::io::detail {

/// The least and the greatest fractional coordinates of some points.
struct Spread {
  Vector least, most;

  Vector extent() const { return {most[0] - least[0], most[1] - least[1], most[2] - least[2]}; }
};

/// A LAMMPS box: a cell with a corner.
struct LammpsBox {
  Cell cell;
  Vector origin{};
  std::int64_t line = 0;  ///< The first line that gives it, or 0.

  /// Sets the extent along `axis` from bounds on line `at`. Refuses hi <= lo, except that z may have no extent.
  void set_bounds(const LineSource& source, std::int64_t at, std::size_t axis, double lo, double hi);

  /// Sets the tilt factors xy, xz and yz.
  void set_tilt(const Vector& tilt);

  /// Whether any vector leaves its axis.
  bool tilted() const;

  /// The point with the given fractional coordinates.
  Vector to_cartesian(const Vector& fractions) const;

  /// The fractional coordinates of a point. The cell must not be singular.
  Vector to_fractions(const Vector& point) const;

  /// Where the points lie in the box. All zero if there are none.
  Spread spread_of(std::span<const Vector> points) const;

  /// Whether this is the box of a two-dimensional run with these atoms. LAMMPS writes such a run like any other, with a
  /// periodic z whose bounds lie around 0, and with every atom at z = 0, to within `rounding` of the box's height.
  bool is_two_dimensional(std::span<const Vector> points, double rounding) const;
};

bool lie_at_one_height(std::span<const Vector> points);

/// Scripts give a plane a thin box whose z bounds begin at 0, which could as well be one layer of a crystal. Throws for
/// such a frame, unless the options say which it is.
void check_thin_box(const LineSource& source, const ReadOptions& options, const LammpsBox& box,
                    std::span<const Vector> points);

}  // namespace vicinal::io::detail
