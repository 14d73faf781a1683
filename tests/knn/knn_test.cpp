#include <numeric>

#include "knn/support.hpp"
#include "support/generator.hpp"

namespace vicinal::test {
namespace {

using ::testing::ElementsAre;

VICINAL_ON_EACH_SPACE(Knn);

TYPED_TEST(Knn, MatchesBruteForceOnRandomProblems) {
  for_seeds<Generator>(0, 160, [](int seed, Generator& random) {
    Form form = random.form();
    const bool large = seed % 8 == 0;
    const Problem problem = large ? random.problem(form, 2, 500, 3, 12) : random.problem(form, 5, 40, 0.5, 6);
    const int k = random.chance(0.8) ? random.integer(1, 34) : random.integer(35, large ? 60 : 420);
    form.capacity = k + random.integer(0, 2);
    check_knn<TypeParam>(problem, k, form, random.chance(0.3) ? random.real(0.2, 2.5) : infinity);
  });
}

TYPED_TEST(Knn, BreaksTheTiesOfLatticesByIndexAndShift) {
  for (const double spacing : {1.0, 0.1}) {
    for (const Cell& cell : {Cell{}, Cell::cubic(6 * spacing)}) {
      for (const int k : {1, 4, 20, 40}) check_knn<TypeParam>({cubic_lattice(6, spacing), {cell}, 2 * spacing}, k);
    }
  }
  check_knn<TypeParam>({on_a_line({0.5}), {Cell::cubic(1)}, 1}, 1000);
  check_knn<TypeParam>({on_a_line({0}), {{{{0, 2, 2}, {2, 0, 2}, {2, 2, 0}}, {true, true, true}}}, 3}, 14);
  EXPECT_EQ(check_knn<TypeParam>({cubic_lattice(3, 1), {Cell::cubic(3)}, 1}, 20, {}, std::sqrt(2.0))[0].size(), 6U);
}

TYPED_TEST(Knn, TakesUnevenClouds) {
  const Cloud normal = normal_cloud(1200, 1);
  const auto shaped = [&](const auto& shape) {
    return drawn_cloud(1200, [&](int k) { return shape(k, normal.positions[k]); });
  };
  const auto scaled = [](Position x, double by, double plus = 0) {
    return Position{x[0] * by + plus, x[1] * by - plus, x[2] * by};
  };
  const std::vector<Cloud> clouds = {
      shaped([&](int k, Position x) { return scaled(x, std::pow(1e-3, k % 5), k % 5); }),
      shaped([&](int k, Position x) { return scaled(x, k % 100 == 7 ? std::pow(10.0, k / 10) : 1); }),
      shaped([&](int k, Position x) { return scaled(x, std::pow(0.8, k % 300)); }),
      shaped([&](int k, Position x) { return k % 3 == 0 ? x : normal.positions[k % 4]; }),
      shaped([&](int k, Position /*x*/) { return Position{k % 2 == 0 ? 0.0 : -0.0, 0, 0}; }),
      shaped([&](int /*k*/, Position x) { return Position{x[0], 2 * x[0], -x[0]}; }),
      shaped([&](int /*k*/, Position x) { return scaled(x, 1 / std::hypot(x[0], x[1], x[2])); })};
  for (std::size_t k = 0; k < clouds.size(); ++k) {
    SCOPED_TRACE(k);
    check_knn<TypeParam>({clouds[k]}, 9);
    check_knn<TypeParam>({.points = clouds[k], .queries = normal_cloud(100, 2)}, 3);
  }
  check_knn<TypeParam>({.points = clouds[3], .cells = {Cell::cubic(9)}, .cutoff = 2, .queries = normal_cloud(100, 2)},
                       40);
}

TYPED_TEST(Knn, TakesAnOutlierAtAnyDistance) {
  for (int exponent = 2; exponent < 150 && !this->HasFailure(); exponent += exponent < 45 ? 1 : 13) {
    SCOPED_TRACE(exponent);
    const double far = std::pow(10.0, exponent);
    Cloud cloud = normal_cloud(40, exponent);
    cloud.positions[7][exponent % 3] = 3 * far;
    check_knn<TypeParam>({cloud}, 4, {}, 1.5);
    check_knn<TypeParam>({cloud}, 4);
    check_knn<TypeParam>({on_a_line({0, far / 50, far / 5.5, far})}, 1);
  }
}

TYPED_TEST(Knn, TakesCopiesAndClumpsThatAreNotWrapped) {
  const Cloud normal = normal_cloud(600, 8);
  for (const double width : {0.0, 1e-13, 1e-6}) {
    const Cloud cloud = drawn_cloud(600, [&](int k) {
      const Position& x = normal.positions[k];
      return Position{0.25 * (k % 2) + k % 3 + width * x[0], 0.1 * (k % 2) - k % 5 % 2 + width * x[1], width * x[2]};
    });
    for (const int k : {3, 40}) check_knn<TypeParam>({cloud, {Cell::cubic(1)}, 0.01}, k);
  }
}

TYPED_TEST(Knn, TakesTreesOfSeveralLevelsInOneBatch) {
  Problem problem{.points = normal_cloud(40000, 3), .cutoff = 0.5, .queries = normal_cloud(40, 4)};
  problem.points.offsets = {0, 1025, 1025, 1058, 34000, 40000};
  problem.queries->offsets = {0, 8, 10, 15, 32, 40};
  check_knn<TypeParam>(problem, 12);
  problem.cells = {Cell::cubic(2.5)};
  problem.cutoff = 0.25;
  check_knn<TypeParam>(problem, 12);
}

TYPED_TEST(Knn, TakesListedImages) {
  Problem problem{normal_cloud(300, 5), {Cell::orthogonal(2, 3, 2.5)}};
  for (std::int64_t k = 0; k < 300; ++k) {
    problem.points.positions[k] = problem.points.positions[k % 10];
    problem.points.images.push_back({k / 10 % 3 - 1, k / 30 % 2, 0});
  }
  problem.points.owned = 100;
  for (const int k : {2, 25}) check_knn<TypeParam>(problem, k);
}

TYPED_TEST(Knn, NeedsFewImagesInExtremeCells) {
  const Form form;
  // A needle, and a query far above a slab.
  const Problem needle{
      .points = on_a_line({0}), .cells = {Cell::orthogonal(0x1p-30, 1, 1)}, .queries = Cloud{{{0, 0x1p-12, 0}}}};
  const Problem slab{.points = Cloud{{{0, 0, -1e5}, {0, 0, 2e5}}},
                     .cells = {{{{1, 0, 0}, {0, 1, 0}}, {true, true, false}}},
                     .queries = Cloud{{{7, 0, 0}}}};
  EXPECT_THAT(run_knn<TypeParam>(needle, 3, form).rows[0],
              ElementsAre(Neighbor{0}, Neighbor{0, {-1}}, Neighbor{0, {1}}));
  EXPECT_THAT(run_knn<TypeParam>(slab, 3, form).rows[0],
              ElementsAre(Neighbor{0, {7}}, Neighbor{0, {6}}, Neighbor{0, {7, -1}}));
}

TYPED_TEST(Knn, GivesTheKnownAnswers) {
  const auto rows = [](const Problem& problem, int k) {
    std::vector<std::vector<std::int64_t>> indices;
    for (const Row& row : check_knn<TypeParam>(problem, k)) indices.push_back(indices_of(row));
    return indices;
  };
  using Rows = std::vector<std::vector<std::int64_t>>;
  EXPECT_EQ(rows({on_a_line({1, 1, 1, 1})}, 2), (Rows{{1, 2}, {0, 2}, {0, 1}, {0, 1}}));
  EXPECT_EQ(
      rows({.points = {{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}}}, .dimensions = 2, .queries = on_a_line({0})}, 2),
      (Rows{{0, 1}}));

  Problem gaps{.points = on_a_line({0, 5}), .dimensions = 1, .queries = on_a_line({1, 2, 3, 4})};
  gaps.points.offsets = {0, 1, 1, 2, 2};
  gaps.queries->offsets = {0, 1, 2, 3, 4};
  EXPECT_EQ(rows(gaps, 1), (Rows{{0}, {}, {1}, {}}));

  const Cloud line = drawn_cloud(300, [](int k) { return Position{1.0 * k}; });
  std::vector<std::int64_t> first(200);
  std::iota(first.begin(), first.end(), 0);
  EXPECT_EQ(rows({.points = line, .dimensions = 1, .queries = on_a_line({-1})}, 200), Rows{first});
}

}  // namespace
}  // namespace vicinal::test
