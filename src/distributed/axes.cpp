#include "axes.hpp"

#include <algorithm>
#include <cmath>

#include "../geometry/checked_lattice.hpp"

namespace vicinal::detail {
namespace {

/// LAMMPS's largest tilts, and the primitive cells of fcc and bcc, stay below this.
constexpr double most_skew = 4;

Vector fused_cross(const Vector& a, const Vector& b) {
  const auto part = [&](int i, int j) { return std::fma(a[i], b[j], -(a[j] * b[i])); };
  return {{part(1, 2), part(2, 0), part(0, 1)}};
}

Vector divided(const Vector& v, double divisor) { return {{v[0] / divisor, v[1] / divisor, v[2] / divisor}}; }

/// Without the square, which can overflow.
double safe_length(const Vector& v) { return v.is_zero() ? 0 : magnitude(v) * length(divided(v, magnitude(v))); }

/// Gives each open axis the unit vector nearest to its Cartesian one that is at right angles to all others.
void add_open_axes(const Basis& basis, Matrix& directions) {
  Matrix frame = {};
  int known = 0;
  const auto remainder = [&](Vector v) {
    for (int round = 0; round < 2 * known; ++round) {
      const double along = dot(v, frame[round % known]);
      for (int a = 0; a < 3; ++a) v[a] = std::fma(-along, frame[round % known][a], v[a]);
    }
    return v;
  };
  const auto add = [&](const Vector& rest) { return frame[known++] = divided(rest, length(rest)); };
  for (int a = 0; a < 3; ++a) {
    if (basis.periodic[a]) add(remainder(directions[a]));
  }
  for (int a = 2; a >= 0; --a) {
    if (basis.periodic[a]) continue;
    Vector rest = {};
    for (int other = a; length(rest) < 0.5; other = (other + 2) % 3) {
      Vector cartesian = {};
      cartesian[other] = 1;
      rest = remainder(cartesian);
    }
    directions[a] = add(rest);
  }
}

}  // namespace

Axes Axes::of(const Basis& basis, const Cell& cell, const std::array<double, 3>& origin) {
  if (!is_finite(vector_of(origin))) refuse("the origin is NaN or infinite");
  for (int a = 0; a < basis.dimensions; ++a) {
    if (cell.periodic[a] == basis.periodic[a]) continue;
    refuse("the cell is ", cell.periodic[a] ? "periodic" : "open", " along axis ", a,
           ", but the decomposition was made for one that is not; make a new decomposition");
  }
  const Matrix vectors = checked_lattice(cell, basis.dimensions, false).cell;
  Axes axes = {basis, {}, {}, {}, 1};
  Matrix directions = {};
  Vector lengths = {{1, 1, 1}};
  for (int a = 0; a < 3; ++a) {
    if (!basis.periodic[a]) continue;
    const Vector v = combine(basis.vectors[a], vectors);
    directions[a] = divided(v, lengths[a] = safe_length(v));
    for (int b = 0; b < 3; ++b) axes.weight[a] += std::abs(basis.vectors[a][b]) * magnitude(vectors[b]);
  }
  add_open_axes(basis, directions);
  for (int a = 0; a < 3; ++a) {
    axes.duals[a] = directions[a];
    if (!basis.periodic[a]) continue;
    const Vector normal = fused_cross(directions[(a + 1) % 3], directions[(a + 2) % 3]);
    const Vector dual = divided(normal, dot(normal, directions[a]));
    axes.duals[a] = divided(dual, lengths[a]);
    axes.offset[a] = dot(axes.duals[a], vector_of(origin));

    axes.skew *= length(dual);
  }
  if (!std::isfinite(axes.skew)) refuse("the cell ", cell_fault_text(Fault::singular_cell));
  return axes;
}

double Axes::unit(int axis) const { return basis.periodic[axis] ? 1 / safe_length(duals[axis]) : 1; }

Basis basis_of(const Cell& cell, int dimensions, bool may_shorten) {
  if (dimensions < 1 || dimensions > 3) refuse("options.dimensions is ", dimensions, ", but must be 1, 2 or 3");

  Basis basis = {.dimensions = dimensions};
  for (int a = 0; a < dimensions; ++a) {
    basis.periodic[a] = cell.periodic[a];
    basis.vectors[a][a] = cell.periodic[a] ? 1 : 0;
  }
  if (Axes::of(basis, cell, {}).skew <= most_skew || !may_shorten) return basis;

  const Lattice lattice = checked_lattice(cell, dimensions, true);
  for (int a = 0, k = 0; a < dimensions; ++a) {
    if (basis.periodic[a]) basis.vectors[a] = lattice.to_cell[k++];
  }
  return basis;
}

}  // namespace vicinal::detail
