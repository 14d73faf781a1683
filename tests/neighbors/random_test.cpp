// Seeded random problems against the oracle, each put to the library in a random form.

#include <cmath>
#include <random>

#include "support/backend.hpp"
#include "support/oracle.hpp"

namespace vicinal::test {
namespace {

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  int integer(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
  double real(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  bool chance(double probability) { return real(0, 1) < probability; }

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
    Cell cell;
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
    }
    problem.self = chance(0.25);
    problem.sorted = chance(0.5);
    if (chance(0.35)) problem.max_neighbors = chance(0.7) ? integer(0, 40) : integer(100, 1500);
    problem.keep_nearest = chance(0.6);
    return problem;
  }

 private:
  std::mt19937_64 random_;
};

class Random : public OnEachBackend {
 protected:
  static void try_seeds(unsigned first, unsigned seeds, int most_systems, int most_points, double shortest,
                        double longest) {
    std::int64_t pairs = 0;
    for (unsigned seed = first; seed < first + seeds && !HasFailure(); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      Generator generator(seed);
      const Form form = generator.form();
      const Problem problem = generator.problem(form, most_systems, most_points, shortest, longest);
      const Answer expected = brute_force(problem);
      expect_answer(problem, form, expected);
      pairs += expected.size();
    }
    EXPECT_GT(pairs, 100 * seeds);
  }
};
INSTANTIATE_TEST_SUITE_P(, Random, ::testing::ValuesIn(backends()), ::testing::PrintToStringParamName());

TEST_P(Random, CellsOfAFewCutoffs) { try_seeds(1000, 150, 1, 200, 1.5, 8); }
TEST_P(Random, CellsSmallerThanTheCutoff) { try_seeds(2000, 150, 1, 12, 0.15, 1.5); }
TEST_P(Random, ThinAndLongCells) { try_seeds(3000, 100, 1, 60, 0.2, 60); }
TEST_P(Random, MostlyEmptyCells) { try_seeds(4000, 60, 1, 200, 20, 3000); }
TEST_P(Random, RowsLongerThanATile) { try_seeds(5000, 24, 1, 500, 0.9, 1.6); }
TEST_P(Random, Batches) { try_seeds(6000, 60, 12, 70, 0.8, 10); }
TEST_P(Random, ManyTinySystems) { try_seeds(7000, 20, 400, 3, 0.7, 3); }
TEST_P(Random, BatchesOfLargeSystems) { try_seeds(8000, 6, 3, 1200, 4, 12); }

}  // namespace
}  // namespace vicinal::test
