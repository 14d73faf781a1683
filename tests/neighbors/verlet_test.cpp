// A Verlet list through runs in which the points, the cell and the filters change.

#include <gmock/gmock.h>

#include <cmath>

#include "follower.hpp"
#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;

VICINAL_ON_EACH_SPACE(Verlet);

/// Maps the cells by 1 + `strain`, and the points too, about `origin`.
void deform(Problem& problem, const std::array<Position, 3>& strain, bool with_points, const Position& origin = {}) {
  const auto map = [&](double* v, const Position& centre) {
    const Position old = {v[0] - centre[0], v[1] - centre[1], v[2] - centre[2]};
    for (int k = 0; k < problem.dimensions * problem.dimensions; ++k) {
      v[k % problem.dimensions] += old[k / problem.dimensions] * strain[k / problem.dimensions][k % problem.dimensions];
    }
  };
  for (Cell& cell : problem.cells) {
    for (auto& row : cell.vectors) map(row, {});
  }
  for (std::size_t k = 0; with_points && k < problem.points.positions.size(); ++k) {
    map(problem.points.positions[k].data(), origin);
  }
}

/// One step of a run: strain, jostling, wrapping by whole cell vectors, and radii that breathe.
void advance(Problem& problem, Generator& random, bool single_precision) {
  std::array<Position, 3> strain{};
  for (Position& row : strain) row = {random.real(-6e-3, 5e-3), random.real(-6e-3, 5e-3), random.real(-6e-3, 5e-3)};
  deform(problem, strain, random.chance(0.9));
  const auto& offsets = problem.points.offsets;
  for (std::int64_t k = 0; k < std::ssize(problem.points.positions); ++k) {
    const auto system = problem.cells.size() == 1 ? 0 : std::ranges::upper_bound(offsets, k) - offsets.begin() - 1;
    const Cell& cell = problem.cells[system];
    const int axis = random.integer(0, problem.dimensions - 1);
    const int wrap = cell.periodic[axis] && random.chance(0.2) ? random.integer(-3, 3) : 0;
    for (int a = 0; a < problem.dimensions; ++a) {
      double& x = problem.points.positions[k][a];
      x += random.real(-0.025, 0.025) + wrap * cell.vectors[axis][a];
      if (single_precision) x = rounded_to_float(x);
    }
  }
  for (double& radius : problem.points.radii) {
    radius = rounded_to_float(std::clamp(radius + random.real(-0.02, 0.03), 0.0, 0.449));
  }
}

TYPED_TEST(Verlet, EqualsAFreshSearchAtEveryStepOfARunWithAChangingCell) {
  std::int64_t updates = 0, rebuilds = 0;
  for_seeds<Generator>(0, 45, [&](int seed, Generator& random) {
    Form form = random.form();
    Problem problem = seed % 3 == 0   ? random.problem(form, 1, 100, 1.5, 6)
                      : seed % 3 == 1 ? random.problem(form, 1, 6, 0.4, 1.5)
                                      : random.problem(form, 5, 25, 1, 5);
    problem.queries.reset();
    problem.max_neighbors.reset();
    if (seed % 2 == 0) random.add_filters(problem, form);
    Follower<TypeParam> follower(problem, 0.3, 2000, form);
    for (int step = 0; step < 20 && !this->HasFailure(); ++step, ++updates) {
      rebuilds += follower.follow(problem) ? 1 : 0;
      advance(problem, random, form.single_precision);
    }
  });
  if (!tries_all_seeds()) return;
  EXPECT_GT(rebuilds, 2 * seed_count(45));
  EXPECT_LT(rebuilds, updates / 3);
}

TYPED_TEST(Verlet, AShrunkCellBringsFixedPointsTogether) {
  Problem problem{on_a_line({1, 8}), {Cell::cubic(10)}, 2};
  Follower<TypeParam> follower(problem, 0.5, 4);
  follower.follow(problem);
  problem.cells = {Cell::cubic(8.5)};
  EXPECT_TRUE(follower.follow(problem));
  EXPECT_THAT(values_of(trim_neighbors(follower.exec, follower.list).distances), ElementsAre(1.5, 1.5));
}

