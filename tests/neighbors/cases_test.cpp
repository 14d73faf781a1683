// Small searches whose answers were worked out on paper, each of a kind that has broken other libraries.

#include <algorithm>
#include <cmath>
#include <random>

#include <vicinal/core/error.hpp>

#include "neighbors/runner.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_BACKEND(Cases, SearchTest);

constexpr Cell fcc = {{{0, 2, 2}, {2, 0, 2}, {2, 2, 0}}, {true, true, true}};

Problem repeated(const Cell& cell, int times, double cutoff) {
  Problem problem{.cells = {cell}, .cutoff = cutoff};
  const auto& h = cell.vectors;
  for (int k = 0; k < times * times * times; ++k) {
    const int a = k % times, b = k / times % times, c = k / times / times;
    Position& x = problem.points.positions.emplace_back();
    for (int axis = 0; axis < 3; ++axis) x[axis] = a * h[0][axis] + b * h[1][axis] + c * h[2][axis];
  }
  for (auto& row : problem.cells[0].vectors) {
    for (double& part : row) part *= times;
  }
  return problem;
}

TEST_P(Cases, PairAcrossTheBoundary) {
  const Answer answer = check({{{{0.5, 5, 5}, {9.5, 5, 5}}}, {Cell::cubic(10)}, 1.5});
  EXPECT_EQ(answer.rows, (std::vector<Row>{{{1, {-1, 0, 0}}}, {{0, {1, 0, 0}}}}));
  EXPECT_EQ(answer.rows[0][0].distance, 1);
}

TEST_P(Cases, ImagesOfOnePoint) {
  for (const auto& [cutoff, entries] : {std::pair{1.1, 6}, {1.5, 18}, {2.1, 32}}) {
    Problem problem{on_a_line({0.3}), {Cell::cubic(1)}, cutoff};
    EXPECT_EQ(check(problem).size(), entries);
    problem.half = true;
    EXPECT_EQ(check(problem).size(), entries / 2);
    problem.self = true;
    EXPECT_EQ(check(problem).size(), entries / 2 + 1);
  }
}

TEST_P(Cases, NoImageTwice) { EXPECT_EQ(check({{{{0, 0, 0}, {1, 1, 1}}}, {Cell::cubic(2)}, 2.1}).size(), 28); }

TEST_P(Cases, OpenAxisIgnoresItsVector) {
  for (const double length : {10.0, 0.0, std::nan("")}) {
    Cell cell = Cell::orthogonal(10, 10, length);
    cell.periodic[2] = false;
    const Answer answer = check({{{{5, 5, 0.25}, {5, 5, -0.5}, {5, 5, 9.75}}}, {cell}, 1});
    EXPECT_EQ(answer.rows, (std::vector<Row>{{{1}}, {{0}}, {}}));
    EXPECT_EQ(answer.rows[0][0].distance, 0.75);
  }
}

TEST_P(Cases, OpenCellHasNoShift) {
  const Answer answer = check({on_a_line({0, 2.5}), {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {}}}, 3});
  EXPECT_EQ(answer.rows, (std::vector<Row>{{{1}}, {{0}}}));
  EXPECT_EQ(answer.rows[0][0].distance, 2.5);
}

TEST_P(Cases, TriclinicOfEitherHand) {
  Cell cell = fcc;
  EXPECT_EQ(check({on_a_line({0}), {cell}, 3}).size(), 12);
  std::swap(cell.vectors[0], cell.vectors[1]);
  EXPECT_EQ(check({on_a_line({0}), {cell}, 3}).size(), 12);
}

TEST_P(Cases, WrappingRoundsUpToTheBoxLength) {
  const Answer answer = check({on_a_line({-1e-30, 1, 9}), {Cell::cubic(10)}, 1.5});
  EXPECT_EQ(answer.rows[0], (Row{{1}, {2, {-1, 0, 0}}}));
  EXPECT_EQ(answer.size(), 4);
}

TEST_P(Cases, HalfListUnderRotation) {
  for (const double angle : {0.0, 0.4, 2.0}) {
    Cell cell = fcc;
    for (auto& v : cell.vectors) {
      std::tie(v[0], v[1]) =
          std::pair{std::cos(angle) * v[0] - std::sin(angle) * v[1], std::sin(angle) * v[0] + std::cos(angle) * v[1]};
    }
    Problem problem = repeated(cell, 3, 3);
    EXPECT_EQ(check(problem).size(), 324);
    problem.half = true;
    EXPECT_EQ(check(problem).size(), 162);
    EXPECT_EQ(run(problem, {.single_precision = true}).size(), 162);
  }
}

