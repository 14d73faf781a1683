#include "brute_force.hpp"

#include <algorithm>
#include <cmath>

namespace vicinal::perf {
namespace {

double dot(const Position& u, const Position& v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }

/// The cross product of the two cell vectors other than `axis`.
Position face(const Cell& cell, int axis) {
  const auto &u = cell.vectors[(axis + 1) % 3], &v = cell.vectors[(axis + 2) % 3];
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

/// Rounds as docs/radius-search.md says, so that ties in distance fall as they do in the library.
double length(const Position& d, const std::array<int, 3>& shift, const Cell& cell) {
  const auto& h = cell.vectors;
  Position v;
  for (int a = 0; a < 3; ++a)
    v[a] = d[a] + std::fma(shift[2], h[2][a], std::fma(shift[1], h[1][a], shift[0] * h[0][a]));
  return std::sqrt(std::fma(v[2], v[2], std::fma(v[1], v[1], v[0] * v[0])));
}

double cutoff_of(const Workload& workload, std::int64_t i, std::int64_t j) {
  if (!workload.radii.empty()) return workload.radii[i] + workload.radii[j];
  if (!workload.types.empty()) return workload.type_cutoffs[workload.types[i]][workload.types[j]];
  return workload.cutoff;
}

}  // namespace

double volume(const Cell& cell) {
  return dot(face(cell, 0), {cell.vectors[0][0], cell.vectors[0][1], cell.vectors[0][2]});
}

std::vector<Neighbor> neighbors_of(const Workload& workload, std::int64_t point) {
  std::int64_t first = 0, end = std::ssize(workload.positions);
  Cell cell = workload.cell;
  if (!workload.offsets.empty()) {
    const auto next = std::ranges::upper_bound(workload.offsets, point);
    first = next[-1];
    end = next[0];
    if (!workload.cells.empty()) cell = workload.cells[next - 1 - workload.offsets.begin()];
  }

  // A vector within the cutoff spans less than reach[a] cells along axis a. In open space, both of these stay zero.
  Position reciprocal[3] = {}, reach = {};
  for (int a = 0; a < 3 && cell.periodic[a]; ++a) {
    reciprocal[a] = face(cell, a);
    for (double& component : reciprocal[a]) component /= volume(cell);
    reach[a] = 1.001 * workload.cutoff * std::sqrt(dot(reciprocal[a], reciprocal[a]));
  }

  std::vector<Neighbor> found;
  const Position& x = workload.positions[point];
  for (std::int64_t j = first; j < end; ++j) {
    const Position& y = workload.positions[j];
    const Position d = {y[0] - x[0], y[1] - x[1], y[2] - x[2]};
    std::array<int, 3> low, high, s;
    for (int a = 0; a < 3; ++a) {
      low[a] = static_cast<int>(std::ceil(-dot(d, reciprocal[a]) - reach[a]));
      high[a] = static_cast<int>(std::floor(-dot(d, reciprocal[a]) + reach[a]));
    }
    for (s[0] = low[0]; s[0] <= high[0]; ++s[0]) {
      for (s[1] = low[1]; s[1] <= high[1]; ++s[1]) {
        for (s[2] = low[2]; s[2] <= high[2]; ++s[2]) {
          const double distance = length(d, s, cell);
          const bool is_self = j == point && s == std::array{0, 0, 0};
          if (!is_self && distance < cutoff_of(workload, point, j)) found.push_back({j, s, distance});
        }
      }
    }
  }
  return found;
}

}  // namespace vicinal::perf
