#include "lammps_box.hpp"

#include <algorithm>
#include <cmath>

namespace vicinal::io::detail {

void LammpsBox::set_bounds(const LineSource& source, std::int64_t at, std::size_t axis, double lo, double hi) {
  const char name = "xyz"[axis];
  if (hi < lo || (hi == lo && axis < 2)) {
    source.fail_at(at, "the box is singular or inverted: ", name, "hi (", hi, ") must be above ", name, "lo (", lo,
                   ")");
  }
  origin[axis] = lo;
  cell.vectors[axis][axis] = hi - lo;
}

void LammpsBox::set_tilt(const Vector& tilt) {
  cell.vectors[1][0] = tilt[0];
  cell.vectors[2][0] = tilt[1];
  cell.vectors[2][1] = tilt[2];
}

bool LammpsBox::tilted() const {
  const auto& [a, b, c] = cell.vectors;
  return a[1] != 0 || a[2] != 0 || b[0] != 0 || b[2] != 0 || c[0] != 0 || c[1] != 0;
}

Vector LammpsBox::to_cartesian(const Vector& fractions) const {
  const auto& [a, b, c] = cell.vectors;
  Vector point{};
  for (std::size_t k = 0; k < 3; ++k) point[k] = origin[k] + dot(fractions, {a[k], b[k], c[k]});
  return point;
}

Vector LammpsBox::to_fractions(const Vector& point) const {
  const Vector a = std::to_array(cell.vectors[0]);
  const Vector b = std::to_array(cell.vectors[1]);
  const Vector c = std::to_array(cell.vectors[2]);
  const Vector offset = {point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]};
  const double volume = dot(a, cross(b, c));
  return {dot(offset, cross(b, c)) / volume, dot(offset, cross(c, a)) / volume, dot(offset, cross(a, b)) / volume};
}

Spread LammpsBox::spread_of(std::span<const Vector> points) const {
  const Vector first = points.empty() ? Vector{} : to_fractions(points[0]);
  Spread spread = {first, first};
  for (const Vector& point : points) {
    const Vector fractions = to_fractions(point);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      spread.least[axis] = std::min(spread.least[axis], fractions[axis]);
      spread.most[axis] = std::max(spread.most[axis], fractions[axis]);
    }
  }
  return spread;
}

bool LammpsBox::is_two_dimensional(std::span<const Vector> points, double rounding) const {
  const auto& [a, b, c] = cell.vectors;
  const double height = c[2];
  if (points.empty() || a[2] != 0 || b[2] != 0 || c[0] != 0 || c[1] != 0) return false;
  const auto lies_around_atoms_at_zero = [&](std::size_t axis) {
    return origin[axis] < 0 && origin[axis] + cell.vectors[axis][axis] > 0 &&
           std::ranges::all_of(points, [&](const Vector& x) { return std::abs(x[axis]) <= rounding * height; });
  };
  // Other programs give a plane no height at all.
  if (height == 0) return lie_at_one_height(points);
  // One atom or a line of them in the middle of a cube does not single out z.
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (height >= cell.vectors[axis][axis] && lies_around_atoms_at_zero(axis)) return false;
  }
  return cell.periodic[2] && lies_around_atoms_at_zero(2);
}

bool lie_at_one_height(std::span<const Vector> points) {
  return std::ranges::all_of(points, [&](const Vector& x) { return x[2] == points[0][2]; });
}

void check_thin_box(const LineSource& source, const ReadOptions& options, const LammpsBox& box,
                    std::span<const Vector> points) {
  if (options.dimensions || options.pbc || options.cell || !box.cell.periodic[2] || points.size() < 2) return;
  const auto& [a, b, c] = box.cell.vectors;
  if (c[2] > 1 || a[0] <= 2 || b[1] <= 2 || !lie_at_one_height(points)) return;
  source.fail_at(box.line, "all atoms have one z, in a box that is only ", c[2],
                 " thick; pass --dimensions 2 for a plane, or --dimensions 3 for a layer with images along z");
}

}  // namespace vicinal::io::detail
