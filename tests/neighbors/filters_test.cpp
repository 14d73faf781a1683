// Filters at their boundaries, and their faults. random_test.cpp compares them with the oracle at large.

#include <gmock/gmock.h>

#include <cmath>

#include <vicinal/core/error.hpp>

#include "neighbors/runner.hpp"
#include "support/oracle.hpp"

namespace vicinal::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;

VICINAL_ON_EACH_BACKEND(Filters, SearchTest);

/// A simple cubic crystal of spacing 0.1, whose shells sit on round cutoffs to within rounding.
Problem crystal() {
  Problem problem{.cells = {Cell::cubic(0.6)}, .cutoff = 0.3};
  for (int k = 0; k < 216; ++k)
    problem.points.positions.push_back({0.1 * (k % 6), 0.1 * int{k / 6 % 6}, 0.1 * int{k / 36}});
  return problem;
}

TEST_P(Filters, ShellsOnAFiltersCutoffFollowThePairTest) {
  std::vector<Problem> problems(4, crystal());
  for (const int types : {2, 40}) {
    Problem& problem = problems[types == 2 ? 0 : 1];
    problem.type_cutoffs.assign(types, std::vector<double>(types));
    for (int k = 0; k < types * types; ++k) problem.type_cutoffs[k / types][k % types] = std::min(0.1 * (k % 4), 0.3);
    for (int k = 0; k < 216; ++k) problem.points.types.push_back(k * 7 % 11 % types);
  }
  problems[2].lower_cutoff = 0.2;
  for (int k = 0; k < 216; ++k) problems[3].points.radii.push_back(k % 3 == 0 ? 0.05 : 0.15);
  for (const Problem& problem : problems) {
    for (const Route route : {Route::search, Route::verlet, Route::trim}) {
      expect_visits(problem, {.route = route}, check(problem, {.route = route}));
    }
  }
}

TEST_P(Filters, TheLowerCutoffIsInclusiveAndTheOthersAreStrict) {
  Problem problem{on_a_line({0, 1, 3}), {Cell{}}, 4};
  problem.lower_cutoff = 2;
  EXPECT_THAT(check(problem).counts, ElementsAre(1, 1, 2));
  problem.points.radii = {2, 1.5, 0.5};
  EXPECT_THAT(check(problem).counts, ElementsAre(0, 0, 0));
  problem.points.radii = {3.5, 2, 2.5};
  problem.radius_rule = Radii::row;
  EXPECT_THAT(check(problem).counts, ElementsAre(1, 0, 1));
}

TEST_P(Filters, AnExclusionTakesEveryImageAndComesBeforeTruncation) {
  Problem problem{on_a_line({0, 0.1, 0.3}), {Cell::orthogonal(1, 9, 9)}, 1.05};
  problem.exclusions = {{1, 0}, {0}, {}};
  EXPECT_THAT(check(problem).counts, ElementsAre(2, 4, 6));
  problem.max_neighbors = 1;
  EXPECT_THAT(check(problem).rows[0], ElementsAre(Neighbor{2}));
}

TEST_P(Filters, AOneSidedExclusionIsAFault) {
  for (int variant = 0; variant < 8; ++variant) {
    const bool by_id = (variant & 1) != 0;
    const int row = (variant & 2) != 0 ? 1 : 2;
    Problem problem{.points = on_a_line({0, 0.5, 1, 1.5}), .cutoff = 0.7, .half = (variant & 4) != 0};
    if (by_id) problem.points.ids = {40, 30, 20, 10};
    problem.exclusions = {{}, {}, {}, {}};
    problem.exclusions[row] = {by_id ? problem.points.ids[3 - row] : 3 - row};
    for (const Route route : {Route::search, Route::verlet, Route::trim}) {
      EXPECT_THAT(run(problem, {.capacity = 9, .route = route}).faults, ElementsAre(Pair("one_sided_exclusion", row)))
          << "variant " << variant << ", route " << static_cast<int>(route);
    }
  }
}

