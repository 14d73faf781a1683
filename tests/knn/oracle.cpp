#include <algorithm>

#include "knn/support.hpp"

namespace vicinal::test {
namespace {

std::pair<std::int64_t, std::int64_t> range_of(const Cloud& cloud, std::size_t system) {
  const std::int64_t live = cloud.count.value_or(std::ssize(cloud.positions));
  if (cloud.offsets.empty()) return {0, live};
  return {std::min(cloud.offsets[system], live), std::min(cloud.offsets[system + 1], live)};
}

Cloud part_of(const Cloud& cloud, std::int64_t first, std::int64_t end) {
  Cloud part{{cloud.positions.begin() + first, cloud.positions.begin() + end}};
  if (!cloud.images.empty()) part.images.assign(cloud.images.begin() + first, cloud.images.begin() + end);
  return part;
}

std::size_t systems_of(const Problem& problem) { return std::max<std::size_t>(problem.points.offsets.size(), 2) - 1; }

Problem one_system(const Problem& problem, std::size_t system) {
  const auto [first, end] = range_of(problem.points, system);
  return {part_of(problem.points, first, end),
          {problem.cells[problem.cells.size() == 1 ? 0 : system]},
          problem.cutoff,
          problem.dimensions};
}

/// The problem has one query. `self` is the point to leave out.
Row nearest_of(Problem& problem, double first_cutoff, std::int64_t k, double max_distance, std::int64_t self) {
  const bool* const periodic = problem.cells[0].periodic;
  const bool repeats = std::count(periodic, periodic + problem.dimensions, true) > 0 && problem.points.images.empty();
  for (double cutoff = repeats ? first_cutoff : 1e200;; cutoff *= 2) {
    problem.cutoff = std::min(cutoff, max_distance);
    Row row = brute_force(problem).rows[0];
    std::erase(row, Neighbor{self});
    if (std::ssize(row) < k && repeats && cutoff < max_distance) continue;
    const auto end = row.begin() + std::min(k, std::ssize(row));
    std::partial_sort(row.begin(), end, row.end(), [](const Neighbor& a, const Neighbor& b) {
      return a.distance != b.distance ? a.distance < b.distance : a < b;
    });
    return {row.begin(), end};
  }
}

}  // namespace

std::vector<Row> brute_force_knn(const Problem& problem, std::int64_t k, double max_distance) {
  const Cloud& queries = problem.row_cloud();
  std::vector<Row> rows(queries.positions.size());
  for (std::size_t system = 0; system < systems_of(problem); ++system) {
    Problem own = one_system(problem, system);
    if (own.points.positions.empty()) continue;
    const std::int64_t first_point = range_of(problem.points, system).first;
    const auto [first, end] = range_of(queries, system);
    for (std::int64_t i = first; i < std::min(end, queries.owned.value_or(end)); ++i) {
      own.queries = part_of(queries, i, i + 1);
      rows[i] = nearest_of(own, problem.cutoff, k, max_distance, problem.queries || problem.self ? -1 : i - first);
      for (Neighbor& pair : rows[i]) pair.j += first_point;
    }
  }
  return rows;
}

Row brute_force_samples(const Problem& problem, const std::vector<std::int64_t>& counts,
                        const std::vector<std::int64_t>& starts) {
  Row samples;
  for (std::size_t system = 0; system < systems_of(problem); ++system) {
    Problem own = one_system(problem, system);
    const Cloud cloud = own.points;
    own.queries = cloud;
    std::vector<double> squares(cloud.positions.size(), infinity);
    for (std::int64_t taken = 0, next = starts[system]; taken < counts[system]; ++taken) {
      samples.push_back({range_of(problem.points, system).first + next, {}, {}, std::sqrt(squares[next])});
      squares[next] = -1;
      own.points = part_of(cloud, next, next + 1);
      const std::vector<Row> rows = brute_force_knn(own, 1);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto [x, y, z] = rows[i][0].vector;
        squares[i] = std::min(squares[i], std::fma(z, z, std::fma(y, y, x * x)));
      }
      next = std::ranges::max_element(squares) - squares.begin();
    }
  }
  return samples;
}

void expect_rows(const KnnOutcome& outcome, std::vector<Row> expected, const Form& form) {
  ASSERT_TRUE(outcome.report.ok()) << outcome.report.message();
  expected.resize(outcome.rows.size());
  const auto stored = [&](double value) { return form.single_precision ? rounded_to_float(value) : value; };
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (Neighbor& pair : expected[i]) {
      if (!form.geometry) pair = {pair.j, {}, {}, pair.distance};
    }
    ASSERT_EQ(outcome.rows[i], expected[i]) << "row " << i;
    for (std::size_t k = 0; k < expected[i].size(); ++k) {
      const Neighbor &found = outcome.rows[i][k], &wanted = expected[i][k];
      const Position vector = {stored(wanted.vector[0]), stored(wanted.vector[1]), stored(wanted.vector[2])};
      ASSERT_TRUE(found.distance == stored(wanted.distance) && found.vector == vector) << "row " << i << ", " << found;
    }
  }
}

}  // namespace vicinal::test
