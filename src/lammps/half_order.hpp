#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

// With Newton's third law on, a pair of an atom and a ghost must be listed on exactly one of its two ranks, and the
// ranks must agree on which without a message. So each atom gets a height, and a pair goes to the row of the lower one.
// Every row is then a hemisphere, as in LAMMPS's own lists: rows are about equally long, and ranks get equal work,
// which an order by atom ID would give neither.
//
// Ranks see the same coordinates, except that a shift across a periodic boundary rounds them. They can disagree only on
// a pair that crosses such a boundary and is level to within that rounding. Height is therefore the last coordinate
// plus a slight, irrational tilt. The tilt keeps the planes of a crystal from being level. Being slight, it leaves
// almost no level pair that crosses the top of the box, and scales down the rounding of those that cross its sides.
namespace vicinal::lammps {

class HalfOrder {
 public:
  /// `extent` bounds the magnitude of the coordinates, and must be the same on all ranks.
  HalfOrder(int dimension, double extent) : up_(dimension - 1), scale_(std::ldexp(1.0, 58 - std::ilogb(extent))) {}

  std::int64_t height(const double* x) const {
    const double tilt = std::numbers::pi * 1e-4 * x[up_ - 1] + std::numbers::sqrt2 * 1e-4 * x[(up_ + 1) % 3];
    // The sum is taken in integers, since in double it would round the tilt as coarsely as the coordinate.
    return fixed_point(x[up_]) + fixed_point(tilt);
  }

 private:
  /// The bound keeps the conversion defined for any input. The search reports coordinates that are not finite.
  std::int64_t fixed_point(double value) const {
    constexpr double bound = 0x1p61;
    return static_cast<std::int64_t>(std::min(bound, std::max(-bound, value * scale_)));
  }

  int up_;
  double scale_;
};

}  // namespace vicinal::lammps
