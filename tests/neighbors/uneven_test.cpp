// Inputs on which the search chooses other bins than the cutoff's, or meets only some of the pairs: mixed sizes, very
// thin and very dense clouds, and truncated rows.

#include <algorithm>
#include <cmath>

#include "neighbors/runner.hpp"
#include "support/generator.hpp"
#include "support/oracle.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_BACKEND(UnevenSearches, SearchTest);

/// A size up to 1. Most are far smaller: either all alike, or spread so that each octave has more than the one above.
double uneven_size(Generator& generator, double smallest, bool spread) {
  if (spread) return std::min(0.999, smallest / std::sqrt(generator.real(1e-9, 1)));
  return generator.chance(0.02) ? generator.real(0.5, 0.999) : smallest * generator.real(0.8, 1);
}

TEST_P(UnevenSearches, RadiiAndTypesOfVeryDifferentSizes) {
  for_seeds<Generator>(21000, 40, [](int seed, Generator& generator) {
    Form form = generator.form();
    form.list_has_counts = generator.chance(0.5);
    Problem problem = generator.problem(form, seed % 4 == 0 ? 2 : 1, seed % 4 == 0 ? 1100 : 500, 1.2, 3);
    generator.choose_route(problem, form);
    const bool by_type = seed % 3 == 0, spread = generator.chance(0.5);
    const double smallest = generator.real(0.01, 0.2);
    const auto exact = [&](double value) { return rounded_to_float(value * problem.cutoff); };

    problem.radius_rule = by_type ? Radii::sum : static_cast<Radii>(generator.integer(0, problem.half ? 1 : 2));
    std::vector<double> type_sizes(by_type ? 60 - 25 * (seed % 2) - 30 * (seed % 5 == 0) : 0);
    for (double& size : type_sizes) size = uneven_size(generator, smallest, spread);
    if (by_type) type_sizes[0] = 0.9;
    for (const double a : type_sizes) {
      auto& row = problem.type_cutoffs.emplace_back();
      for (const double b : type_sizes) row.push_back(exact(seed % 2 == 0 ? (a + b) / 2 : std::sqrt(a * b)));
    }
    // Two types that are small among themselves may reach each other from afar.
    if (by_type && generator.chance(0.5)) problem.type_cutoffs[1][2] = problem.type_cutoffs[2][1] = exact(0.95);
    const auto describe = [&](Cloud& cloud) {
      for (std::size_t k = 0; k < cloud.positions.size(); ++k) {
        if (by_type) {
          cloud.types.push_back(generator.integer(0, static_cast<int>(type_sizes.size()) - 1));
        } else {
          cloud.radii.push_back(
              exact(uneven_size(generator, smallest, spread) / (problem.radius_rule == Radii::sum ? 2 : 1)));
        }
      }
    };
    describe(problem.points);
    if (problem.queries) describe(*problem.queries);
    expect_answer(problem, form, brute_force(problem));
  });
}

TEST_P(UnevenSearches, TruncatedRowsWithoutTheirCounts) {
  for_seeds<Generator>(22000, 60, [](int seed, Generator& generator) {
    Form form = generator.form();
    form.list_has_counts = false;
    Problem problem = seed % 2 == 0 ? generator.problem(form, 1, 700, 0.9, 2) : generator.problem(form, 3, 150, 0.7, 5);
    problem.max_neighbors = generator.chance(0.8) ? generator.integer(0, 30) : generator.integer(300, 1200);
    if (seed % 5 == 0) generator.add_filters(problem, form);
    expect_answer(problem, form, brute_force(problem));
  });
}

Cloud cube(int n, double side, int seed) {
  Random random(seed);
  Cloud cloud;
  for (int k = 0; k < n; ++k)
    cloud.positions.push_back({random.real(0, side), random.real(0, side), random.real(0, side)});
  return cloud;
}

TEST_P(UnevenSearches, TheNearestOfTiedPairs) {
  Problem crystal{.cells = {Cell::cubic(4)}, .cutoff = 3.5};
  for (int k = 0; k < 64; ++k)
    crystal.points.positions.push_back({1.0 * (k % 4), 1.0 * int{k / 4 % 4}, 1.0 * int{k / 16}});
  Problem one_atom{on_a_line({0}), {Cell::cubic(1)}, 8};
  Problem coincident{.points = on_a_line(std::vector<double>(1500, 0.25)), .cutoff = 1};
  crystal.points.owned = coincident.points.owned = 3;
  for (Problem problem : {crystal, one_atom, coincident}) {
    for (const int k : {1, 6, 13, 100, 1111}) {
      problem.max_neighbors = k;
      problem.sorted = k % 2 == 0;
      expect_answer(problem, {.list_has_counts = false}, brute_force(problem));
    }
  }
}

TEST_P(UnevenSearches, TheNearestWithinACutoffThatHoldsEverything) {
  for (const double cutoff : {2.0, 1e6, 1e30}) {
    Problem problem{.points = cube(900, 1, 1), .cutoff = cutoff, .max_neighbors = 5};
    problem.points.positions[0] = {-0.9, 0.5, 0.5};  // It must look much further than the others.
    problem.points.owned = 40;
    expect_answer(problem, {.list_has_counts = false}, brute_force(problem));
  }
}

