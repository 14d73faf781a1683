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

TEST_P(Helpers, EdgesGetVectorsAndPassGradientsBack) {
  vicinal_plan* const plan = on.plan(VICINAL_EDGE_VECTORS_PLAN);
  auto edges = VICINAL_NEW(vicinal_edge_arrays);
  edges.positions = on.array<double>({1, 3}, 1), edges.queries = on.array<float>({0.5}, 1);
  edges.cells = vicinal_array3(on.array<double>({10, 20}).data, VICINAL_FLOAT64, 2, 1, 1);
  edges.batch = on.array<int>({1, 0});
  edges.i = on.array<int>({0, -1, 0}), edges.j = on.array<std::int64_t>({1, -1, 0});
  edges.shifts = on.array<float>({2, 0, -1}, 1), edges.padding_length = 5;
  edges.vectors = on.reals(3, 1), edges.distances = on.reals(3);
  on.replay([&] { return vicinal_edge_vectors(on.queue, plan, &edges); });
  EXPECT_THAT(on.read<double>(edges.vectors), ElementsAre(22.5, 5, -19.5));
  EXPECT_THAT(on.read<double>(edges.distances), ElementsAre(22.5, 5, 19.5));

  edges.positions = edges.queries = edges.cells = {};
  edges.vectors_gradient = on.array<double>({4, 100, 16}, 1);
  edges.distances_gradient = vicinal_vector(on.array<double>({1}).data, VICINAL_FLOAT64, 3);
  edges.distances_gradient.flags = VICINAL_BROADCAST;
  edges.positions_gradient = on.reals(2, 1), edges.queries_gradient = on.reals(1, 1);
  edges.cells_gradient = vicinal_array3(on.reals(2).data, VICINAL_FLOAT64, 2, 1, 1);
  std::size_t bytes = 0;
  VICINAL_EXPECT_OK(vicinal_edge_vectors_backward_bytes(on.queue, &edges, &bytes));
  void* const memory = on.allocate(bytes);
  const auto backward = [&] { return vicinal_edge_vectors_backward(on.queue, plan, &edges, memory, bytes); };
  on.replay(backward);
  EXPECT_THAT(on.read<double>(edges.positions_gradient), ElementsAre(15, 5));
  EXPECT_THAT(on.read<double>(edges.queries_gradient), ElementsAre(-20));
  EXPECT_THAT(on.read<double>(edges.cells_gradient), ElementsAre(10, -15));
  expect_refusal(vicinal_edge_vectors_backward(on.queue, plan, &edges, memory, bytes - 1), "memory has");

  edges.queries_gradient = {};
  on.replay(backward);
  EXPECT_THAT(on.read<double>(edges.positions_gradient), ElementsAre(-5, 5));
  edges.two_sets = 1;
  on.replay(backward);
  EXPECT_THAT(on.read<double>(edges.positions_gradient), ElementsAre(15, 5));
  VICINAL_EXPECT_OK(vicinal_plan_check(on.queue, plan, nullptr));
  expect_refusal(vicinal_edge_vectors(on.queue, on.plan(VICINAL_FORCES_PLAN), &edges), "VICINAL_EDGE_VECTORS_PLAN");
}

TEST_P(Helpers, UnusedEdgesGetThePaddingLength) {
  const vicinal_points points = on.points({0, 0, 0, 1}, 2);
  auto options = VICINAL_NEW(vicinal_radius_options);
  options.cutoff = 2;
  auto list = VICINAL_NEW(vicinal_list);
  list.i = on.ints(3), list.neighbors = on.ints(3), list.vectors = on.reals(6, 2), list.distances = on.reals(3);
  list.padding_length = 2;
  vicinal_plan* const plan = on.plan(VICINAL_RADIUS_PLAN);
  const auto search = [&] { return vicinal_radius_search(on.queue, plan, nullptr, &points, nullptr, &options, &list); };
  on.replay(search);
  EXPECT_THAT(on.read<double>(list.vectors), ElementsAre(0, 1, 0, -1, 2, 0));
  EXPECT_THAT(on.read<double>(list.distances), ElementsAre(1, 1, 2));
  list.padding_length = -1;
  expect_refusal(search(), "padding_length is -1");
  list.neighbors = on.ints(4, 2);
  expect_refusal(search(), "only edges and CSR lists");
}

}  // namespace
}  // namespace vicinal::test
