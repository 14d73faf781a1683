// Inputs at the ends of the ranges that the search takes.

#include <algorithm>
#include <cmath>
#include <random>

#include "neighbors/runner.hpp"
#include "support/oracle.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_BACKEND(Extremes, SearchTest);

Cloud ball(int n, double radius, const Position& centre = {}) {
  std::mt19937_64 random(n);
  std::uniform_real_distribution<double> offset(-radius, radius);
  Cloud cloud;
  for (int k = 0; k < n; ++k) {
    cloud.positions.push_back({centre[0] + offset(random), centre[1] + offset(random), centre[2] + offset(random)});
  }
  return cloud;
}

TEST_P(Extremes, OutliersAtAnyDistance) {
  for (const double far : {1e6, 1e9, 1e15, 1e30, 1e308}) {
    Problem problem{.points = ball(150, 2.5), .cutoff = 1};
    for (const double sign : {1.0, -1.0}) {
      problem.points.positions.push_back({sign * far, sign * far, sign * far});
      problem.points.positions.push_back({sign * far, 0.5, 0});
      problem.points.positions.push_back({sign * far, -0.25, 0});
    }
    EXPECT_EQ(check(problem).rows.back().size(), 1U) << far;
  }
}

TEST_P(Extremes, PointsWhoseFoldedBinsCoincide) {
  const double period = 2e6 * (1 + 0x1p-10);
  Problem problem{.points = {{{0, 0, 0}, {period, period, period}, {2 * period, 0, 0}, {-0.5, 0, 0}, {1e9, 1e9, 1e9}}},
                  .cutoff = 1};
  EXPECT_EQ(check(problem).size(), 2);
}

TEST_P(Extremes, DropletInAHugeBox) {
  for (const double side : {1e3, 1e6, 1e8, 1e10}) EXPECT_GT(check({ball(150, 2), {Cell::cubic(side)}, 1}).size(), 500);
}

TEST_P(Extremes, FarFromTheOrigin) {
  for (const double far : {1e5, 3e8, 2e10}) {
    const Cell cell = {{{50.1, 0, 0}, {3, 50.2, 0}, {-7, 11, 50.3}}, {true, true, true}};
    Problem problem{ball(100, 2, {far, -far / 2, far / 4}), {cell}, 1};
    EXPECT_GT(check(problem).size(), 200);
    problem.cells = {Cell{}};
    EXPECT_GT(check(problem).size(), 200);
  }
}

TEST_P(Extremes, AnyUnitOfLength) {
  for (const double unit : {1e-90, 1e-10, 1e25, 1e90}) {
    EXPECT_GT(check({ball(100, 2 * unit), {Cell::cubic(3.5 * unit)}, unit}).size(), 500);
  }
}

TEST_P(Extremes, DistancesWithinRoundingOfTheCutoff) {
  std::mt19937_64 random(5);
  std::normal_distribution<double> normal;
  Problem problem{.cells = {Cell::cubic(5.97)}, .cutoff = 3, .queries = ball(3, 3)};
  for (int k = 0; k < 900; ++k) {
    const Position direction = {normal(random), normal(random), normal(random)};
    const double excess = std::pow(10, -5 - k % 12) * normal(random);
    const double scale = 3 * (1 + excess) / std::hypot(direction[0], direction[1], direction[2]);
    const Position& x = problem.queries->positions[k % 3];
    problem.points.positions.push_back(
        {x[0] + scale * direction[0], x[1] + scale * direction[1], x[2] + scale * direction[2]});
  }
  EXPECT_GT(check(problem).size(), 900);
}

TEST_P(Extremes, StrongSkewChangesOnlyTheShifts) {
  Problem problem{ball(60, 3), {Cell::orthogonal(2, 3, 4)}, 2.5};
  for (Position& x : problem.points.positions) {
    for (double& part : x) part = std::round(part * 64) / 64;  // Keeps every sum exact in either basis.
  }
  Answer expected = brute_force(problem);

  // b' = b + 1000 a and c' = c - 300 b' + 70 a span the same lattice.
  problem.cells[0] = {{{2, 0, 0}, {2000, 3, 0}, {140 - 600000, -900, 4}}, {true, true, true}};
  for (Row& row : expected.rows) {
    for (Neighbor& pair : row) {
      auto& [a, b, c] = pair.shift;
      const std::int64_t new_b = b + 300 * c;
      a -= 1000 * b + 70 * c;
      b = new_b;
    }
    std::sort(row.begin(), row.end());
  }
  problem.sorted = true;
  expect_answer(problem, {}, expected);
  expect_answer(problem, {.output = Output::padded, .cells = CellForm::structs}, expected);
}

TEST_P(Extremes, ThousandsOfImagesAlongOneAxis) {
  Problem problem{ball(3, 1), {Cell::orthogonal(10, 0.001, 10)}, 2};
  problem.sorted = true;
  EXPECT_GT(check(problem).size(), 12000);
}

TEST_P(Extremes, DenseClumpInALargerSystem) {
  Problem problem{ball(1300, 0.3), {Cell::cubic(9)}, 1};
  for (const Position& x : ball(300, 4.5).positions) problem.points.positions.push_back(x);
  std::shuffle(problem.points.positions.begin(), problem.points.positions.end(), std::mt19937(2));
  problem.points.owned = 80;
  for (const bool nearest : {false, true}) {
    problem.sorted = true;
    problem.keep_nearest = nearest;
    problem.max_neighbors = 1100;
    EXPECT_GT(check(problem).size(), 50000);
  }
}

TEST_P(Extremes, LargeEnoughForEveryTaskSize) {
  // The first rows are checked against the oracle, and all rows against each other.
  for (const int n : {9000, 60000}) {
    const double side = std::cbrt(n / 12.0);
    Problem problem{ball(n, side / 2), {Cell::cubic(side)}, 1};
    problem.sorted = true;
    const Outcome all = run(problem, {.output = Output::padded, .geometry = false});
    for (std::int64_t i = 0; i < n; ++i) {
      for (const Neighbor& pair : all.rows[i]) {
        ASSERT_TRUE(std::binary_search(all.rows.at(pair.j).begin(), all.rows[pair.j].end(), Neighbor{i}));
      }
    }
    problem.points.owned = 20;
    const Answer first = brute_force(problem);
    for (int i = 0; i < 20; ++i) EXPECT_EQ(all.counts[i], first.counts[i]);
    expect_answer(problem, {}, first);
  }
}

}  // namespace
}  // namespace vicinal::test
