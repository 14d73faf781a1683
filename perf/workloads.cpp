#include "workloads.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace vicinal::perf {
namespace {

// All cells here are lower triangular.

Position wrapped(Position x, const Cell& cell) {
  Position fraction{};
  for (int a = 2; a >= 0; --a) {
    double along = x[a];
    for (int b = a + 1; b < 3; ++b) along -= fraction[b] * cell.vectors[b][a];
    const double whole = std::floor(along / cell.vectors[a][a]);
    fraction[a] = along / cell.vectors[a][a] - whole;
    for (int b = 0; b <= a; ++b) x[b] -= whole * cell.vectors[a][b];
  }
  return x;
}

Position nearest_image(Position d, const Cell& cell) {
  for (int a = 2; a >= 0; --a) {
    const double whole = cell.periodic[a] ? std::nearbyint(d[a] / cell.vectors[a][a]) : 0;
    for (int b = 0; b <= a; ++b) d[b] -= whole * cell.vectors[a][b];
  }
  return d;
}

}  // namespace

Workload liquid(int nx, int ny, int nz) {
  const double spacing = std::cbrt(4 / 0.8442);
  constexpr double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> jitter(-0.25, 0.25);

  Workload workload{{}, {}, Cell::orthogonal(nx * spacing, ny * spacing, nz * spacing), 2.8};
  for (int z = 0; z < nz; ++z) {
    for (int y = 0; y < ny; ++y) {
      for (int x = 0; x < nx; ++x) {
        for (const auto& site : basis) {
          workload.positions.push_back({(x + site[0]) * spacing + jitter(random),
                                        (y + site[1]) * spacing + jitter(random),
                                        (z + site[2]) * spacing + jitter(random)});
        }
      }
    }
  }
  return workload;
}

Workload shuffled(Workload workload) {
  std::shuffle(workload.positions.begin(), workload.positions.end(), std::mt19937_64(2));
  return workload;
}

Workload unwrapped(Workload workload) {
  std::mt19937_64 random(5);
  for (Position& x : workload.positions) {
    for (int a = 0; a < 3; ++a) x[a] += std::uniform_int_distribution(-2, 2)(random) * workload.cell.vectors[a][a];
  }
  return workload;
}

Workload triclinic(Workload workload) {
  auto& h = workload.cell.vectors;
  h[1][0] = h[2][0] = h[0][0] / 2;
  h[2][1] = h[1][1] / 2;
  for (Position& x : workload.positions) x = wrapped(x, workload.cell);
  return workload;
}

Workload droplet(Workload workload) {
  workload.cell = Cell::cubic(1000 * workload.cell.vectors[0][0]);
  return workload;
}

Workload with_outlier(Workload workload) {
  workload.cell = {};
  workload.positions.push_back({1e6, 1e6, 1e6});
  return workload;
}

Workload with_clump(Workload workload) {
  std::mt19937_64 random(3);
  std::uniform_real_distribution<double> unit(-1, 1);
  const double centre = workload.cell.vectors[0][0] / 2;
  for (int added = 0; added < 4000;) {
    const Position x = {unit(random), unit(random), unit(random)};
    if (std::hypot(x[0], x[1], x[2]) >= 1) continue;
    workload.positions.push_back({centre + x[0], centre + x[1], centre + x[2]});
    ++added;
  }
  return workload;
}

Workload batch(int systems, int points_each, double side, double cutoff) {
  std::mt19937_64 random(4);
  std::uniform_real_distribution<double> inside(0, side);
  Workload workload{{}, {0}, {}, cutoff};
  for (int system = 0; system < systems; ++system) {
    for (int k = 0; k < points_each; ++k)
      workload.positions.push_back({inside(random), inside(random), inside(random)});
    workload.offsets.push_back(workload.offsets.back() + points_each);
  }
  return workload;
}

std::vector<std::int64_t> neighbors_of(const Workload& workload, std::int64_t point, const KeepPair& keep) {
  std::int64_t first = 0, end = std::ssize(workload.positions);
  if (!workload.offsets.empty()) {
    const auto next = std::upper_bound(workload.offsets.begin(), workload.offsets.end(), point);
    first = next[-1];
    end = next[0];
  }
  // Up to two images can be within the cutoff along z in a thin slab.
  const int z_images = workload.cell.periodic[2] && workload.cell.vectors[2][2] < 2 * workload.cutoff ? 1 : 0;
  std::vector<std::int64_t> found;
  const Position& x = workload.positions[point];
  for (std::int64_t other = first; other < end; ++other) {
    const Position& y = workload.positions[other];
    const Position d = nearest_image({y[0] - x[0], y[1] - x[1], y[2] - x[2]}, workload.cell);
    for (int image = -z_images; image <= z_images; ++image) {
      const double z = d[2] + image * workload.cell.vectors[2][2];
      const double distance = std::sqrt(d[0] * d[0] + d[1] * d[1] + z * z);
      if (other != point && distance < workload.cutoff && (!keep || keep(other, distance))) found.push_back(other);
    }
  }
  return found;
}

}  // namespace vicinal::perf
