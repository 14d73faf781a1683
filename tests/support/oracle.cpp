#include "support/oracle.hpp"

#include <algorithm>
#include <cmath>

namespace vicinal::test {
namespace {

using Real = long double;
using Square = std::array<std::array<Real, 3>, 3>;

/// The periodic vectors, and the dual vectors that give a displacement's coordinates along them.
struct Basis {
  std::array<Position, 3> vectors{};
  Square duals{};

  Basis(const Cell& cell, int dimensions) {
    for (int r = 0; r < dimensions; ++r) {
      for (int a = 0; cell.periodic[r] && a < dimensions; ++a) vectors[r][a] = cell.vectors[r][a];
    }
    // The duals are G^-1 H, for the Gram matrix G with ones on the diagonal of open axes.
    Square gram{};
    for (int r = 0; r < 3; ++r) {
      for (int c = 0; c < 3; ++c) {
        for (int a = 0; a < 3; ++a) gram[r][c] += Real{vectors[r][a]} * vectors[c][a];
      }
      if (gram[r][r] == 0) gram[r][r] = 1;
    }
    const auto cofactor = [&](int r, int c) {
      return gram[(r + 1) % 3][(c + 1) % 3] * gram[(r + 2) % 3][(c + 2) % 3] -
             gram[(r + 1) % 3][(c + 2) % 3] * gram[(r + 2) % 3][(c + 1) % 3];
    };
    const Real determinant = gram[0][0] * cofactor(0, 0) + gram[0][1] * cofactor(0, 1) + gram[0][2] * cofactor(0, 2);
    for (int r = 0; r < 3; ++r) {
      for (int c = 0; c < 3; ++c) {
        for (int a = 0; a < 3; ++a) duals[r][a] += cofactor(r, c) / determinant * vectors[c][a];
      }
    }
  }

  /// Calls f with every shift that could bring `to` within the cutoff of `from`.
  template <class F>
  void each_shift(const Position& from, const Position& to, double cutoff, const F& f) const {
    Image low{}, high{};
    for (int r = 0; r < 3; ++r) {
      Real along = 0, square = 0;
      for (int a = 0; a < 3; ++a) {
        along += duals[r][a] * (Real{from[a]} - to[a]);
        square += duals[r][a] * duals[r][a];
      }
      const double spread = std::sqrt(static_cast<double>(square)) * cutoff + 1e-3;
      low[r] = static_cast<std::int64_t>(std::ceil(static_cast<double>(along) - spread));
      high[r] = static_cast<std::int64_t>(std::floor(static_cast<double>(along) + spread));
      if (low[r] > high[r]) return;
    }
    for (auto a = low[0]; a <= high[0]; ++a) {
      for (auto b = low[1]; b <= high[1]; ++b) {
        for (auto c = low[2]; c <= high[2]; ++c) f(Image{a, b, c});
      }
    }
  }

  /// The pair test as the manual states it.
  Neighbor measure(const Position& from, const Position& to, std::int64_t j, const Image& shift) const {
    Neighbor pair{j, shift};
    const Position s = {double(shift[0]), double(shift[1]), double(shift[2])};
    for (int a = 0; a < 3; ++a) {
      pair.vector[a] =
          (to[a] - from[a]) + std::fma(s[2], vectors[2][a], std::fma(s[1], vectors[1][a], s[0] * vectors[0][a]));
    }
    const auto [x, y, z] = pair.vector;
    pair.distance = std::sqrt(std::fma(z, z, std::fma(y, y, x * x)));
    return pair;
  }
};

std::pair<std::int64_t, std::int64_t> members(const Cloud& cloud, std::size_t system) {
  const std::int64_t live = cloud.count.value_or(std::ssize(cloud.positions));
  if (cloud.offsets.empty()) return {0, live};
  return {std::min(cloud.offsets[system], live), std::min(cloud.offsets[system + 1], live)};
}

bool belongs_in_row(const Problem& problem, std::int64_t i, const Neighbor& pair) {
  if (problem.queries) return true;
  if (i == pair.j && pair.shift == Image{}) return problem.self;
  if (!problem.half) return true;
  const auto id = [&](std::int64_t k) { return problem.points.ids.empty() ? k : problem.points.ids[k]; };
  const auto phase = [&](std::int64_t k) {
    const std::uint64_t spread = static_cast<std::uint64_t>(id(k)) * 0x9e3779b97f4a7c15U;
    return (spread ^ spread >> 32) * 0xda942042e4dd58b5U >> 41;
  };
  const std::uint64_t ahead = (phase(pair.j) - phase(i)) % (1 << 23);
  if (problem.balanced_half && ahead % (1 << 22) != 0) return ahead < 1 << 22;
  return id(i) != id(pair.j) ? id(i) < id(pair.j) : pair.shift > Image{};
}

bool passes_filters(const Problem& problem, std::int64_t i, const Neighbor& pair) {
  const Cloud &rows = problem.row_cloud(), &points = problem.points;
  if (pair.distance < problem.lower_cutoff) return false;
  if (!problem.type_cutoffs.empty() && pair.distance >= problem.type_cutoffs[rows.types[i]][points.types[pair.j]]) {
    return false;
  }
  if (!rows.radii.empty()) {
    double reach = rows.radii[i];
    if (problem.radius_rule == Radii::sum) reach += points.radii[pair.j];
    if (problem.radius_rule == Radii::larger) reach = std::max(reach, points.radii[pair.j]);
    if (pair.distance >= reach) return false;
  }
  return problem.exclusions.empty() ||
         std::ranges::count(problem.exclusions[i], points.ids.empty() ? pair.j : points.ids[pair.j]) == 0;
}

void truncate(const Problem& problem, Row& row) {
  if (!problem.max_neighbors || std::ssize(row) <= *problem.max_neighbors) return;
  if (problem.keep_nearest) {
    std::stable_sort(row.begin(), row.end(), [](const auto& a, const auto& b) { return a.distance < b.distance; });
  }
  row.resize(*problem.max_neighbors);
  std::sort(row.begin(), row.end());
}

}  // namespace

Answer brute_force(const Problem& problem) {
  const Cloud &queries = problem.row_cloud(), &points = problem.points;
  Answer answer{std::vector<Row>(queries.positions.size()), std::vector<std::int64_t>(queries.positions.size())};
  const std::size_t systems = points.offsets.empty() ? 1 : points.offsets.size() - 1;
  for (std::size_t system = 0; system < systems; ++system) {
    const Basis basis(problem.cells[problem.cells.size() == 1 ? 0 : system], problem.dimensions);
    const auto [first_query, end_query] = members(queries, system);
    const auto [first_point, end_point] = members(points, system);
    for (std::int64_t i = first_query; i < std::min(end_query, queries.owned.value_or(end_query)); ++i) {
      Row& row = answer.rows[i];
      for (std::int64_t j = first_point; j < end_point; ++j) {
        const auto consider = [&](const Image& shift) {
          const Neighbor pair = basis.measure(queries.positions[i], points.positions[j], j, shift);
          if (pair.distance < problem.cutoff && belongs_in_row(problem, i, pair) && passes_filters(problem, i, pair)) {
            row.push_back(pair);
          }
        };
        if (points.images.empty()) {
          basis.each_shift(queries.positions[i], points.positions[j], problem.cutoff, consider);
        } else {
          const Image &from = queries.images[i], &to = points.images[j];
          consider({to[0] - from[0], to[1] - from[1], to[2] - from[2]});
        }
      }
      answer.counts[i] = std::ssize(row);
      truncate(problem, row);
    }
  }
  return answer;
}

}  // namespace vicinal::test
