#include <cmath>

#include "follower.hpp"

namespace vicinal::test {
namespace {

/// Jiggles, drifts, wraps or strains.
void disturb(Generator& random, Problem& problem, bool single_precision) {
  Cell& cell = problem.cells[0];
  const int d = problem.dimensions, axis = random.integer(0, d - 1), other = random.integer(0, d - 1);
  const double jiggle = random.chance(0.15) ? 0.2 : 0.02, drift = random.chance(0.3) ? random.real(-0.1, 0.1) : 0;
  const double strain = random.chance(0.3) ? random.real(-0.02, 0.02) : 0, wraps = random.chance(0.3) ? 0.3 : 0;
  for (auto& row : cell.vectors) row[axis] += strain * row[other];
  for (Position& x : problem.points.positions) {
    x[axis] += strain * x[other] + drift;
    const int cells = cell.periodic[other] && random.chance(wraps) ? random.integer(-2, 2) : 0;
    for (int a = 0; a < d; ++a) {
      x[a] += random.real(-jiggle, jiggle) + cells * cell.vectors[other][a];
      if (single_precision) x[a] = rounded_to_float(x[a]);
    }
  }
}

template <class Scalar>
void follow_random_motion(unsigned seed, int& kept, int& rebuilt) {
  constexpr bool single = std::is_same_v<Scalar, float>;
  Generator random(seed);
  Follower<Scalar> run(random_problem(random, seed % 4 == 0 ? 10 : 120, seed % 4 == 0 ? 0.6 : 2, 9, single), 0.3);
  Decomposition decomposition = random_decomposition(random, run.exec, run.problem, {run.share.x});
  for (int step = 0; step < 12; ++step) {
    SCOPED_TRACE(::testing::Message() << "seed " << seed << ", step " << step);
    ++(run.checked_update(decomposition) ? rebuilt : kept);
    disturb(random, run.problem, single);
    decomposition.set_cell(run.problem.cells[0]);
  }
}

TEST(DistributedVerletList, NeverLosesAPair) {
  int kept = 0, rebuilt = 0;
  for (int seed = 0; seed < seed_count(15); ++seed) {
    seed % 3 == 0 ? follow_random_motion<float>(seed, kept, rebuilt)
                  : follow_random_motion<double>(seed, kept, rebuilt);
  }
  if (!tries_all_seeds()) return;
  EXPECT_GT(kept, 50);
  EXPECT_GT(rebuilt, 30);
}

TEST(DistributedVerletList, RebuildsOnlyWhenItMust) {
  Follower run(crystal(4, 1, 0.8), 0.2);
  const Decomposition decomposition = regular_decomposition(world(), run.problem.cells[0]);
  std::vector<Position>& x = run.problem.points.positions;
  EXPECT_TRUE(run.checked_update(decomposition));

  x[5][0] += 0.09;
  x[9][1] -= 4;
  EXPECT_FALSE(run.checked_update(decomposition)) << "within half the skin, or wrapped";
  x[5][0] += 0.03;
  EXPECT_TRUE(run.checked_update(decomposition)) << "one point on one rank";
  for (int step = 0; step < 6; ++step) {
    for (Position& point : x) point[2] += 0.07;
    EXPECT_FALSE(run.checked_update(decomposition)) << "a common drift";
  }

  run.options.rebuild = is_last_rank() ? Rebuild::force : Rebuild::when_needed;
  EXPECT_TRUE(run.checked_update(decomposition));
  run.options.rebuild = Rebuild::skip;
  x[7][1] += 0.3;
  EXPECT_FALSE(run.update(decomposition));
  EXPECT_EQ(over_ranks(run.list.local().statistics(run.exec).unsafe_skips), 1) << "on the rank that owns the point";
  const DeviceView<Rebuild> rule("rule");
  Kokkos::deep_copy(rule, is_last_rank() ? Rebuild::when_needed : Rebuild::skip);
  run.options.rebuild = rule;
  EXPECT_TRUE(run.checked_update(decomposition));
  run.options.rebuild = Rebuild::when_needed;

  for (const auto& view : {run.share.ids, run.carried}) {
    if (is_last_rank()) edit(view, [](const auto& ids) { std::swap(ids(0), ids(1)); });
  }
  EXPECT_TRUE(run.checked_update(decomposition)) << "reordered on one rank";

  edit(run.share.ids, [&](const auto& ids) { ids(run.share.owned) += is_last_rank() ? 1 : 0; });
  EXPECT_TRUE(run.checked_update(decomposition)) << "a ghost's id was overwritten";
  Decomposition moved = decomposition;
  moved.set_origin({0.3, 0, 0});
  EXPECT_FALSE(run.checked_update(moved));
  moved.set_ghost_width(1);
  EXPECT_TRUE(run.checked_update(moved));
}

TEST(DistributedVerletList, LearnsAFastFlow) {
  Follower run(crystal(4, 1, 0.8), 0.1);
  const Decomposition decomposition = regular_decomposition(world(), run.problem.cells[0]);
  for (int step = 0; step < 6; ++step) {
    EXPECT_EQ(run.checked_update(decomposition), step < 2);
    for (Position& x : run.problem.points.positions) x[1] += 0.08;
  }
}

TEST(DistributedVerletList, KeepsWideGhostsWholeUnderCompression) {
  Generator random(5);
  Problem problem{.cells = {Cell::cubic(6)}, .cutoff = 0.5};
  for (int k = 0; k < 300; ++k)
    problem.points.positions.push_back({random.real(0, 6), random.real(0, 6), random.real(0, 6)});
  Follower run(problem, 0.1);
  Decomposition decomposition = regular_decomposition(world(), problem.cells[0], {.ghost_width = 2});
  for (int step = 0; step < 5; ++step) {
    run.update(decomposition);
    Problem wide = run.problem;
    wide.cutoff = run.list.ghosts().width();
    EXPECT_EQ(wide.cutoff, 2);
    const auto pairs = radius_neighbors(run.exec, run.list.ghosts().points(), wide.cells[0], {.cutoff = 2});
    expect_rows(wide, run.share.indices(run.list.ghosts().count()), run.share.owned, pairs);
    for (Position& x : run.problem.points.positions) x = {0.96 * x[0], 0.96 * x[1], 0.96 * x[2]};
    decomposition.set_cell(run.problem.cells[0] = Cell::cubic(0.96 * wide.cells[0].vectors[0][0]));
  }
}

TEST(DistributedVerletList, TakesOnlyExclusionsThatMigrate) {
  const Exec exec;
  Problem problem = crystal(3, 1, 0.8);
  for (std::int64_t k = 0; k < 108; ++k) problem.exclusions.push_back({id_of(k ^ 1)});
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0]);
  Share share(problem, 1000);
  const DeviceView<std::int64_t**> bonds("bonds", share.x.extent(0), 1);
  const std::vector<std::int64_t> indices = share.indices(share.owned);
  edit(bonds, [&](const auto& to) { std::ranges::transform(indices, to.data(), [](auto k) { return id_of(k ^ 1); }); });
  const VerletOptions options = {.cutoff = 0.8, .skin = 0.1, .filter = {.exclusions = {bonds}}};
  DistributedVerletList list(exec, world(), {.points = 1000, .width = 16});

