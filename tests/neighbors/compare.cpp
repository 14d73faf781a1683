#include <algorithm>
#include <cmath>
#include <set>

#include "neighbors/runner.hpp"
#include "support/oracle.hpp"

namespace vicinal::test {

void SearchTest::expect_answer(const Problem& problem, const Form& form, const Answer& expected) {
  SCOPED_TRACE("output " + std::to_string(static_cast<int>(form.output)));
  Outcome outcome = run(problem, form);
  ASSERT_EQ(outcome.faults, decltype(outcome.faults){});
  ASSERT_EQ(outcome.counts, expected.counts);
  ASSERT_EQ(outcome.total, expected.size());
  if (form.output == Output::counts) return;

  const bool rounded = form.single_precision && form.output != Output::allocating;
  const auto stored = [&](double value) { return rounded ? rounded_to_float(value) : value; };
  for (std::size_t i = 0; i < expected.rows.size(); ++i) {
    Row &row = outcome.rows[i], wanted = expected.rows[i];
    if (!problem.sorted) std::sort(row.begin(), row.end());
    if (!form.geometry) {
      for (Neighbor& pair : wanted) pair = {pair.j};
    }
    ASSERT_EQ(row, wanted) << "row " << i;
    for (std::size_t k = 0; k < row.size(); ++k) {
      const auto [x, y, z] = wanted[k].vector;
      ASSERT_TRUE(row[k].distance == stored(wanted[k].distance) &&
                  row[k].vector == (Position{stored(x), stored(y), stored(z)}))
          << "row " << i << ", pair " << row[k] << " at distance " << row[k].distance;
    }
  }
}

void SearchTest::expect_visits(const Problem& problem, const Form& form, const Answer& expected) {
  const Outcome outcome = visit(problem, form);
  ASSERT_EQ(outcome.faults, decltype(outcome.faults){});
  ASSERT_EQ(outcome.counts, expected.counts);
  ASSERT_EQ(outcome.total, expected.size());
  const auto seen = [](const Row& row) {
    std::multiset<std::tuple<std::int64_t, Position, double>> pairs;
    for (const Neighbor& pair : row) pairs.emplace(pair.j, pair.vector, pair.distance);
    return pairs;
  };
  for (std::size_t i = 0; i < expected.rows.size(); ++i) {
    if (form.route != Route::verlet) {
      ASSERT_TRUE(seen(outcome.rows[i]) == seen(expected.rows[i])) << "row " << i;
      continue;
    }
    // A Verlet list's vectors may be off by the rounding of a coordinate, which leaves no doubt about the image.
    const auto [x, y, z] = problem.points.positions[i];
    const double rounding = 0x1p-48 * (std::hypot(x, y, z) + 1000 * problem.cutoff);
    ASSERT_EQ(outcome.rows[i].size(), expected.rows[i].size()) << "row " << i;
    auto left = seen(outcome.rows[i]);
    for (const Neighbor& pair : expected.rows[i]) {
      const auto matches = [&](const auto& found) {
        const auto& [j, v, distance] = found;
        const double apart = std::hypot(v[0] - pair.vector[0], v[1] - pair.vector[1], v[2] - pair.vector[2]);
        return j == pair.j && apart <= rounding && std::abs(distance - pair.distance) <= rounding &&
               distance < problem.cutoff;
      };
      const auto match = std::find_if(left.lower_bound({pair.j, {-HUGE_VAL, 0, 0}, 0}), left.end(), matches);
      ASSERT_TRUE(match != left.end()) << "row " << i << ", pair " << pair;
      left.erase(match);
    }
  }
}

Answer SearchTest::check(const Problem& problem, Form form) {
  Answer expected = brute_force(problem);
  for (const Output output : {Output::padded, Output::csr, Output::edges, Output::counts, Output::allocating}) {
    form.output = output;
    expect_answer(problem, form, expected);
  }
  form.output = Output::padded;
  form.geometry = false;
  expect_answer(problem, form, expected);
  return expected;
}

}  // namespace vicinal::test
