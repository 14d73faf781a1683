#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include <vicinal/geometry/cell.hpp>

namespace vicinal::perf {

using Position = std::array<double, 3>;

struct Workload {
  std::vector<Position> positions;
  std::vector<std::int64_t> offsets;  ///< Empty unless it is a batch.
  Cell cell;
  double cutoff = 0;
};

/// An fcc lattice of density 0.8442 with each coordinate displaced within +-0.25, periodic, with cutoff 2.8.
Workload liquid(int nx, int ny, int nz);
inline Workload liquid(int n) { return liquid(n, n, n); }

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

using KeepPair = std::function<bool(std::int64_t j, double distance)>;

/// The neighbours of one point, by brute force. Along x and y, the cell must be wider than twice the cutoff.
std::vector<std::int64_t> neighbors_of(const Workload& workload, std::int64_t point, const KeepPair& keep = {});

}  // namespace vicinal::perf