  expect_on_all_ranks<InvalidArgument>("would not migrate",
                                       [&] { list.update(exec, decomposition, share.points(), share.owned, options); });
  list.update(exec, decomposition, share.points(), share.owned, options, bonds);
  const auto pairs = trim_neighbors(exec, list.local());
  EXPECT_EQ(expect_rows(problem, share.indices(list.ghosts().count()), share.owned, pairs), 108 * 11);
}

// Each rank sees only a drift of its own points, and no ghost.
TEST(DistributedVerletList, SeesTwoClustersApproach) {
  Follower run(Problem{on_a_line({-1.05, -1.04, 1.04, 1.05}), {Cell{}}, 1}, 0.3);
  const Decomposition decomposition = regular_decomposition(run.exec, world(), run.share.x, {});
  for (int step = 0; step < 25; ++step) {
    run.checked_update(decomposition);
    for (Position& x : run.problem.points.positions) x[0] -= std::copysign(0.04, x[0]);
  }
}

TEST(DistributedVerletList, ServesOneGraphThroughItsRebuilds) {
  const Exec exec = new_instance<Exec>();
  Problem problem = crystal(4, 1, 0.8);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0]);
  Share share(problem, 2000);
  DistributedVerletList list(exec, world(), {.points = 2000, .width = 24});
  const DeviceView<double> pairs("pairs");
  CapturedWork count;
  for (int step = 0; step < 8; ++step) {
    const int earlier = calls().collectives;
    const bool rebuilt = list.update(exec, decomposition, share.points(), share.owned, {.cutoff = 0.8, .skin = 0.1});
    EXPECT_EQ(rebuilt, step % 2 == 0);
    EXPECT_TRUE(rebuilt || calls().collectives == earlier + 1);
    if (step == 0) count = capture(exec, [&] { reduce_neighbors(exec, list.local(), CountPair{}, pairs); });
    count.replay();
    exec.fence();
    EXPECT_EQ(on_host(pairs)(), 12 * share.owned);
    for (Position& x : problem.points.positions) x[0] += step % 2 == 0 ? 0.01 : 0.77;
    share.load(problem);
  }
}

TEST(DistributedVerletList, KeepsEveryPointThroughAFault) {
  Follower run(crystal(4, 1, 0.8), 0.1);
  const Exec& exec = run.exec;
  const Decomposition decomposition = regular_decomposition(world(), run.problem.cells[0]);
  const auto update = [&] {
    run.list.update(exec, decomposition, run.share.points(), run.share.owned, run.options, run.carried);
  };
  run.checked_update(decomposition);

  run.problem.points.positions[100][2] = NAN;
  expect_on_all_ranks<DeviceFault>("NaN", [&] { run.update(decomposition); });
  expect_each_once(run.share.indices(run.share.owned), 256);
  for (int k = 0; k < 30; ++k) run.problem.points.positions[100 + k] = {0.2, 0.2, 0.2 + 0.001 * k};
  run.share.load(run.problem);
  expect_on_all_ranks<OutOfRoom>("out of room", update);
  expect_each_once(run.share.indices(run.share.owned), 256);
  EXPECT_TRUE(run.checked_update(decomposition));

  const DeviceView<int**> narrow("narrow", run.share.x.extent(0), 2);
  if (my_rank() == 0) run.list.local().trim(exec, PaddedList{narrow});
  expect_on_all_ranks<DeviceFault>("padded list overflowed", update);
  run.options.skin = is_last_rank() ? -1 : 0.1;
  expect_on_all_ranks<InvalidArgument>("skin is -1", update);
  run.options.skin = 0.1;
  EXPECT_TRUE(run.checked_update(decomposition));
}

}  // namespace
}  // namespace vicinal::test
