#include <cmath>

#include "../../src/distributed/partition.hpp"
#include "share.hpp"

namespace vicinal::test {
namespace {

TEST(Grid, HasTheLeastSurface) {
  using Grid = std::array<int, 3>;
  const detail::Triple<bool> periodic = {{true, true, true}};
  EXPECT_EQ(detail::choose_grid(4096, {}, {{1, 1, 1}}, periodic), (Grid{16, 16, 16}));
  EXPECT_EQ(detail::choose_grid(16, {}, {{1, 1, 1}}, periodic), (Grid{4, 2, 2}));
  EXPECT_EQ(detail::choose_grid(7, {}, {{1, 3, 2}}, periodic), (Grid{1, 7, 1}));
  EXPECT_EQ(detail::choose_grid(8, {}, {{1, 1, 100}}, periodic), (Grid{1, 1, 8}));
  EXPECT_EQ(detail::choose_grid(36, {}, {{5, 5, 0}}, periodic), (Grid{6, 6, 1}));
  EXPECT_EQ(detail::choose_grid(12, {0, 0, 3}, {{1, 1, 1}}, periodic), (Grid{2, 2, 3}));
  EXPECT_EQ(detail::choose_grid(12, {5, 0, 0}, {{1, 1, 1}}, periodic), Grid{});
}

TEST(Decomposition, NumbersRanksAsACartesianCommunicator) {
  std::array<int, 3> grid = {}, periods = {1, 1, 1}, place = {};
  MPI_Dims_create(rank_count(), 3, grid.data());
  MPI_Comm cartesian = MPI_COMM_NULL;
  MPI_Cart_create(world(), 3, grid.data(), periods.data(), 0, &cartesian);
  MPI_Cart_coords(cartesian, my_rank(), 3, place.data());
  const Decomposition decomposition =
      regular_decomposition(cartesian, Cell::cubic(10), {.origin = {-5, -5, -5}, .grid = grid});
  MPI_Comm_free(&cartesian);

  const Subdomain box = decomposition.subdomain(my_rank());
  Position centre = {};
  for (int a = 0; a < 3; ++a) {
    EXPECT_EQ(box.lower[a], double(place[a]) / grid[a]);
    EXPECT_EQ(box.upper[a], double(place[a] + 1) / grid[a]);
    centre[a] = 5 * (box.lower[a] + box.upper[a]) - 5 + 30 * (a - 1);
  }
  EXPECT_EQ(decomposition.owner(centre), my_rank());
}

TEST(Decomposition, TakesTheCallersPlanes) {
  CutPlanes planes;
  for (int k = 1; k < rank_count(); ++k) planes[2].push_back(k * k);
  Cell slab = Cell::cubic(4);
  slab.periodic[2] = false;
  const Decomposition decomposition = planar_decomposition(world(), slab, planes);
  for (int k = 0; k < rank_count(); ++k) EXPECT_EQ(decomposition.owner({9, -7, double(k * k)}), k);
  EXPECT_EQ(decomposition.owner({0, 0, -1e300}), 0);
  EXPECT_EQ(decomposition.subdomain(rank_count() - 1).upper[2], HUGE_VAL);
}

/// Expects each rank's load within 2% of the mean, however the points start out.
void expect_balanced(const Problem& problem) {
  const Exec exec;
  Share dealt(problem), piled(problem, 0, Spread::all_on_last);
  const auto balance = [&](const Share<>& share) {
    return balanced_decomposition(exec, world(), share.x, problem.cells[0],
                                  {.weights = share.has_radii ? share.radii : RealsIn{}});
  };
  const Decomposition decomposition = balance(dealt), again = balance(piled);
  EXPECT_EQ(decomposition.subdomain(my_rank()).lower, again.subdomain(my_rank()).lower);

  dealt.migrate_to(exec, decomposition);
  double mine = 0, all = 0;
  const auto weight = [&](std::int64_t index) { return dealt.has_radii ? problem.points.radii[index] : 1; };
  for (const std::int64_t index : dealt.indices(dealt.owned)) mine += weight(index);
  for (std::int64_t index = 0; index < std::ssize(problem.points.positions); ++index) all += weight(index);
  EXPECT_NEAR(mine / all * rank_count(), 1, 0.02);
}

TEST(Balance, HoldsADropletInAVacuum) {
  // A piece of a crystal, so that whole layers of atoms share a coordinate. It straddles the corner of the cell.
  Problem droplet = crystal(10, 1, 1);
  for (Position& x : droplet.points.positions) x = {x[0] - 4.5, x[1] - 4.5, x[2] - 4.5};
  std::erase_if(droplet.points.positions, [](const Position& x) { return std::hypot(x[0], x[1], x[2]) > 4.6; });
  droplet.cells[0] = Cell::cubic(1000);
  expect_balanced(droplet);

  droplet.cells[0].vectors[1][0] = 333;
  droplet.cells[0].periodic[2] = false;
  for (const Position& x : droplet.points.positions) droplet.points.radii.push_back(x[0] > 1 ? 3 : x[1] > 2 ? 0 : 0.5);
  expect_balanced(droplet);

  droplet.cells[0] = {};
  droplet.points.positions[0] = {1e200, -1e200, 0};
  expect_balanced(droplet);
}

TEST(Decomposition, CutsAVerySkewedCellAlongItsShortBasis) {
  const Exec exec;
  const auto ghosts_in = [&](double shear) {
    Problem problem = crystal(4, 1.01, 0.9);
    problem.cells[0].vectors[1][0] = shear * problem.cells[0].vectors[0][0];
    const Decomposition decomposition = regular_decomposition(world(), problem.cells[0], {.ghost_width = 0.9});
    Share share(problem);
    share.migrate_to(exec, decomposition);
    GhostPlan plan(exec, world(), {});
    make_room(exec, plan, share.views(), [&] { plan.build(exec, decomposition, share.points(), share.owned); });
    return over_ranks(plan.ghosts().count());
  };
  EXPECT_LE(ghosts_in(1 << 20), 2 * ghosts_in(0));
}

TEST(Decomposition, RefusesBadInputOfOneRankOnAll) {
  const auto refused = expect_on_all_ranks<InvalidArgument>;
  const Cell cube = Cell::cubic(3);
  refused("singular", [&] { regular_decomposition(world(), is_last_rank() ? Cell::orthogonal(1, 0, 1) : cube); });
  refused("NaN", [&] { regular_decomposition(world(), is_last_rank() ? Cell::cubic(NAN) : cube); });
  refused("ghost width is -1",
          [&] { regular_decomposition(world(), cube, {.ghost_width = is_last_rank() ? -1.0 : 1}); });
  refused("no grid of", [&] { regular_decomposition(world(), cube, {.grid = {11, 0, 0}}); });
  refused("planes[1] has 1.5", [&] { planar_decomposition(world(), cube, {{{}, {1.5}, {}}}); });
  refused("make 9 boxes", [&] { planar_decomposition(world(), cube, {{{0.2, 0.4}, {0.1, 0.3}, {}}}); });
  refused("MPI_COMM_NULL", [&] { regular_decomposition(MPI_COMM_NULL, cube); });

  Share share(crystal(2, 1.5, 1));
  if (is_last_rank()) edit(share.radii, [](const auto& weights) { weights(2) = -1; });
  expect_on_all_ranks<DeviceFault>(
      "weight of point 2", [&] { balanced_decomposition(Exec(), world(), share.x, cube, {.weights = share.radii}); });
  if (rank_count() == 1) return;
  refused("ranks differ in the subdomains, cell", [&] { regular_decomposition(world(), Cell::cubic(3 + my_rank())); });
  refused("pass the points too", [&] { regular_decomposition(world(), Cell{}); });
}

}  // namespace
}  // namespace vicinal::test
