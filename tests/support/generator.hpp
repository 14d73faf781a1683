#pragma once

#include <algorithm>
#include <cmath>

#include "support/form.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace vicinal::test {

/// Seeded random problems, and random forms to put them in.
class Generator : public Random {
 public:
  using Random::Random;

  Form form() {
    return {.output = static_cast<Output>(integer(0, 4)),
            .single_precision = chance(0.3),
            .wide_integers = chance(0.3),
            .column_major = chance(0.4),
            .geometry = chance(0.7),
            .batch_vector = chance(0.5),
            .counts_on_device = chance(0.5),
            .cells = static_cast<CellForm>(integer(0, 2))};
  }

  /// Sides between `shortest` and `longest` cutoffs; tilted, sheared by whole vectors, mirrored and turned at random.
  Cell cell(int dimensions, double shortest, double longest) {
    Cell cell = {{{1}}, {}};
    auto& h = cell.vectors;
    const bool all_periodic = chance(0.5), tilted = chance(0.6);
    for (int r = 0; r < dimensions; ++r) {
      cell.periodic[r] = all_periodic || chance(0.5);
      h[r][r] = shortest * std::pow(longest / shortest, real(0, 1)) * (chance(0.2) ? -1 : 1);
      for (int a = 0; tilted && a < r; ++a) h[r][a] = real(-0.8, 0.8) * h[a][a];
    }
    for (int turns = chance(0.3) ? 3 : 0; turns > 0 && dimensions > 1; --turns) {
      const int a = integer(0, dimensions - 1), b = (a + 1) % dimensions;
      const double angle = real(0, 6.3), c = std::cos(angle), s = std::sin(angle);
      for (auto& row : h) std::tie(row[a], row[b]) = std::pair{c * row[a] - s * row[b], s * row[a] + c * row[b]};
    }
    return cell;
  }

  void shear(Cell& cell, int dimensions) {
    const int a = integer(0, dimensions - 1), b = (a + 1) % dimensions, times = integer(-6, 6);
    for (int c = 0; a != b && cell.periodic[b] && c < 3; ++c) cell.vectors[a][c] += times * cell.vectors[b][c];
  }

  /// Adds a system: in the cell or around it, and spread out or in a few clumps.
  void add_system(Cloud& cloud, const Cell& cell, int dimensions, int n, bool single_precision) {
    const int unwrapped = chance(0.4) ? integer(1, 300) : 0, clumps = chance(0.3) ? integer(1, 4) : n;
    const std::size_t first = cloud.positions.size();
    for (int k = 0; k < n; ++k) {
      Position x = k < clumps ? Position{} : cloud.positions[first + integer(0, clumps - 1)];
      for (int r = 0; r < dimensions; ++r) {
        const double along = (k < clumps ? real(0, 1) : 0) + (cell.periodic[r] ? integer(-unwrapped, unwrapped) : 0);
        for (int a = 0; a < dimensions; ++a) x[a] += along * cell.vectors[r][a];
        if (k >= clumps) x[r] += real(-1.2, 1.2);
      }
      for (double& part : x) part = single_precision ? rounded_to_float(part) : part;
      cloud.positions.push_back(x);
    }
    if (!cloud.offsets.empty()) cloud.offsets.push_back(std::ssize(cloud.positions));
  }

