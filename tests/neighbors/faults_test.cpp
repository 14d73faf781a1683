// Faults that only the device can see.

#include <algorithm>
#include <cmath>

#include "neighbors/runner.hpp"
#include "support/oracle.hpp"

namespace vicinal::test {
namespace {

using Recorded = std::map<std::string, std::int64_t>;

class FaultsFixture : public SearchTest {
 protected:
  /// Every kind of output must report the fault, and come out empty.
  static void expect_rejected(const Problem& problem, const Recorded& faults, Form form = {}) {
    form.counts_on_device = true;
    form.cells = CellForm::structs;
    form.capacity = 5;
    for (const Output output : {Output::padded, Output::csr, Output::edges}) {
      form.output = output;
      const Outcome outcome = run(problem, form);
      EXPECT_EQ(outcome.faults, faults);
      EXPECT_EQ(outcome.size(), 0);
    }
  }

  static Problem crowd() {
    Problem problem{.cells = {Cell::cubic(50)}, .cutoff = 1};
    for (int k = 0; k < 100; ++k)
      problem.points.positions.push_back({0.05 * std::sin(k), 0.05 * std::cos(k), 0.0005 * k});
    return problem;
  }

  static Problem batch_of_three() {
    Problem problem{on_a_line({0, 1, 2, 3}), std::vector(3, Cell::cubic(5)), 1.5};
    problem.points.offsets = {0, 2, 2, 4};
    return problem;
  }
};
VICINAL_ON_EACH_BACKEND(Faults, FaultsFixture);

TEST_P(Faults, OverflowReportsTheCapacityAndStoresTruePairs) {
  Problem problem = crowd();
  const Answer all = brute_force(problem);
  for (const bool sorted : {false, true}) {
    problem.sorted = sorted;
    for (const auto& [output, capacity] : {std::pair{Output::padded, 16},
                                           {Output::padded, 0},
                                           {Output::csr, 1000},
                                           {Output::edges, 9899},
                                           {Output::csr, 0}}) {
      Outcome outcome = run(problem, {.output = output, .capacity = capacity});
      const bool padded = output == Output::padded;
      EXPECT_EQ(outcome.faults, padded ? (Recorded{{"row_overflow", 99}}) : (Recorded{{"list_overflow", 9900}}));
      EXPECT_EQ(outcome.counts, all.counts);
      EXPECT_EQ(outcome.size(), padded ? 100 * capacity : capacity);
      for (int i = 0; i < 100; ++i) {
        Row& row = outcome.rows[i];
        std::sort(row.begin(), row.end());
        EXPECT_TRUE(std::includes(all.rows[i].begin(), all.rows[i].end(), row.begin(), row.end()));
      }
    }
  }
}

TEST_P(Faults, TruncationNeedsOnlyItsOwnWidth) {
  Problem problem = crowd();
  problem.max_neighbors = 20;
  EXPECT_EQ(run(problem, {.output = Output::padded, .capacity = 20}).faults, Recorded{});
  EXPECT_EQ(run(problem, {.output = Output::padded, .capacity = 19}).faults, (Recorded{{"row_overflow", 20}}));
}

TEST_P(Faults, NonFiniteCoordinateNamesTheFirst) {
  for (const double bad : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    for (const Cell& cell : {Cell{}, Cell::cubic(50)}) {
      Problem problem = crowd();
      problem.cells = {cell};
      problem.points.positions[41][2] = problem.points.positions[70][0] = bad;
      expect_rejected(problem, {{"non_finite_coordinate", 41}});
      problem.queries = crowd().points;
      expect_rejected(problem, {{"non_finite_coordinate", 41}});
      std::swap(problem.points, *problem.queries);
      expect_rejected(problem, {{"non_finite_coordinate", 41}});
    }
  }
}

TEST_P(Faults, CoordinateTooFarFromAPeriodicCell) {
  for (const double far : {1e11, 1e300}) {
    expect_rejected({on_a_line({far, 1}), {Cell::cubic(5)}, 1}, {{"coordinate_out_of_range", 0}});
  }
}

TEST_P(Faults, BadBatchVector) {
  Problem problem{on_a_line({0, 1, 20, 21}), std::vector(2, Cell{}), 3};
  problem.points.raw_batch = {0, 1, 0, 1};
  expect_rejected(problem, {{"unsorted_batch", 2}});
  problem.points.raw_batch = {0, 0, 1, 2};
  expect_rejected(problem, {{"batch_out_of_range", 3}});
  problem.points.raw_batch = {-1, 0, 1, 1};
  expect_rejected(problem, {{"batch_out_of_range", 0}});
}

TEST_P(Faults, BadOffsets) {
  Problem problem = batch_of_three();
  for (const auto& [offsets, system] : {std::pair<std::vector<std::int64_t>, int>{{1, 2, 2, 4}, 0},
                                        {{0, 3, 2, 4}, 1},
                                        {{0, 2, 2, 5}, 2},
                                        {{0, -9, 2, 4}, 0}}) {
    problem.points.offsets = offsets;
    expect_rejected(problem, {{"bad_offsets", system}});
  }
}

TEST_P(Faults, BadCounts) {
  for (const std::int64_t count : {-1, 101}) {
    Problem problem = crowd();
    problem.points.count = count;
    expect_rejected(problem, {{"bad_count", 0}});
    std::swap(problem.points.count, problem.points.owned);
    expect_rejected(problem, {{"bad_count", 0}});
  }
}

TEST_P(Faults, TooFewRows) {
  Problem problem = crowd();
  problem.points.owned = 30;
  expect_rejected(problem, {{"too_few_rows", 30}}, {.rows = 29});
}

TEST_P(Faults, BadCellNamesItsSystem) {
  const Cell dependent = {{{0.1, 0.2, 0.3}, {1, 0, 0}, {1.3, 0.6, 0.9}}, {true, true, true}};
  for (const auto& [cell, fault] : {std::pair{Cell::orthogonal(5, 0, 5), "singular_cell"},
                                    {dependent, "singular_cell"},
                                    {Cell::orthogonal(5, std::nan(""), 5), "non_finite_cell"},
                                    {Cell::cubic(0.01), "too_many_images"},
                                    {Cell::orthogonal(5, 5, 1e-12), "too_many_images"},
                                    {Cell::cubic(1e12), "cell_out_of_range"}}) {
    Problem problem = batch_of_three();
    problem.cells[1] = cell;
    EXPECT_EQ(run(problem).faults, Recorded{}) << "the cell of an empty system does not matter";
    problem.cells[2] = cell;
    expect_rejected(problem, {{fault, 2}});
  }
}

TEST_P(Faults, BadImage) {
  Problem problem{on_a_line({0, 1}), {Cell::cubic(5)}, 1.5};
  problem.cells[0].periodic[1] = false;
  problem.points.images = {{1, 0, 0}, {0, 1, 0}};
  expect_rejected(problem, {{"bad_image", 1}});
  problem.points.images = {{1 << 30, 0, 0}, {}};
  expect_rejected(problem, {{"bad_image", 0}});
}

}  // namespace
}  // namespace vicinal::test
