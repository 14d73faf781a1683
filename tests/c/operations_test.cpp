#include <cmath>

#include "support.hpp"

// The C++ tests check the operations against oracles. These check that each field reaches them.
namespace vicinal::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using Reals = std::vector<double>;
using Ints = std::vector<int>;

using Operations = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(C, Operations, ::testing::ValuesIn(all_devices()));

vicinal_cell ring(double length) {
  auto cell = VICINAL_NEW(vicinal_cell);
  cell.vectors[0][0] = length;
  cell.periodic[0] = 1;
  return cell;
}

TEST_P(Operations, RadiusSearchReadsItsPointsAtEachReplay) {
  vicinal_plan* const plan = on.plan(VICINAL_RADIUS_PLAN);
  const vicinal_points points = on.points({0, 3, 6});
  const vicinal_cell cell = ring(10);
  auto options = VICINAL_NEW(vicinal_radius_options);
  options.cutoff = 1.5;
  options.half = options.sorted = 1;
  auto list = VICINAL_NEW(vicinal_list);
  list.i = on.ints(3), list.neighbors = on.ints(3), list.size = on.ints(1);
  list.shifts = on.ints(3, 1), list.vectors = on.reals(3, 1), list.distances = on.reals(3);
  on.replay([&] { return vicinal_radius_search(on.queue, plan, nullptr, &points, &cell, &options, &list); },
            [&] { on.write(points.positions, Reals{0.5, 9.5, 1.75}); });
  VICINAL_EXPECT_OK(vicinal_plan_check(on.queue, plan, nullptr));
  EXPECT_THAT(on.read(list.size), ElementsAre(2));
  EXPECT_THAT(on.read(list.i), ElementsAre(0, 0, -1));
  EXPECT_THAT(on.read(list.neighbors), ElementsAre(1, 2, -1));
  EXPECT_THAT(on.read(list.shifts), ElementsAre(-1, 0, 0));
  EXPECT_THAT(on.read<double>(list.vectors), ElementsAre(-1, 1.25, 0));
  EXPECT_THAT(on.read<double>(list.distances), ElementsAre(1, 1.25, 0));
}

TEST_P(Operations, CountedPairsAreStoredWithTheirFilter) {
  for (const std::int32_t kind : {VICINAL_RADIUS_PLAN, VICINAL_FEATURE_RADIUS_PLAN}) {
    vicinal_plan* const plan = on.plan(kind);
    const vicinal_points points = on.points({0, 1, 2, 9}), queries = on.points({0.25, 8});
    auto filter = VICINAL_NEW(vicinal_filter);
    filter.lower_cutoff = 0.5;
    auto options = VICINAL_NEW(vicinal_radius_options);
    options.cutoff = 2;
    options.sorted = 1;
    options.filter = kind == VICINAL_RADIUS_PLAN ? &filter : nullptr;
    auto counts = VICINAL_NEW(vicinal_list), list = VICINAL_NEW(vicinal_list);
    counts.size = on.ints(1);
    VICINAL_EXPECT_OK(vicinal_radius_search(on.queue, plan, &queries, &points, nullptr, &options, &counts));
    std::int64_t pairs = -1;
    VICINAL_EXPECT_OK(vicinal_check_counted(on.queue, plan, &pairs));
    EXPECT_EQ(pairs, on.read(counts.size)[0]);
    list.neighbors = on.ints(pairs), list.offsets = on.ints(3);
    VICINAL_EXPECT_OK(vicinal_store_counted(on.queue, plan, &list));
    EXPECT_EQ(on.read(list.neighbors), (options.filter ? Ints{1, 2, 3} : Ints{0, 1, 2, 3}));
    expect_refusal(vicinal_store_counted(on.queue, plan, &list), "last run");
    expect_refusal(vicinal_check_counted(on.queue, plan, &pairs), "last run");
  }
}