TEST_P(Cases, HalfListByIdOverShiftedGhosts) {
  // One atom in a cubic lattice, and as its ghosts the 26 copies around it.
  Problem problem{.points = on_a_line({0}), .cutoff = 1.8, .half = true};
  for (int k = 0; k < 27; ++k) {
    if (k != 13) problem.points.positions.push_back({k % 3 - 1.0, int{k / 3 % 3} - 1.0, int{k / 9} - 1.0});
  }
  problem.points.owned = 1;
  problem.points.ids.assign(27, 5);
  for (const Route route : {Route::search, Route::verlet}) {
    const Row row = run(problem, {.capacity = 30, .route = route}).rows[0];
    EXPECT_EQ(row.size(), 13U);
    for (const Neighbor& pair : row) EXPECT_EQ(std::ranges::count(row, 27 - pair.j, &Neighbor::j), 0) << "its opposite";
  }
}

TEST_P(Cases, ACellWithoutFlagsIsNotTakenForOpenSpace) {
  EXPECT_EQ(check({on_a_line({0}), {Cell{.vectors = {{2, 0, 0}, {0, 2, 0}}}}, 2.5}).size(), 4);
  EXPECT_EQ(check({on_a_line({0}), {Cell{{{2, 0, 0}, {0, 2, 0}}, {false, false, false}}}, 2.5}).size(), 0);

  Problem filled_in{on_a_line({0}), {Cell{}}, 2.5};
  filled_in.cells[0].vectors[0][0] = 2;
  for (const Route route : {Route::search, Route::verlet}) {
    EXPECT_THROW(run(filled_in, {.capacity = 2, .route = route}), InvalidArgument);
    EXPECT_TRUE(run(filled_in, {.cells = CellForm::structs, .capacity = 2, .route = route})
                    .faults.contains("cell_without_flags"));
  }
  filled_in.cells[0].periodic[0] = true;
  EXPECT_EQ(check(filled_in).size(), 2);
}

TEST_P(Cases, CountPast32Bits) {
  const Problem problem{.points = {std::vector<Position>(50000, {1, 2, 3})}, .cutoff = 1};
  const Outcome outcome = run(problem, {.output = Output::counts});
  EXPECT_EQ(outcome.total, 2'499'950'000);
  EXPECT_EQ(outcome.counts, std::vector<std::int64_t>(50000, 49999));
}

TEST_P(Cases, Truncation) {
  Problem problem{
      .points = on_a_line({0.9, 0.8, 0.1, 0.2, 5}), .cutoff = 1, .queries = on_a_line({0}), .max_neighbors = 2};
  const Answer nearest = check(problem);
  EXPECT_EQ(nearest.rows[0], (Row{{2}, {3}}));
  EXPECT_EQ(nearest.counts[0], 4);
  problem.keep_nearest = false;
  EXPECT_EQ(check(problem).rows[0], (Row{{0}, {1}}));
}

TEST_P(Cases, TruncationDoesNotCountThePointItself) {
  const Answer answer = check({.points = on_a_line({0, 1, 2, 3}), .cutoff = 10, .max_neighbors = 1});
  EXPECT_EQ(answer.rows, (std::vector<Row>{{{1}}, {{0}}, {{1}}, {{2}}}));
}

TEST_P(Cases, CoincidentPointsAreNeighbors) {
  const Answer answer = check({.points = on_a_line({1, 1, 1, 1}), .cutoff = 1, .max_neighbors = 2});
  EXPECT_EQ(answer.rows, (std::vector<Row>{{{1}, {2}}, {{0}, {2}}, {{0}, {1}}, {{0}, {1}}}));
}

TEST_P(Cases, TiesGoToTheLowestIndex) {
  const Cloud ring{{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}}};
  const Problem problem{.points = ring, .cutoff = 2, .dimensions = 2, .queries = on_a_line({0}), .max_neighbors = 2};
  EXPECT_EQ(check(problem).rows[0], (Row{{0}, {1}}));
}

TEST_P(Cases, TruncationHasNoFixedLimit) {
  Problem problem{.cutoff = 5000, .dimensions = 1, .queries = on_a_line({-1}), .sorted = true, .max_neighbors = 2000};
  for (int k = 0; k < 3000; ++k) problem.points.positions.push_back({2999.0 - k, 0, 0});
  const Row row = check(problem).rows[0];
  EXPECT_EQ(row.front().j, 1000);
  EXPECT_EQ(row.size(), 2000U);
}