  Problem problem(const Form& form, int most_systems, int most_points, double shortest, double longest) {
    Problem problem{.cells = {}, .cutoff = real(0.9, 1.1), .dimensions = chance(0.7) ? 3 : integer(1, 2)};
    if (most_systems > 1) problem.points.offsets = {0};
    if (chance(0.25)) problem.queries = problem.points;
    const bool one_cell = chance(0.2);
    Cell plain;
    for (int systems = integer(1, most_systems); systems > 0; --systems) {
      if (!one_cell || problem.cells.empty()) {
        problem.cells.push_back(plain = cell(problem.dimensions, shortest, longest));
        if (chance(0.3)) shear(problem.cells.back(), problem.dimensions);
      }
      const auto add_to = [&](Cloud& cloud) {
        add_system(cloud, plain, problem.dimensions, chance(0.1) ? 0 : integer(1, most_points), form.single_precision);
      };
      add_to(problem.points);
      if (problem.queries) add_to(*problem.queries);
    }

    Cloud& rows = problem.queries ? *problem.queries : problem.points;
    if (chance(0.2)) problem.points.count = integer(0, static_cast<int>(problem.points.positions.size()));
    if (chance(0.2)) rows.owned = integer(0, static_cast<int>(rows.positions.size()));
    problem.half = !problem.queries && chance(0.35);
    for (std::size_t k = problem.half && chance(0.3) ? problem.points.positions.size() : 0; k > 0; --k) {
      problem.points.ids.push_back(static_cast<std::int64_t>(k * 7919 % 100003));
      problem.balanced_half = problem.points.ids.size() % 2 == 0;
    }
    problem.self = chance(0.25);
    problem.sorted = chance(0.5);
    if (chance(0.35)) problem.max_neighbors = chance(0.7) ? integer(0, 40) : integer(100, 1500);
    problem.keep_nearest = chance(0.6);
    return problem;
  }

  /// Leaves out of the problem what the route does not take.
  void choose_route(Problem& problem, Form& form) {
    form.route = problem.queries ? Route::search : static_cast<Route>(integer(0, 2));
    if (form.route == Route::search && chance(0.5)) return;
    problem.sorted = false;
    problem.max_neighbors.reset();
  }

  void add_filters(Problem& problem, Form& form) {
    const auto length = [&](double most) {
      const double value = chance(0.1) ? 0 : real(0.4, 0.999) * most;
      return form.single_precision ? rounded_to_float(value) : value;
    };
    const int types = chance(0.6) ? 0 : chance(0.6) ? integer(1, 8) : integer(9, 40);
    problem.type_cutoffs.assign(types, std::vector<double>(types));
    for (auto& row : problem.type_cutoffs) std::ranges::generate(row, [&] { return length(problem.cutoff); });
    for (int a = 0; problem.half && a < types; ++a) {
      for (int b = 0; b < a; ++b) problem.type_cutoffs[a][b] = problem.type_cutoffs[b][a];
    }
    if (chance(0.15)) problem.lower_cutoff = real(0, 0.6);
    const bool has_radii = chance(0.2);
    problem.radius_rule = static_cast<Radii>(integer(0, problem.half ? 1 : 2));
    const auto describe = [&](Cloud& cloud) {
      for (std::size_t k = 0; k < cloud.positions.size(); ++k) {
        if (types > 0) cloud.types.push_back(integer(0, types - 1));
        if (has_radii) cloud.radii.push_back(length(problem.cutoff / (problem.radius_rule == Radii::sum ? 2 : 1)));
      }
    };
    describe(problem.points);
    if (problem.queries) describe(*problem.queries);
    form.packed_exclusions = chance(0.5);
    if (chance(0.4)) add_exclusions(problem);
  }

 private:
  /// Mostly of points that would be neighbours, and in one set mutual. Some stand twice.
  void add_exclusions(Problem& problem) {
    const auto name = [&](std::int64_t j) { return problem.points.ids.empty() ? j : problem.points.ids[j]; };
    const int most = chance(0.5) ? 3 : 14, n = static_cast<int>(problem.points.positions.size());
    const std::vector<Row> rows = brute_force(problem).rows;
    problem.exclusions.resize(rows.size());
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      const int last = static_cast<int>(rows[i].size()) - 1;
      for (int left = n > 0 ? integer(0, most) : 0; left > 0; --left) {
        const std::int64_t j = last >= 0 && chance(0.8) ? rows[i][integer(0, last)].j : integer(0, n - 1);
        problem.exclusions[i].push_back(name(j));
        if (!problem.queries)
          problem.exclusions[j].resize(problem.exclusions[j].size() + (chance(0.001) ? 2 : 1), name(i));
      }
    }
  }
};

}  // namespace vicinal::test