TEST_P(Operations, AnOverflowSaysWhatIsNeededUntilItIsCleared) {
  vicinal_plan *const plan = on.plan(VICINAL_RADIUS_PLAN), *const collector = on.plan(VICINAL_HARMONICS_PLAN);
  const vicinal_points points = on.points({0, 1, 2, 3});
  auto options = VICINAL_NEW(vicinal_radius_options);
  options.cutoff = 9;
  auto list = VICINAL_NEW(vicinal_list);
  list.neighbors = on.ints(8, 2);
  on.replay([&] {
    return vicinal_radius_search(on.queue, plan, nullptr, &points, nullptr, &options, &list) |
           vicinal_plan_collect(on.queue, plan, collector);
  });
  for (const vicinal_plan* each : {plan, collector}) {
    std::int64_t needed = 0;
    EXPECT_EQ(vicinal_plan_check(on.queue, each, &needed), VICINAL_DEVICE_FAULT);
    EXPECT_EQ(needed, 3);
    EXPECT_THAT(vicinal_message(), ::testing::HasSubstr("at least 3"));
    EXPECT_NE(on.read<std::int64_t>(vicinal_plan_faults(each))[0], 0);
    VICINAL_EXPECT_OK(vicinal_plan_clear(on.queue, each));
    EXPECT_EQ(on.read<std::int64_t>(vicinal_plan_faults(each))[0], 0);
    VICINAL_EXPECT_OK(vicinal_plan_check(on.queue, each, &needed));
  }
  options.max_neighbors = 2;
  options.keep_lowest_index = options.sorted = options.include_self = 1;
  VICINAL_EXPECT_OK(vicinal_radius_search(on.queue, plan, nullptr, &points, nullptr, &options, &list));
  EXPECT_THAT(on.read(list.neighbors), ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
}

TEST_P(Operations, KnnAndNearest) {
  vicinal_plan* const plan = on.plan(VICINAL_KNN_PLAN, 4);
  const vicinal_points points = on.points({0, 1, 9.5});
  auto cell = ring(0);
  cell.vectors_by_system = on.array(Reals{10}, 1);
  auto options = VICINAL_NEW(vicinal_knn_options);
  options.k = 2;
  options.max_distance = 1.25;
  auto list = VICINAL_NEW(vicinal_list);
  list.neighbors = on.ints(6, 2);
  on.replay([&] { return vicinal_knn_search(on.queue, plan, nullptr, &points, &cell, &options, &list); });
  EXPECT_THAT(on.read(list.neighbors), ElementsAre(2, 1, 0, -1, 0, -1));

  const vicinal_points features = on.points({1, 0, 0, 0, 0, 0, 0, 50}, 4),
                       queries = on.points({0, 0, 0, 1, 9, 0, 0, 0}, 4);
  options = VICINAL_NEW(vicinal_knn_options);
  options.k = options.cosine = 1;
  list.neighbors = on.ints(2), list.distances = on.reals(2);
  on.replay([&] { return vicinal_knn_search(on.queue, plan, &queries, &features, nullptr, &options, &list); });
  EXPECT_THAT(on.read(list.neighbors), ElementsAre(1, 0));
  EXPECT_THAT(on.read<double>(list.distances), ElementsAre(0, 0));
}

TEST_P(Operations, VerletListRebuildsOnlyWhenItMust) {
  vicinal_plan* const plan = on.plan(VICINAL_VERLET_PLAN);
  const vicinal_points points = on.points({0, 0, 0});
  auto options = VICINAL_NEW(vicinal_verlet_options);
  options.cutoff = options.skin = 1;
  auto list = VICINAL_NEW(vicinal_list);
  list.neighbors = on.ints(3, 1);
  const auto step = [&](const Reals& x, const Ints& neighbors, std::int64_t builds) {
    on.replay(
        [&] {
          return vicinal_verlet_update(on.queue, plan, &points, nullptr, &options) |
                 vicinal_verlet_trim(on.queue, plan, &list);
        },
        [&] { on.write(points.positions, x); });
    std::int64_t rebuilds = 0;
    VICINAL_EXPECT_OK(vicinal_verlet_rebuilds(on.queue, plan, &rebuilds));
    EXPECT_EQ(on.read(list.neighbors), neighbors);
    EXPECT_EQ(rebuilds, builds);
  };
  step({0, 1.1, 5}, {-1, -1, -1}, 1);
  step({0, 0.9, 5}, {1, 0, -1}, 1);
  options.rebuild_array = on.array(Ints{-1});
  step({0, 4.5, 5}, {-1, -1, -1}, 1);
  on.write(options.rebuild_array, Ints{0});
  step({0, 4.5, 5}, {-1, 2, 1}, 2);

  step({0, 3.6, 5}, {-1, -1, -1}, 3);
  std::int64_t revision = 0;
  VICINAL_EXPECT_OK(vicinal_verlet_rows(on.queue, plan, &list));
  VICINAL_EXPECT_OK(vicinal_verlet_revision(on.queue, plan, &revision));
  EXPECT_EQ(on.read(list.neighbors), (Ints{-1, 2, 1}));
  EXPECT_EQ(revision, 3);
}

TEST_P(Operations, TrimTakesTagBitsAndColumnMajorRows) {
  vicinal_plan* const plan = on.plan(VICINAL_TRIM_PLAN);
  const vicinal_points points = on.points({0, 1, 3});
  auto stored = VICINAL_NEW(vicinal_stored_list);
  stored.neighbors = on.array(Ints{2, 0, 0, 1 | 256, 2, 1}, 2);
  stored.neighbors.strides[0] = 1, stored.neighbors.strides[1] = 3;
  stored.index_mask = 255;
  auto options = VICINAL_NEW(vicinal_trim_options);
  options.cutoff = 1.5;
  options.entries = on.ints(2);
  auto list = VICINAL_NEW(vicinal_list);
  list.neighbors = on.ints(2), list.offsets = on.ints(4);
  on.replay([&] { return vicinal_trim_list(on.queue, plan, &points, nullptr, &stored, &options, &list); });
  EXPECT_THAT(on.read(list.offsets), ElementsAre(0, 1, 2, 2));
  EXPECT_THAT(on.read(list.neighbors), ElementsAre(1, 0));
  EXPECT_THAT(on.read(options.entries), ElementsAre(1, 0));
}

TEST_P(Operations, SamplingAndVoxels) {
  vicinal_plan *const sampler = on.plan(VICINAL_SAMPLING_PLAN), *const voxels = on.plan(VICINAL_GRID_PLAN);
  const vicinal_points points = on.points({0, 300, 1000, 10});
  auto sampling = VICINAL_NEW(vicinal_sampling);
  sampling.ratio = 0.75;
  sampling.start = 1;
  sampling.indices = on.ints(4), sampling.distances = on.reals(4);
  on.replay([&] { return vicinal_sample_farthest(on.queue, sampler, &points, nullptr, &sampling); });
  EXPECT_THAT(on.read(sampling.indices), ElementsAre(1, 2, 0, -1));
  EXPECT_THAT(on.read<double>(sampling.distances), ElementsAre(HUGE_VAL, 700, 300, 0));

  auto grid = VICINAL_NEW(vicinal_grid);
  grid.voxel_size = 100;
  grid.ids = on.ints(4), grid.groups = on.ints(1);
  on.replay([&] { return vicinal_grid_cluster(on.queue, voxels, &points, &grid); });
  EXPECT_THAT(on.read(grid.ids), ElementsAre(0, 3, 10, 0));
  grid.compact = 1;
  on.replay([&] { return vicinal_grid_cluster(on.queue, voxels, &points, &grid); });
  EXPECT_THAT(on.read(grid.groups), ElementsAre(3));
}

TEST_P(Operations, MatchingAndWalks) {
  vicinal_plan *const matcher = on.plan(VICINAL_MATCHING_PLAN), *const walker = on.plan(VICINAL_WALK_PLAN);
  auto matching = VICINAL_NEW(vicinal_matching);
  matching.i = on.array(Ints{0, 1}), matching.j = on.array(Ints{1, 2}), matching.weights = on.array(Reals{1, 2});
  matching.labels = on.ints(3);
  on.replay([&] { return vicinal_match_greedily(on.queue, matcher, &matching); });
  EXPECT_THAT(on.read(matching.labels), ElementsAre(0, 1, 1));

  auto walks = VICINAL_NEW(vicinal_walks);
  walks.i = matching.i, walks.j = matching.j, walks.points = 3, walks.starts = on.array(Ints{0});
  walks.nodes = on.ints(4, 4), walks.edges = on.ints(3, 3);
  on.replay([&] { return vicinal_walk_randomly(on.queue, walker, &walks); });
  EXPECT_THAT(on.read(walks.nodes), ElementsAre(0, 1, 2, 2));
  EXPECT_THAT(on.read(walks.edges), ElementsAre(0, 1, -1));

  walks.i = on.array(Ints{1, 0}), walks.j = on.array(Ints{2, 1}), walks.points = 0, walks.sort = 1;
  EXPECT_EQ(vicinal_count_graph_points(on.queue, walker, &walks, &walks.points), VICINAL_OK);
  EXPECT_EQ(walks.points, 3);
  on.replay([&] { return vicinal_walk_randomly(on.queue, walker, &walks); });
  EXPECT_THAT(on.read(walks.edges), ElementsAre(0, 1, -1));
}

TEST_P(Operations, SamplingOfEdges) {
  vicinal_plan* const plan = on.plan(VICINAL_EDGE_SAMPLING_PLAN);
  auto sampling = VICINAL_NEW(vicinal_edge_sampling);
  sampling.row_offsets = on.array(Ints{0, 1, 3}), sampling.starts = on.array(Ints{1, 0});
  sampling.count = 2, sampling.size = on.ints(1);
  std::int64_t size = 0;
  EXPECT_EQ(vicinal_check_counted(on.queue, plan, &size), VICINAL_INVALID_ARGUMENT);
  EXPECT_EQ(vicinal_sample_edges(on.queue, plan, &sampling), VICINAL_OK);
  EXPECT_EQ(vicinal_check_counted(on.queue, plan, &size), VICINAL_OK);
  EXPECT_EQ(size, 3);

  sampling.edges = on.ints(4), sampling.offsets = on.ints(3);
  on.replay([&] { return vicinal_sample_edges(on.queue, plan, &sampling); });
  EXPECT_THAT(on.read(sampling.edges), ElementsAre(1, 2, 0, -1));
  EXPECT_THAT(on.read(sampling.offsets), ElementsAre(0, 2, 3));
  sampling.ratio = 0.5;
  EXPECT_EQ(vicinal_sample_edges(on.queue, plan, &sampling), VICINAL_INVALID_ARGUMENT);
}

TEST_P(Operations, ScatterAndItsBackwards) {
  vicinal_plan* const plan = on.plan(VICINAL_SCATTER_PLAN);
  auto grouping = VICINAL_NEW(vicinal_grouping);
  grouping.index = on.array(Ints{0, 0});
  grouping.groups = 1;
  on.replay([&] { return vicinal_scatter_group(on.queue, plan, &grouping); });

  const double low = 1 / (1 + std::exp(2)), high = 1 - low, root = std::sqrt(0.5);
  const struct {
    int operation;
    Reals out, gradient;
  } cases[] = {{VICINAL_SUM, {8}, {1, 1}},
               {VICINAL_PRODUCT, {15}, {5, 3}},
               {VICINAL_MEAN, {4}, {0.5, 0.5}},
               {VICINAL_MIN, {3}, {1, 0}},
               {VICINAL_MAX, {5}, {0, 1}},
               {VICINAL_VARIANCE, {2}, {-2, 2}},
               {VICINAL_STDDEV, {2 * root}, {-root, root}},
               {VICINAL_LOGSUMEXP, {5 - std::log(high)}, {low, high}},
               {VICINAL_SOFTMAX, {low, high}, {0, 0}},
               {VICINAL_LOG_SOFTMAX, {std::log(low), std::log(high)}, {1 - 2 * low, 1 - 2 * high}},
               {VICINAL_GATHER, {3, 3}, {2}}};
  for (const auto& [operation, out, gradient] : cases) {
    SCOPED_TRACE(operation);
    auto arrays = VICINAL_NEW(vicinal_scatter_arrays);
    arrays.source = on.array(operation == VICINAL_GATHER ? Reals{3} : Reals{3, 5});
    arrays.out = on.reals(out.size());
    arrays.out_gradient = on.array(Reals(out.size(), 1)), arrays.source_gradient = on.reals(gradient.size());
    if (operation == VICINAL_MIN || operation == VICINAL_MAX) arrays.arg = on.ints(1);
    const int chosen = operation;
    on.replay([&] {
      return vicinal_scatter_apply(on.queue, plan, chosen, &arrays) |
             vicinal_scatter_backward(on.queue, plan, chosen, &arrays);
    });
    EXPECT_THAT(on.read<double>(arrays.out), Pointwise(DoubleNear(1e-14), out));
    EXPECT_THAT(on.read<double>(arrays.source_gradient), Pointwise(DoubleNear(1e-14), gradient));
  }
}

TEST_P(Operations, ScatterFillsAndCombines) {
  vicinal_plan *const plan = on.plan(VICINAL_SCATTER_PLAN), *const atomic = on.plan(VICINAL_ATOMIC_SCATTER_PLAN);
  auto grouping = VICINAL_NEW(vicinal_grouping);
  grouping.offsets = on.array(Ints{0, 2, 2});
  grouping.length = 2;
  auto arrays = VICINAL_NEW(vicinal_scatter_arrays);
  arrays.source = on.array(Ints{3, 5}), arrays.out = on.ints(2);
  arrays.fill = -9;
  on.replay([&] {
    return vicinal_scatter_group(on.queue, plan, &grouping) |
           vicinal_scatter_apply(on.queue, plan, VICINAL_SUM, &arrays);
  });
  EXPECT_THAT(on.read(arrays.out), ElementsAre(8, -9));

  vicinal_plan* const segments = on.plan(VICINAL_SEGMENT_PLAN);
  on.replay([&] { return vicinal_reduce_segments(on.queue, segments, VICINAL_MEAN, &grouping, &arrays); });
  EXPECT_THAT(on.read(arrays.out), ElementsAre(4, -9));
  EXPECT_EQ(vicinal_reduce_segments_checked(on.queue, segments, VICINAL_MAX, &grouping, &arrays), VICINAL_OK);
  EXPECT_THAT(on.read(arrays.out), ElementsAre(5, -9));
  for (const Ints& offsets : {Ints{0, 2, 3}, Ints{0, 1, 2}}) {  // The fault of the first stays.
    grouping.offsets = on.array(offsets);
    EXPECT_EQ(vicinal_reduce_segments_checked(on.queue, segments, VICINAL_GATHER, &grouping, &arrays),
              VICINAL_DEVICE_FAULT);
  }
  EXPECT_EQ(vicinal_plan_clear(on.queue, segments), VICINAL_OK);
  arrays.out = on.array(Ints{4, -9});

  grouping = VICINAL_NEW(vicinal_grouping);
  grouping.index = on.array(Ints{1, 0});
  arrays.fill = 0, arrays.combine = 1;
  on.replay([&] { return vicinal_scatter_atomically(on.queue, atomic, VICINAL_MAX, &grouping, &arrays); });
  EXPECT_THAT(on.read(arrays.out), ElementsAre(5, 3));
}

TEST_P(Operations, ScatterOnceRunsOnTheCallersMemory) {
  vicinal_plan* const plan = on.plan(VICINAL_SCATTER_ONCE_PLAN);
  auto grouping = VICINAL_NEW(vicinal_grouping);
  grouping.index = on.array(Ints{2, 0, 2});
  grouping.groups = 3;
  auto arrays = VICINAL_NEW(vicinal_scatter_arrays);
  arrays.source = on.array(Ints{3, 5, 4}), arrays.out = on.ints(3);
  for (const auto& [operation, expected] :
       {std::pair(VICINAL_SUM, Ints{5, 0, 7}), std::pair(VICINAL_PRODUCT, Ints{5, 1, 12})}) {
    std::size_t bytes = 0;
    ASSERT_EQ(vicinal_scatter_once_bytes(on.queue, operation, &grouping, &arrays, &bytes), VICINAL_OK);
    void* const memory = on.ints(static_cast<std::int64_t>(bytes)).data;
    const auto run = [&, number = operation](std::size_t given) {
      return vicinal_scatter_once(on.queue, plan, number, &grouping, &arrays, memory, given);
    };
    EXPECT_EQ(run(bytes - 1), VICINAL_INVALID_ARGUMENT);
    on.replay([&] { return run(bytes); });
    EXPECT_THAT(on.read(arrays.out), ::testing::ElementsAreArray(expected));
  }
}

TEST_P(Operations, HarmonicsTheirSumAndBothBackwards) {
  vicinal_plan* const plan = on.plan(VICINAL_HARMONICS_PLAN);
  auto arrays = VICINAL_NEW(vicinal_harmonics_arrays);
  arrays.l_max = arrays.solid = arrays.y_is_polar = 1;
  arrays.normalization = VICINAL_NORMALIZATION_NORM;
  arrays.vectors = on.array(Reals{2, 3, 6}, 3), arrays.offsets = on.array(Ints{0, 1});
  arrays.values = on.reals(4, 4), arrays.gradients = vicinal_array3(on.reals(12).data, VICINAL_FLOAT64, 1, 3, 4);
  arrays.weights = on.array(Reals{2}), arrays.sums = on.reals(4, 4);
  arrays.values_gradient = arrays.sums_gradient = on.array(Reals{1, 2, 3, 4}, 4);
  arrays.vectors_gradient = on.reals(3, 3), arrays.weights_gradient = on.reals(1);
  const auto expect = [&](auto* function, const vicinal_array& output, const Reals& expected) {
    on.replay([&] { return function(on.queue, plan, &arrays); });
    EXPECT_THAT(on.read<double>(output), Pointwise(DoubleNear(1e-13), expected));
  };
  expect(vicinal_harmonics_evaluate, arrays.values, {1, 2, 3, 6});
  expect(vicinal_harmonics_evaluate, arrays.gradients, {0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  expect(vicinal_harmonics_backward, arrays.vectors_gradient, {2, 3, 4});
  expect(vicinal_harmonics_sum, arrays.sums, {2, 4, 6, 12});
  expect(vicinal_harmonics_sum_backward, arrays.vectors_gradient, {4, 6, 8});
  expect(vicinal_harmonics_sum_backward, arrays.weights_gradient, {38});
  arrays.direction = on.array(Reals{7, 8, 9}, 3), arrays.directional = on.reals(4, 4);
  expect(vicinal_harmonics_second_backward, arrays.directional, {0, 7, 8, 9});
  expect(vicinal_harmonics_second_backward, arrays.vectors_gradient, {0, 0, 0});

  on.write(arrays.vectors, Reals{NAN, 0, 0});
  VICINAL_EXPECT_OK(vicinal_harmonics_evaluate(on.queue, plan, &arrays));
  EXPECT_EQ(vicinal_plan_check(on.queue, plan, nullptr), VICINAL_DEVICE_FAULT);
}

}  // namespace
}  // namespace vicinal::test
