// How much work a rank gets: its share of a half list, and its ghosts among points of mixed sizes.

#include "follower.hpp"

namespace vicinal::test {
namespace {

TEST(HalfList, GivesRanksEqualWork) {
  const Exec exec = new_instance<Exec>();
  const Problem problem = crystal(6, 1, 1.6);
  const Decomposition domains = regular_decomposition(world(), problem.cells[0], {.origin = {0.1, 0.1, 0.1}});
  Share share(problem);
  share.migrate_to(exec, domains);
  std::int64_t first = share.owned;
  PMPI_Scan(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_SUM, world());
  edit(share.ids, [&](const auto& ids) {
    for (std::int64_t k = 0; k < share.owned; ++k)
      ids(k) = 89 * (first - share.owned + k);  // A step that weak hashes fail at.
  });

  DistributedVerletList list(exec, world(), {});
  const auto pairs_by = [&](HalfRule rule) {
    make_room(exec, list, share.views(), [&] {
      list.update(exec, domains, {.positions = share.x, .ids = share.ids, .half_rule = rule}, share.owned,
                  {.cutoff = 1.6, .kind = ListKind::half});
    });
    const std::int64_t pairs = trim_neighbors(exec, list.local()).size();
    EXPECT_EQ(over_ranks(pairs), 864 * 39);
    return static_cast<double>(pairs) / (39 * static_cast<double>(share.owned));
  };
  EXPECT_NEAR(pairs_by(HalfRule::balanced), 1, 0.03);
  const double by_lower_id = pairs_by(HalfRule::lower_id);
  EXPECT_TRUE(my_rank() > 0 || rank_count() == 1 || by_lower_id > 1.05) << by_lower_id;
}

/// Small spheres in a box of 12, and a few that are ten times as large.
Problem mixed_spheres(Generator& random, bool by_type) {
  Problem problem{.cells = {Cell::cubic(12)}, .cutoff = 4};
  problem.cells[0].vectors[1][0] = 2.5;
  for (int k = 0; k < 1500; ++k) {
    problem.points.positions.push_back({random.real(-6, 18), random.real(0, 12), random.real(0, 12)});
    by_type ? problem.points.types.push_back(k < 3 ? 0 : 1)
            : problem.points.radii.push_back(k < 3 ? 1.9 : random.real(0.15, 0.2));
  }
  if (by_type) problem.type_cutoffs = {{3.8, 2.1}, {2.1, 0.4}};
  return problem;
}

TEST(GhostSizes, FollowTheSpheresThatNeedThem) {
  for (int seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    Problem problem = mixed_spheres(random, seed == 3);
    problem.half = seed == 1;
    problem.radius_rule = static_cast<decltype(problem.radius_rule)>(seed % 3);
    Follower run(problem, 0.2);
    Decomposition domains = regular_decomposition(world(), problem.cells[0]);
    run.checked_update(domains);
    const std::int64_t ghosts = over_ranks(run.list.ghosts().count() - run.share.owned);
    EXPECT_EQ(run.list.ghosts().width(), 0);

    for (Position& x : run.problem.points.positions) x[1] += random.real(-0.05, 0.05);
    for (double& radius : run.problem.points.radii) radius += 0.03;
    EXPECT_FALSE(run.checked_update(domains));

    domains.set_ghost_width(4);
    run.update(domains);
    EXPECT_LT(4 * ghosts, over_ranks(run.list.ghosts().count() - run.share.owned));

    domains.set_ghost_width(1);
    run.update(domains);
    Problem plain = {.points = {run.problem.points.positions}, .cells = problem.cells, .cutoff = 1};
    Points points = run.list.ghosts().points();
    points.radii = {};
    points.types = {};
    expect_rows(plain, run.share.indices(run.list.ghosts().count()), run.share.owned,
                radius_neighbors(run.exec, points, plain.cells[0], {.cutoff = 1}));
  }
}

}  // namespace
}  // namespace vicinal::test