TEST_P(Filters, AnExclusionMayStandTwiceOrNameAPointWithoutARow) {
  Problem problem{.points = on_a_line({0, 0.5, 1, 1.5}), .cutoff = 0.7};
  problem.points.owned = 3;
  problem.exclusions = {{1, 1}, {0}, {3}, {}};
  EXPECT_THAT(check(problem).counts, ElementsAre(0, 1, 1, 0));
}

TEST_P(Filters, AHalfListNeedsRulesThatTreatBothPointsAlike) {
  Problem problem{.points = on_a_line({0, 0.5}), .cutoff = 1, .half = true, .type_cutoffs = {{1, 0.2}, {0.8, 1}}};
  problem.points.types = {0, 1};
  for (const Route route : {Route::search, Route::verlet}) {
    EXPECT_THAT(run(problem, {.route = route}).faults, ElementsAre(Pair("bad_type_cutoff", 1)));
  }
  problem.points.radii = {0.2, 0.8};
  problem.radius_rule = Radii::row;
  EXPECT_THAT([&] { run(problem); }, ThrowsMessage<InvalidArgument>(HasSubstr("radius_rule is row")));
}

TEST_P(Filters, BadValuesAreReportedAndLeaveNoPairs) {
  Problem good{on_a_line({0, 0.5, 1, 1.5}), {Cell{}}, 1};
  good.points.types = {0, 1, 0, 1};
  good.points.radii = {0.5, 0.5, 0.5, 0.5};
  good.type_cutoffs = {{1, 1}, {1, 1}};
  good.exclusions = {{}, {}, {}, {}};
  const std::tuple<const char*, int, void (*)(Problem&)> spoilers[] = {
      {"bad_type", 1, [](Problem& p) { p.points.types[1] = 2; }},
      {"bad_type", 3, [](Problem& p) { p.points.types[3] = -1; }},
      {"bad_type", 2, [](Problem& p) { p.points.types[2] = std::int64_t{1} << 32; }},
      {"bad_type_cutoff", 2, [](Problem& p) { p.type_cutoffs[1][0] = 1.01; }},
      {"bad_type_cutoff", 1, [](Problem& p) { p.type_cutoffs[0][1] = NAN; }},
      {"bad_type_cutoff", 3, [](Problem& p) { p.type_cutoffs[1][1] = -1; }},
      {"bad_radius", 2, [](Problem& p) { p.points.radii[2] = 0.6; }},
      {"bad_radius", 0, [](Problem& p) { p.points.radii[0] = NAN; }},
      {"bad_radius", 1, [](Problem& p) { p.points.radii[1] = -0.1; }},
      {"bad_exclusion", 2, [](Problem& p) { p.exclusions[2] = {1, 4}; }},
      {"bad_exclusion", 1, [](Problem& p) { p.exclusions[1] = {-2}; }}};
  for (const auto& [fault, offender, spoil] : spoilers) {
    Problem bad = good;
    spoil(bad);
    for (const Route route : {Route::search, Route::verlet, Route::trim}) {
      const Outcome outcome = run(bad, {.wide_integers = true, .route = route, .packed_exclusions = offender == 2});
      EXPECT_THAT(outcome.faults, ElementsAre(Pair(fault, offender)));
      EXPECT_EQ(outcome.size(), 0);
    }
  }
}

TEST_P(Filters, WhatTheHostCanSeeIsRefused) {
  const auto expect_refused = [](const char* text, const auto& spoil) {
    Problem problem{on_a_line({0, 1}), {Cell{}}, 1};
    spoil(problem);
    EXPECT_THAT([&] { run(problem); }, ThrowsMessage<InvalidArgument>(HasSubstr(text)));
  };
  expect_refused("filter.lower_cutoff is 2", [](Problem& p) { p.lower_cutoff = 2; });
  expect_refused("filter.lower_cutoff is nan", [](Problem& p) { p.lower_cutoff = NAN; });
  expect_refused("points.types is missing", [](Problem& p) { p.type_cutoffs = {{1}}; });
  expect_refused("filter.exclusions has 1 rows", [](Problem& p) { p.exclusions = {{1}}; });
  expect_refused("queries.radii is missing", [](Problem& p) {
    p.queries = p.points;
    p.points.radii = {0.5, 0.5};
  });
}

}  // namespace
}  // namespace vicinal::test
