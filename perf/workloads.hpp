#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <vicinal/geometry/cell.hpp>

namespace vicinal::perf {

using Position = std::array<double, 3>;

enum class Boundary { open, periodic };

struct Workload {
  std::vector<Position> positions;
  std::vector<std::int64_t> offsets;  ///< Empty unless it is a batch.
  Cell cell;
  double cutoff = 0;
  std::vector<Cell> cells = {};    ///< One for each system of a batch, in place of `cell`.
  std::vector<double> radii = {};  ///< If given, a pair must be closer than the sum of two of these.

  /// If given, a pair must be closer than type_cutoffs[types[i]][types[j]].
  std::vector<int> types = {};
  std::vector<std::vector<double>> type_cutoffs = {};
};

/// An fcc lattice of density 0.8442 with each coordinate displaced within +-0.25, periodic, with cutoff 2.8.
Workload liquid(int nx, int ny, int nz);
inline Workload liquid(int n) { return liquid(n, n, n); }

/// The lattice of liquid(n) without displacements, so that many distances tie.
Workload perfect_fcc(int n);

/// An fcc lattice of density 0.1, as water has in atoms to a cubic angstrom, with displacements within +-0.6.
Workload water(int n, double cutoff);

Workload shuffled(Workload workload);

/// The same liquid in a cell with all three tilts at half a side, wrapped into that cell.
Workload triclinic(Workload workload);

/// The same liquid with each point up to two cells outside the box, as after a long run that never wraps.
Workload unwrapped(Workload workload);

/// The same points in a periodic box 1,000 times as wide.
Workload droplet(Workload workload);

/// The same points in open space, with one more that is 10^6 away along each axis.
Workload with_outlier(Workload workload);

/// With 4,000 more points inside one unit ball.
Workload with_clump(Workload workload);

/// Uniform random points in open cubes.
Workload batch(int systems, int points_each, double side, double cutoff);

/// Uniform random points in one cube.
Workload cloud(int points, double side, double cutoff, Boundary boundary);

/// A batch of periodic triclinic cells, each with 8 to 59 uniform random points at density 0.07. The cutoff is 6, so
/// most cells are thinner than twice the cutoff.
Workload crystals(int systems);

/// A periodic cubic lattice of 64^3 spheres of diameter 1, displaced within +-0.05, in which up to 8 spheres of the
/// given diameter replace those whose centres they cover. Spheres pair up across a gap of less than 0.2.
Workload spheres(double diameter, int large = 8);

/// 64^3 spheres at random places, which fill as much of their box as those of spheres(1). Their diameters run from 1 to
/// `ratio`, and each octave of sizes has the same volume.
Workload spheres_spread(double ratio);

/// The points of spheres(1), of which one in 2,000 has a second type whose cutoff is `ratio` times as long.
Workload types_mixed(double ratio);

/// The frames of a structure file, as a batch if there are several. They must be periodic along all axes or none.
Workload from_file(const std::string& path, double cutoff);

}  // namespace vicinal::perf
