#include "support.hpp"

// As in operations_test.cpp, these check that each field reaches its operation.
namespace vicinal::test {
namespace {

using ::testing::ElementsAre;

using Helpers = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(C, Helpers, ::testing::ValuesIn(all_devices()));

TEST_P(Helpers, SortedPointsArePermuted) {
  vicinal_plan* const plan = on.plan(VICINAL_SORT_PLAN);
  const vicinal_points points = on.points({7, 1, 4});
  auto sort = VICINAL_NEW(vicinal_sort);
  sort.cutoff = 1;
  sort.permutation = on.ints(3), sort.inverse = on.ints(3);
  const vicinal_array sorted = on.reals(3, 1), integers = on.ints(3, 1);
  on.replay([&] { return vicinal_spatial_sort(on.queue, plan, &points, nullptr, &sort); });
  on.replay([&] { return vicinal_permute(on.queue, plan, &sort.permutation, &points.positions, &sorted); });
  VICINAL_EXPECT_OK(vicinal_plan_check(on.queue, plan, nullptr));
  EXPECT_THAT(on.read<double>(sorted), ElementsAre(1, 4, 7));
  EXPECT_THAT(on.read(sort.inverse), ElementsAre(2, 0, 1));
  expect_refusal(vicinal_permute(on.queue, plan, &sort.permutation, &sorted, &integers), "differ in their type");
  expect_refusal(vicinal_permute(on.queue, plan, &sort.permutation, &sorted, &sorted), "overlap");
}

TEST_P(Helpers, WrappingCountsCells) {
  auto cell = VICINAL_NEW(vicinal_cell);
  cell.vectors[0][0] = 10, cell.periodic[0] = 1;
  auto wrap = VICINAL_NEW(vicinal_wrap);
  wrap.positions = on.array<double>({26, -6, 99}, 1), wrap.image_counters = on.array<int>({1, 0, 0}, 1);
  wrap.count = on.array<int>({2}), wrap.origin[0] = -5;
  VICINAL_EXPECT_OK(vicinal_wrap_points(on.queue, &cell, &wrap));
  EXPECT_THAT(on.read<double>(wrap.positions), ElementsAre(-4, 4, 99));
  EXPECT_THAT(on.read(wrap.image_counters), ElementsAre(4, -1, 0));
}

TEST_P(Helpers, GradientsBecomeForces) {
  auto list = VICINAL_NEW(vicinal_list);
  list.offsets = on.array<int>({0, 1, 3, 4}), list.neighbors = on.array<int>({1, 0, 2, 1});
  list.vectors = on.array<double>({1, -1, 2, -2}, 1);
  const vicinal_array reverse = on.ints(4);
  vicinal_plan* const match = on.plan(VICINAL_REVERSE_PLAN);
  on.replay([&] { return vicinal_reverse_edges(on.queue, match, &list, &reverse); });
  EXPECT_THAT(on.read(reverse), ElementsAre(1, 0, 3, 2));

  vicinal_plan* const plan = on.plan(VICINAL_FORCES_PLAN);
  for (const vicinal_array& optional : {vicinal_array{}, reverse}) {
    auto forces = VICINAL_NEW(vicinal_forces);
    forces.gradients = on.array<double>({1, 2, 4, 8}, 1), forces.reverse = optional;
    forces.forces = on.reals(3, 1), forces.virial = on.reals(1, 1);
    on.replay([&] { return vicinal_edge_forces(on.queue, plan, &list, &forces); });
    VICINAL_EXPECT_OK(vicinal_plan_check(on.queue, plan, nullptr));
    EXPECT_THAT(on.read<double>(forces.forces), ElementsAre(-1, -3, 4));
    EXPECT_THAT(on.read<double>(forces.virial), ElementsAre(9));
  }
  list.neighbors = on.ints(4, 2);
  expect_refusal(vicinal_reverse_edges(on.queue, match, &list, &reverse), "is padded");
}

}  // namespace
}  // namespace vicinal::test