TYPED_TEST(Verlet, RebuildsJustBeforeAPairFromBeyondTheSkinArrives) {
  for (const bool by_shear : {false, true}) {
    // Along the diagonal that the shear compresses.
    const double step = 1.3001 / std::sqrt(2);
    Problem problem{{{{5, 5, 5}, {5 + step, 5 - step, 5}}}, {Cell::cubic(10)}, 1};
    Follower<TypeParam> follower(problem, 0.3, 4);
    follower.follow(problem);
    int steps = 0;
    for (bool rebuilt = false; !rebuilt; ++steps) {
      if (by_shear) deform(problem, {{{0, 0.01, 0}, {0.01, 0, 0}, {}}}, true);
      for (int a = 0; a < 2 && !by_shear; ++a) problem.points.positions[0][a] += (a == 0 ? 0.01 : -0.01) / std::sqrt(2);
      rebuilt = follower.follow(problem);
    }
    EXPECT_NEAR(steps, by_shear ? 27 : 30, by_shear ? 0 : 1);
  }
}

TYPED_TEST(Verlet, WrappingDriftAndSlightStrainNeverRebuild) {
  Problem problem = gas(400, 40);
  problem.cutoff = 4;
  Follower<TypeParam> follower(problem, 0.3, 32, {.cells = CellForm::structs});
  follower.follow(problem);
  for (std::size_t k = 0; k < 400; ++k)
    problem.points.positions[k][k % 3] += 40.0 * (static_cast<int>(k % 7) - 3) * 100;
  EXPECT_FALSE(follower.follow(problem));
  deform(problem, {{{-0.02, 0, 0}, {0.03, 0.01, 0}, {0, -0.02, -0.01}}}, true, {20, 20, 20});
  EXPECT_FALSE(follower.follow(problem));
  for (Position& x : problem.points.positions) x[1] += 7;
  EXPECT_FALSE(follower.follow(problem));
}

TYPED_TEST(Verlet, ACutoffThatShrinksOrGrowsWithinTheSkinKeepsTheList) {
  Problem problem = gas(300, 5);
  Follower<TypeParam> follower(problem, 0.3, 64);
  follower.follow(problem);
  for (const double cutoff : {0.4, 1.29, 1.0}) {
    problem.cutoff = cutoff;
    EXPECT_FALSE(follower.follow(problem)) << cutoff;
  }
  // What is left of the skin is shared between two points.
  problem.points.positions[0][0] += 0.12;
  problem.cutoff = 1.05;
  EXPECT_FALSE(follower.follow(problem));
  problem.cutoff = 1.1;
  EXPECT_TRUE(follower.follow(problem, Rebuild::skip));
  problem.cutoff = 1.41;
  EXPECT_TRUE(follower.follow(problem, Rebuild::skip));
}

TYPED_TEST(Verlet, TypeCutoffsGainNoSkinFromAShorterCutoff) {
  Problem problem{on_a_line({0, 0.81}), {Cell{}}, 2};
  problem.points.types = {0, 0};
  problem.type_cutoffs = {{0.5}};
  Follower<TypeParam> follower(problem, 0.3, 2);
  follower.follow(problem);
  problem.cutoff = 0.6;
  problem.points.positions[1][0] = 0.49;
  EXPECT_TRUE(follower.follow(problem));
  problem.cutoff = 0.45;
  follower.update(problem);
  EXPECT_THAT(follower.faults(), ElementsAre(Pair("bad_type_cutoff", 0)));
}

TYPED_TEST(Verlet, ListedGhostsFollowAStrain) {
  Problem problem{on_a_line({0.2, 99.7, 99.7}), {Cell::cubic(100)}, 1};
  problem.points.images = {{0, 0, 0}, {0, 0, 0}, {-1, 0, 0}};
  problem.points.owned = 2;
  Follower<TypeParam> follower(problem, 0.3, 4);
  follower.follow(problem);
  deform(problem, {{{-0.05, 0, 0}, {}, {}}}, true);
  EXPECT_FALSE(follower.follow(problem));
  problem.points.images[2] = {1, 0, 0};
  EXPECT_TRUE(follower.follow(problem));
}