TEST_P(Cases, EmptySystems) {
  Problem problem{.points = on_a_line({0, 5}), .cutoff = 10, .queries = on_a_line({1, 2, 3, 4})};
  problem.points.offsets = {0, 1, 1, 2, 2};
  problem.queries->offsets = {0, 1, 2, 3, 4};
  EXPECT_EQ(check(problem).rows, (std::vector<Row>{{{0}}, {}, {{1}}, {}}));
  check(problem, {.batch_vector = true});
}

TEST_P(Cases, NoPoints) {
  EXPECT_EQ(check({.cutoff = 1}).size(), 0);
  EXPECT_EQ(check({.points = {.offsets = {0}}, .cutoff = 1}).size(), 0);
  EXPECT_EQ(check({.cutoff = 1, .queries = on_a_line({1})}).size(), 0);
  EXPECT_EQ(check({.points = on_a_line({1, 1}), .cutoff = 1, .queries = Cloud{}}).size(), 0);
}

TEST_P(Cases, OrderIsTheSameInEveryRun) {
  Problem problem = repeated(Cell::cubic(1), 12, 1.1);
  std::shuffle(problem.points.positions.begin(), problem.points.positions.end(), std::mt19937(1));
  const Outcome first = run(problem);
  EXPECT_EQ(first.counts, std::vector<std::int64_t>(1728, 6));
  for (int again = 0; again < 5; ++again) EXPECT_EQ(run(problem).rows, first.rows);
}

TEST_P(Cases, RowsForOwnedPointsOnly) {
  Problem problem{.points = on_a_line({0, 1, 2, 3}), .cutoff = 1.5};
  problem.points.owned = 2;
  EXPECT_EQ(check(problem).rows, (std::vector<Row>{{{1}}, {{0}, {2}}, {}, {}}));
  EXPECT_EQ(run(problem, {.rows = 2}).size(), 3);
}

TEST_P(Cases, DeadPointsAreNeverLookedAt) {
  Problem problem{.points = on_a_line({0, 1, std::nan(""), 1}), .cutoff = 1.5};
  problem.points.count = 2;
  EXPECT_EQ(check(problem, {.counts_on_device = true}).size(), 2);
}

TEST_P(Cases, ShellsOnTheCutoff) {
  // Exact lattices, so that the strict test leaves the shell out and the next cutoff takes it in.
  for (const auto& [square, inside, with_shell] :
       {std::tuple{1, 0, 6}, {2, 6, 18}, {3, 18, 26}, {4, 26, 32}, {9, 92, 122}}) {
    for (const int times : {1, 2, 7}) {
      const double cutoff = std::sqrt(square);
      const int n = times * times * times;
      EXPECT_EQ(check(repeated(Cell::cubic(1), times, cutoff)).size(), inside * n);
      EXPECT_EQ(check(repeated(Cell::cubic(1), times, std::nextafter(cutoff, 9)), {.single_precision = true}).size(),
                with_shell * n);
    }
  }
}

TEST_P(Cases, RoundedShellsOnTheCutoffStaySymmetric) {
  const double a = 0.37;
  for (const Cell& cell :
       {Cell::cubic(a), Cell{{{a, 0, 0}, {a / 2, a * std::sqrt(0.75), 0}, {0, 0, a}}, {true, true, true}}}) {
    Problem problem = repeated(cell, 6, 2 * a);
    const std::int64_t full = check(problem).size();
    problem.half = true;
    EXPECT_EQ(2 * check(problem).size(), full);
  }
}

TEST_P(Cases, ListedImagesGiveThePairsOfThePeriodicSearch) {
  Problem periodic = repeated(Cell::cubic(0.37), 4, 0.74);
  periodic.half = true;
  const Answer expected = check(periodic);

  Problem listed = periodic;
  listed.points = Cloud{.owned = 64};
  for (int image = 0; image < 27; ++image) {
    for (int k = 0; k < 64; ++k) {
      listed.points.positions.push_back(periodic.points.positions[k]);
      listed.points.images.push_back({(image + 1) % 3 - 1, (image / 3 + 1) % 3 - 1, (image / 9 + 1) % 3 - 1});
      listed.points.ids.push_back((std::int64_t{1} << 40) + k);
    }
  }
  Answer answer = check(listed, {.wide_integers = true});
  check(listed, {.wide_integers = true, .cells = CellForm::matrices});
  for (int i = 0; i < 64; ++i) {
    for (Neighbor& pair : answer.rows[i]) pair.j %= 64;
    std::sort(answer.rows[i].begin(), answer.rows[i].end());
    EXPECT_EQ(answer.rows[i], expected.rows[i]);
  }
}

}  // namespace
}  // namespace vicinal::test
