#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "workloads.hpp"

namespace vicinal::perf {

/// Points in open space, of one of the shapes that defeat grids. "uniform" fills a unit cube.
inline Workload cloud(const std::string& shape, int n, unsigned seed = 6) {
  std::mt19937_64 random(5);
  const auto uniform = [&] { return std::uniform_real_distribution<double>()(random); };
  const auto in_cube = [&] { return Position{uniform(), uniform(), uniform()}; };
  std::normal_distribution<double> normal;
  std::vector<Position> centres(64);
  std::ranges::generate(centres, in_cube);
  random.seed(seed);

  Workload workload;
  for (int k = 0; k < n; ++k) {
    Position x = in_cube();
    const Position bell = {normal(random), normal(random), normal(random)};
    const std::size_t centre = random() % centres.size();
    for (int a = 0; a < 3; ++a) {
      // The clusters' widths run from 0.03 down to 0.0001.
      if (shape == "clustered") x[a] = centres[centre][a] + 0.03 * std::pow(300.0, -double(centre) / 63) * bell[a];
      if (shape == "surface") x[a] = bell[a] / std::hypot(bell[0], bell[1], bell[2]);
      if (shape == "line") x[a] = x[0] * (a + 1);
      if (shape == "duplicates" && k % 2 == 0) x[a] = centres[centre % 4][a];
      if (shape == "outliers" && k % (n / 10) == 5) x[a] = bell[a] * std::pow(1e3, 1 + 10 * k / n);
    }
    workload.positions.push_back(x);
  }
  return workload;
}

/// The squared distance to the nearest image, in an orthogonal cell.
inline double nearest_square(const Position& a, const Position& b, const Cell& cell) {
  double square = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double side = cell.vectors[axis][axis], apart = b[axis] - a[axis];
    const double nearest = cell.periodic[axis] ? apart - side * std::nearbyint(apart / side) : apart;
    square += nearest * nearest;
  }
  return square;
}

}  // namespace vicinal::perf