TYPED_TEST(Verlet, AnyOtherChangeRebuildsEvenWhenToldToSkip) {
  Problem problem = gas(60, 3);
  problem.points.offsets = {0, 30, 60};
  problem.points.types.assign(60, 0);
  problem.type_cutoffs = {{0.3, 1}, {1, 1}};
  problem.exclusions.assign(60, {-1});
  const std::function<void()> changes[] = {[&] { problem.points.count = 50; },
                                           [&] { problem.points.owned = 40; },
                                           [&] { problem.points.offsets[1] = 20; },
                                           [&] { problem.cells[0].periodic[1] = false; },
                                           [&] { problem.points.types[9] = 1; },
                                           [&] { problem.type_cutoffs[0][0] = 0.9; },
                                           [&] { problem.exclusions[3] = {8}, problem.exclusions[8] = {3}; },
                                           [&] { problem.cutoff = 1.4; },
                                           [&] { problem.half = true; },
                                           [&] { problem.self = true; }};
  const Problem original = problem;
  for (const bool batch_vector : {false, true}) {
    problem = original;
    problem.points.count = problem.points.owned = 60;
    Follower<TypeParam> follower(problem, 0.1, 60, {.batch_vector = batch_vector, .counts_on_device = true});
    follower.follow(problem, Rebuild::skip);
    for (const auto& change : changes) {
      SCOPED_TRACE(&change - changes);
      EXPECT_FALSE(follower.follow(problem));
      change();
      EXPECT_TRUE(follower.follow(problem, Rebuild::skip));
    }
  }
}

TYPED_TEST(Verlet, TheCallerForcesOrSkipsFromTheHostOrTheDevice) {
  Problem problem = gas(50, 4);
  Follower<TypeParam> follower(problem, 0.3, 32);
  const View<TypeParam, Rebuild> rule("rule");
  follower.follow(problem);
  EXPECT_TRUE(follower.follow(problem, Rebuild::force));
  assign(rule, {Rebuild::force});
  EXPECT_TRUE(follower.follow(problem, rule));

  problem = gas(50, 4, 2);
  assign(rule, {Rebuild::skip});
  EXPECT_FALSE(follower.update(problem, Rebuild::skip));
  EXPECT_FALSE(follower.update(problem, rule));
  assign(rule, {Rebuild::when_needed});
  EXPECT_TRUE(follower.follow(problem, rule));
  const VerletStatistics done = follower.list.statistics(follower.exec);
  EXPECT_THAT((std::array{done.updates, done.rebuilds, done.unsafe_skips, done.failed_rebuilds}),
              ElementsAre(6, 4, 2, 0));
}

TYPED_TEST(Verlet, BadInputInTheMiddleOfARunIsReportedAndLeavesNoPairs) {
  Problem good = gas(40, 3);
  good.points.types.assign(40, 0);
  good.points.radii.assign(40, 0.5);
  good.type_cutoffs = {{1}};
  good.exclusions.assign(40, {-1});
  const std::tuple<const char*, int, void (*)(Problem&)> spoilers[] = {
      {"non_finite_coordinate", 5, [](Problem& p) { p.points.positions[5][1] = NAN; }},
      {"coordinate_out_of_range", 5, [](Problem& p) { p.points.positions[5][1] = 1e15; }},
      {"non_finite_cell", 0, [](Problem& p) { p.cells[0].vectors[1][1] = INFINITY; }},
      {"singular_cell", 0, [](Problem& p) { p.cells[0].vectors[1][1] = 0; }},
      {"bad_count", 0, [](Problem& p) { p.points.count = 41; }},
      {"bad_type", 6, [](Problem& p) { p.points.types[6] = 1; }},
      {"bad_type_cutoff", 0, [](Problem& p) { p.type_cutoffs[0][0] = 1.1; }},
      {"bad_radius", 7, [](Problem& p) { p.points.radii[7] = 0.51; }},
      {"bad_exclusion", 8, [](Problem& p) { p.exclusions[8] = {40}; }}};
  Follower<TypeParam> follower(good, 0.3, 40, {.counts_on_device = true, .cells = CellForm::structs});
  const View<TypeParam, int> total("total");
  for (const auto& [fault, offender, spoil] : spoilers) {
    follower.follow(good);
    Problem bad = good;
    spoil(bad);
    follower.update(bad, Rebuild::skip);
    follower.list.trim(follower.exec, NeighborCounts{.total = total});
    EXPECT_THAT(follower.faults(), ElementsAre(Pair(fault, offender)));
    EXPECT_THAT(values_of(total), ElementsAre(0));
    follower.list.status().clear(follower.exec);
  }
}

