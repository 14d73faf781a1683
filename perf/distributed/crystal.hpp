#pragma once

// The state from which the melt starts. An atom's position and velocity are functions of its lattice site, so they do
// not depend on the number of ranks, and scaling_study/lammps.py can give LAMMPS the very same ones.

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <vicinal/geometry/cell.hpp>

#include "settings.hpp"

namespace vicinal::perf {

struct Atom {
  std::int64_t id;
  std::array<double, 3> position, velocity;
};

/// An fcc crystal of density 0.8442 at temperature 1.44, as in LAMMPS's Lennard-Jones benchmark. Its sites are the
/// points of a cubic grid whose three indices have an even sum.
class Crystal {
 public:
  explicit Crystal(const Case& run) : cells_(run.cells), is_droplet_(run.system == "droplet") {}

  Cell cell() const { return Cell::orthogonal(side(0), side(1), side(2)); }

  /// The atoms on one rank's equal share of the sites. The first update of the list sends them to their owners.
  std::vector<Atom> share(int rank, int ranks) const {
    const std::int64_t nx = cells_[0], ny = cells_[1], sites = 4 * nx * ny * cells_[2];
    const std::int64_t per_rank = (sites + ranks - 1) / ranks;
    std::vector<Atom> atoms;
    for (std::int64_t site = rank * per_rank; site < (rank + 1) * per_rank && site < sites; ++site) {
      const std::int64_t unit = site / 4, a = site % 2, b = site / 2 % 2;
      const Indices index = {2 * (unit % nx) + a, 2 * (unit / nx % ny) + b, 2 * (unit / nx / ny) + (a ^ b)};
      if (!is_droplet_ || lies_in_droplet(index)) atoms.push_back(atom_at(index));
    }
    return atoms;
  }

 private:
  using Indices = std::array<std::int64_t, 3>;

  static double grid_spacing() { return std::cbrt(4 / 0.8442) / 2; }
  double side(int axis) const { return 2 * grid_spacing() * cells_[axis]; }

  /// The droplet lies off the centre of the box, where a symmetric grid of ranks would balance it by luck.
  bool lies_in_droplet(const Indices& index) const {
    constexpr double centre = 0.4, radius = 0.35;
    const auto offset = [&](int a) { return static_cast<double>(index[a]) / (2 * cells_[a]) - centre; };
    return std::hypot(offset(0), offset(1), offset(2)) < radius;
  }

  Atom atom_at(const Indices& index) const {
    Atom atom = {};
    atom.id = index[0] + (index[1] + index[2] * 2 * cells_[1]) * 2 * cells_[0];
    for (int a = 0; a < 3; ++a) {
      atom.position[a] = grid_spacing() * static_cast<double>(index[a]);
      // The late digits of a sine serve as a uniform random number that a LAMMPS input can compute too.
      const double digits = 10000 * std::sin(static_cast<double>(3 * atom.id + a));
      atom.velocity[a] = std::sqrt(12 * 1.44) * (digits - std::floor(digits) - 0.5);
    }
    return atom;
  }

  std::array<int, 3> cells_;
  bool is_droplet_;
};

}  // namespace vicinal::perf
