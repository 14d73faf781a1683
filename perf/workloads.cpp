#include "workloads.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <vicinal/io/reader.hpp>

#include "brute_force.hpp"

namespace vicinal::perf {
namespace {

constexpr int spheres_a_side = 64;
constexpr double sphere_skin = 0.2;

/// For a lower triangular cell.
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

Workload fcc(int nx, int ny, int nz, double density, double displacement, double cutoff) {
  const double spacing = std::cbrt(4 / density);
  constexpr double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> jitter(-displacement, displacement);

  Workload workload{{}, {}, Cell::orthogonal(nx * spacing, ny * spacing, nz * spacing), cutoff};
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

/// Half of the skin goes into each radius, and the cutoff is the shortest that covers them all.
void add_sphere(Workload& workload, const Position& centre, double diameter) {
  workload.positions.push_back(centre);
  workload.radii.push_back((diameter + sphere_skin) / 2);
  workload.cutoff = std::max(workload.cutoff, diameter + sphere_skin);
}

}  // namespace

Workload liquid(int nx, int ny, int nz) { return fcc(nx, ny, nz, 0.8442, 0.25, 2.8); }

Workload perfect_fcc(int n) { return fcc(n, n, n, 0.8442, 0, 2.8); }

Workload water(int n, double cutoff) { return fcc(n, n, n, 0.1, 0.6, cutoff); }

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

Workload cloud(int points, double side, double cutoff, Boundary boundary) {
  Workload workload = batch(1, points, side, cutoff);
  workload.offsets.clear();
  if (boundary == Boundary::periodic) workload.cell = Cell::cubic(side);
  return workload;
}

Workload crystals(int systems) {
  std::mt19937_64 random(6);
  std::uniform_real_distribution<double> tilt(-0.25, 0.25), fraction(0, 1);
  Workload workload{{}, {0}, {}, 6};
  for (int system = 0; system < systems; ++system) {
    const int points = std::uniform_int_distribution(8, 59)(random);
    Cell cell = Cell::cubic(1);
    auto& h = cell.vectors;
    for (int k = 0; k < 9; ++k) {
      if (k / 3 != k % 3) h[k / 3][k % 3] = tilt(random);
    }
    const double scale = std::cbrt(points / 0.07 / volume(cell));
    for (int k = 0; k < 9; ++k) h[k / 3][k % 3] *= scale;

    for (int k = 0; k < points; ++k) {
      const Position f = {fraction(random), fraction(random), fraction(random)};
      Position& x = workload.positions.emplace_back();
      for (int a = 0; a < 3; ++a) x[a] = f[0] * h[0][a] + f[1] * h[1][a] + f[2] * h[2][a];
    }
    workload.offsets.push_back(workload.offsets.back() + points);
    workload.cells.push_back(cell);
  }
  return workload;
}

Workload spheres(double diameter, int large) {
  constexpr int n = spheres_a_side;
  std::vector<Position> centres;
  for (int k = 0; k < large; ++k) {
    const auto along = [&](int a) { return n * ((k >> a) % 2 == 0 ? 0.25 : 0.75); };
    centres.push_back({along(0), along(1), along(2)});
  }

  std::mt19937_64 random(7);
  std::uniform_real_distribution<double> jitter(-0.05, 0.05);
  Workload workload{{}, {}, Cell::cubic(n)};
  for (int site = 0; site < n * n * n; ++site) {
    const int column = site % n, row = site / n % n, layer = site / (n * n);
    const Position x = {column + jitter(random), row + jitter(random), layer + jitter(random)};
    const auto covers = [&](const Position& c) {
      return std::hypot(x[0] - c[0], x[1] - c[1], x[2] - c[2]) < diameter / 2;
    };
    if (std::ranges::none_of(centres, covers)) add_sphere(workload, x, 1);
  }
  for (const Position& centre : centres) add_sphere(workload, centre, diameter);
  return workload;
}

Workload spheres_spread(double ratio) {
  // The number of spheres falls as the fourth power of the diameter.
  const double range = 1 - std::pow(ratio, -3), mean_cube = 3 * std::log(ratio) / range;
  const double side = spheres_a_side * std::cbrt(mean_cube);
  std::mt19937_64 random(8);
  std::uniform_real_distribution<double> inside(0, side), quantile(0, 1);
  Workload workload{{}, {}, Cell::cubic(side)};
  for (int k = 0; k < spheres_a_side * spheres_a_side * spheres_a_side; ++k) {
    const Position centre = {inside(random), inside(random), inside(random)};
    add_sphere(workload, centre, 1 / std::cbrt(1 - range * quantile(random)));
  }
  return workload;
}

Workload types_mixed(double ratio) {
  Workload workload = spheres(1);
  workload.radii.clear();
  const double shortest = workload.cutoff, longest = ratio * shortest, mean = (shortest + longest) / 2;
  workload.cutoff = longest;
  workload.type_cutoffs = {{shortest, mean}, {mean, longest}};
  workload.types.resize(workload.positions.size());
  // Counted from the end, since the last row is among those that are checked.
  for (std::int64_t k = std::ssize(workload.types) - 1; k >= 0; k -= 2000) workload.types[k] = 1;
  return workload;
}

Workload from_file(const std::string& path, double cutoff) {
  Workload workload{{}, {0}, {}, cutoff};
  io::Reader reader(path);
  for (io::Frame frame; reader.read(frame);) {
    const auto& periodic = frame.cell.periodic;
    if (periodic[0] != periodic[1] || periodic[0] != periodic[2]) {
      throw io::FileError(path, frame.line,
                          "the check by brute force needs a cell that is periodic along all axes or none");
    }
    workload.positions.insert(workload.positions.end(), frame.positions.begin(), frame.positions.end());
    workload.offsets.push_back(std::ssize(workload.positions));
    workload.cells.push_back(frame.cell);
  }
  if (workload.positions.size() < 2) throw io::FileError(path, 0, "there are fewer than two atoms");
  if (workload.cells.size() == 1) return {std::move(workload.positions), {}, workload.cells[0], cutoff};
  return workload;
}

}  // namespace vicinal::perf