TEST_P(UnevenSearches, TheNearestInAGasWithAClump) {
  for (const double clump : {0.0, 0.02, 0.5}) {
    Problem problem{cube(300, 6, 5), {Cell::cubic(6)}, 1};
    std::ranges::copy(cube(600, clump, 6).positions, std::back_inserter(problem.points.positions));
    problem.points.owned = 320;
    problem.max_neighbors = 7;
    expect_answer(problem, {.list_has_counts = false}, brute_force(problem));
  }
}

/// Draws each run of points towards its first, by a factor of up to 10^7.
void condense(Cloud& cloud, Generator& generator, bool single_precision) {
  std::vector<Position>& x = cloud.positions;
  for (std::size_t first = 0, size = 0; first < x.size(); first += size) {
    size = std::min<std::size_t>(generator.integer(1, 300), x.size() - first);
    const double scale = std::pow(10, generator.real(-7, 0));
    for (std::size_t k = first + 1; k < first + size; ++k) {
      for (int a = 0; a < 3; ++a) {
        const double along = x[first][a] + scale * std::sin(x[k][a] - x[first][a]);
        x[k][a] = single_precision ? rounded_to_float(along) : along;
      }
    }
  }
}

TEST_P(UnevenSearches, TheNearestInClumpsOfVeryDifferentDensities) {
  for_seeds<Generator>(23000, 50, [](int seed, Generator& generator) {
    Form form = generator.form();
    form.list_has_counts = seed % 4 == 0;
    Problem problem = generator.problem(form, seed % 3 == 0 ? 2 : 1, 500, 0.9, 4);
    condense(problem.points, generator, form.single_precision);
    if (problem.queries && seed % 2 == 0) problem.queries = problem.points;
    problem.max_neighbors = generator.integer(1, 40);
    problem.keep_nearest = true;
    if (seed % 5 == 0) generator.add_filters(problem, form);
    expect_answer(problem, form, brute_force(problem));
  });
}

TEST_P(UnevenSearches, TheNearestInAClumpOnTheCornerOfAShearedCell) {
  Problem problem{cube(500, 1e-3, 7), {Cell{{{2, 0, 0}, {0.7, 2, 0}, {-0.9, 0.6, 2}}}}, 1};
  for (Position& x : problem.points.positions) x = {x[0] - 5e-4, x[1] - 5e-4, x[2] - 5e-4};
  problem.max_neighbors = 12;
  expect_answer(problem, {.list_has_counts = false}, brute_force(problem));
}

TEST_P(UnevenSearches, TruncatedRowsInBinsOfThousands) {
  // Two clumps, whose points alternate at random. Either fills some of the windows that a GPU sorts first.
  Problem problem{.points = cube(5000, 1e-3, 8), .cutoff = 1, .sorted = true, .max_neighbors = 5};
  Random random(9);
  for (Position& x : problem.points.positions) x[0] += random.chance(0.4) ? 7 : 0;
  problem.points.owned = 12;
  for (const bool nearest : {false, true}) {
    problem.keep_nearest = nearest;
    expect_answer(problem, {.list_has_counts = false}, brute_force(problem));
  }
}

TEST_P(UnevenSearches, ManyTinySystemsAroundAThinGas) {
  // A warp makes several grids at once here, and stops to measure the open systems and to sample the gas.
  for (const int systems : {50, 1100}) {
    Generator generator(systems);
    Problem problem{.points = {.offsets = {0}}, .cells = {}, .cutoff = 1};
    for (int system = 0; system < systems; ++system) {
      const bool is_gas = system == 21;
      problem.cells.push_back(is_gas ? Cell::cubic(12) : generator.cell(3, 1.5, 3));
      generator.add_system(problem.points, problem.cells.back(), 3, is_gas ? 600 : generator.integer(0, 2), false);
    }
    EXPECT_GT(check(problem).size(), 300);
  }
}

TEST_P(UnevenSearches, DimersInAThinGasWithAndWithoutADroplet) {
  for (const double side : {30.0, 3e3, 3e6}) {
    for (const int droplet : {0, 600}) {
      Problem problem{cube(400, side, 2), {Cell::cubic(side)}, 1};
      std::vector<Position>& x = problem.points.positions;
      for (int k = 0; k < 400; ++k) x.push_back({x[k][0] + 0.6, x[k][1] - 0.8 + 1e-7 * (k % 5 - 2), x[k][2]});
      std::ranges::copy(cube(droplet, 4, 3).positions, std::back_inserter(x));
      const Answer expected = brute_force(problem);
      EXPECT_GT(expected.size(), 300);
      expect_answer(problem, {}, expected);
    }
  }
}

TEST_P(UnevenSearches, ShiftsTooLargeToPack) {
  Problem problem{cube(40, 2, 4), {Cell::cubic(2)}, 1};
  for (int k = 0; k < 40; ++k) problem.points.positions[k][k % 3] += 2.0 * (500 + k) * (k % 2 == 0 ? 1 : -1);
  EXPECT_GT(check(problem).size(), 500);
}

}  // namespace
}  // namespace vicinal::test
