// Seeded random problems against the oracle, each put to the library in a random form.

#include "neighbors/runner.hpp"
#include "support/generator.hpp"
#include "support/oracle.hpp"

namespace vicinal::test {
namespace {

enum class Variety { plain, filters_and_routes };

class RandomSearchesFixture : public SearchTest {
 protected:
  static void try_seeds(int first, int seeds, int most_systems, int most_points, double shortest, double longest,
                        Variety variety = Variety::plain) {
    std::int64_t pairs = 0;
    for_seeds<Generator>(first, seeds, [&](int /*seed*/, Generator& generator) {
      Form form = generator.form();
      Problem problem = generator.problem(form, most_systems, most_points, shortest, longest);
      if (variety == Variety::filters_and_routes) {
        generator.choose_route(problem, form);
        generator.add_filters(problem, form);
      }
      const Answer expected = brute_force(problem);
      expect_answer(problem, form, expected);
      if (variety == Variety::filters_and_routes && !problem.sorted && !problem.max_neighbors) {
        expect_visits(problem, form, expected);
      }
      pairs += expected.size();
    });
    if (!tries_all_seeds()) return;
    EXPECT_GT(pairs, 100 * seed_count(seeds));
  }
};
VICINAL_ON_EACH_BACKEND(RandomSearches, RandomSearchesFixture);

TEST_P(RandomSearches, CellsOfAFewCutoffs) { try_seeds(1000, 150, 1, 200, 1.5, 8); }
TEST_P(RandomSearches, CellsSmallerThanTheCutoff) { try_seeds(2000, 150, 1, 12, 0.15, 1.5); }
TEST_P(RandomSearches, ThinAndLongCells) { try_seeds(3000, 100, 1, 60, 0.2, 60); }
TEST_P(RandomSearches, MostlyEmptyCells) { try_seeds(4000, 60, 1, 200, 20, 3000); }
TEST_P(RandomSearches, RowsLongerThanATile) { try_seeds(5000, 24, 1, 500, 0.9, 1.6); }
TEST_P(RandomSearches, Batches) { try_seeds(6000, 60, 12, 70, 0.8, 10); }
TEST_P(RandomSearches, ManyTinySystems) { try_seeds(7000, 20, 400, 3, 0.7, 3); }
TEST_P(RandomSearches, BatchesOfLargeSystems) { try_seeds(8000, 6, 3, 1200, 4, 12); }

TEST_P(RandomSearches, HalfListsByIdsOfAnySpread) {
  for_seeds<Generator>(9000, 60, [](int seed, Generator& generator) {
    Form form = generator.form();
    form.wide_integers = true;
    form.geometry = false;
    Problem problem =
        seed % 3 == 0 ? generator.problem(form, 1, 300, 0.9, 1.6) : generator.problem(form, 2, 300, 1.5, 8);
    problem = {.points = problem.points,
               .cells = problem.cells,
               .cutoff = 1,
               .dimensions = problem.dimensions,
               .half = true,
               .self = problem.self};
    generator.choose_route(problem, form);
    // Ids stay distinct. Some lie within 32 bits of each other and some do not.
    const std::int64_t step = std::int64_t{1} << generator.integer(10, 50);
    problem.points.ids.clear();
    for (std::int64_t k = 0; k < std::ssize(problem.points.positions); ++k) {
      problem.points.ids.push_back(generator.integer(-4000, 4000) * step + k);
    }
    expect_answer(problem, form, brute_force(problem));
  });
}

constexpr Variety all = Variety::filters_and_routes;
TEST_P(RandomSearches, FiltersAndRoutesInCellsOfAFewCutoffs) { try_seeds(11000, 150, 1, 200, 1.5, 8, all); }
TEST_P(RandomSearches, FiltersAndRoutesInSmallCells) { try_seeds(12000, 100, 1, 12, 0.2, 1.5, all); }
TEST_P(RandomSearches, FiltersAndRoutesWithLongRows) { try_seeds(13000, 16, 1, 400, 0.9, 1.6, all); }
TEST_P(RandomSearches, FiltersAndRoutesInBatches) { try_seeds(14000, 50, 12, 70, 0.8, 10, all); }

}  // namespace
}  // namespace vicinal::test