TYPED_TEST(Verlet, KeepsTheContract) {
  const auto exec = new_instance<TypeParam>();
  constexpr int n = 500;
  const View<TypeParam, float**> x("x", n, 3), vectors("vectors", 20000, 3);
  const View<TypeParam, Cell> cell("cell");
  const View<TypeParam, int> count("count");
  const View<TypeParam, int*> i("i", 20000), j("j", 20000);
  const auto fill = [&](unsigned variant) {
    const Problem problem = gas(n, 5 + variant, variant);
    assign(x, {&problem.points.positions[0][0], &problem.points.positions[0][0] + x.size()});
    assign(cell, problem.cells);
    assign(count, {n - 9 * static_cast<int>(variant)});
  };
  const auto step = [&](VerletList<TypeParam>&& list) {
    list.update(exec, Points{.positions = x, .count = count}, cell, {.cutoff = 1, .skin = 0.2});
    list.trim(exec, EdgeList{.i = i, .j = j, .vectors = vectors});
  };
  fill(0);
  const View<TypeParam, char*> memory("memory", VerletList<TypeParam>::bytes_needed({n, 64}));
  Kokkos::deep_copy(memory, '\xff');
  VerletList list(exec, {n, 64}, memory);
  expect_contract(exec, {[&] { step(std::move(list)); }, [&] { fill(1); }, [&] { step({exec, {50000, 70}}); }},
                  Outputs(i, j, vectors));
  EXPECT_EQ(list.statistics(exec).rebuilds, 2);
  EXPECT_NO_THROW(list.status().check(exec));
}

TYPED_TEST(Verlet, KeepsTheTypesRadiiAndTableOfItsLastUpdate) {
  const TypeParam exec;
  const auto x = list_of<TypeParam, double>({0, 1, 2.5}), radii = list_of<TypeParam, double>({1, 1, 1});
  const auto types = list_of<TypeParam, int>({0, 0, 1});
  const View<TypeParam, double**> table("table", 2, 2);
  assign(table, {1.2, 2, 2, 0});
  const Points points{.positions = x, .types = types, .radii = radii};
  const auto list = make_verlet_list(exec, points, {}, {.cutoff = 2, .skin = 1, .filter = {.type_cutoffs = table}});
  assign(types, {1, 1, 0});
  assign(radii, {0, 0, 0});
  assign(table, {0, 0, 0, 0});
  EXPECT_THAT(values_of(trim_neighbors(exec, list).i), ElementsAre(0, 1, 1, 2));
}

TYPED_TEST(Verlet, MisuseIsRefused) {
  const TypeParam exec;
  const View<TypeParam, double**> x("x", 3, 3);
  const View<TypeParam, int*> counts("counts", 3);
  VerletList list(exec, {3, 4});
  const auto refused = [](const char* text) { return ThrowsMessage<InvalidArgument>(HasSubstr(text)); };
  EXPECT_THAT([&] { list.trim(exec, NeighborCounts{counts}); }, refused("never been updated"));
  EXPECT_THAT([&] { list.update(exec, x, {}, {.cutoff = 1, .skin = -0.1}); }, refused("options.skin is -0.1"));
  EXPECT_THAT([&] { list.update(exec, x, {}, {.cutoff = 0, .skin = 1}); }, refused("cutoff is 0"));
  EXPECT_THAT([&] { VerletList(exec, {3, -1}); }, refused("capacity.width is -1"));
  const View<TypeParam, double**> table("table", 129, 129);
  const VerletOptions typed = {.cutoff = 1, .filter = {.type_cutoffs = table}};
  const Points with_types{.positions = x, .types = counts};
  EXPECT_THAT([&] { list.update(exec, with_types, {}, typed); }, refused("capacity.types = 128"));
  EXPECT_NO_THROW(make_verlet_list(exec, with_types, {}, typed));

  // A replayed update leaves the list with other options than the host last saw.
  const CapturedWork shorter = capture(exec, [&] { list.update(exec, x, {}, {.cutoff = 1}); });
  VerletList<TypeParam> moved = std::move(list);
  EXPECT_THAT([&] { list.rows(); }, refused("moved from"));  // NOLINT(bugprone-use-after-move)
  list = std::move(moved);
  list.update(exec, x, {}, {.cutoff = 2});
  shorter.replay();
  list.trim(exec, NeighborCounts{counts});
  EXPECT_EQ(list.status().read(exec).has(Fault::stale_list), detail::is_cuda<TypeParam>);
}

}  // namespace
}  // namespace vicinal::test
