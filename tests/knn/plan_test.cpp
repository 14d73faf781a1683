#include "knn/support.hpp"
#include "support/contract.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(KnnPlan);

std::vector<float> normal_floats(int n, unsigned seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  std::vector<float> values(n);
  for (float& value : values) value = normal(random);
  return values;
}

TYPED_TEST(KnnPlan, KeepsTheContract) {
  using Exec = TypeParam;
  const Exec exec = new_instance<Exec>();
  for (const auto& shape : {std::pair{3, 5}, {3, 40}, {7, 5}, {7, 40}}) {
    const int n = 700, d = shape.first, k = shape.second;
    const auto x = table_of<Exec>(normal_floats(n * d, 1), d);
    const auto offsets = list_of<Exec, int>({0, 400, 650});
    const auto cells = list_of<Exec, Cell>({Cell::cubic(4), Cell{}});
    const View<Exec, int**> neighbors("neighbors", n, k);
    const View<Exec, float**> distances("distances", n, k);
    const auto run_on = [&](const KnnSearch<Exec>& search) {
      search(exec, Points{x, {}, {}, offsets}, d == 3 ? Cells(cells) : Cells(), KnnOptions{k},
             PaddedList{neighbors, {}, {}, {}, {}, distances});
    };
    const KnnCapacity capacity{n, 0, 2, d};
    const View<Exec, char*> memory("memory", KnnSearch<Exec>::bytes_needed(capacity));
    const KnnSearch<Exec> search(exec, capacity, memory);
    const auto change = [&] {
      assign(x, normal_floats(n * d, 2));
      assign(offsets, {0, 3, 700});
      assign(cells, {Cell{}, Cell::cubic(3)});
    };
    const auto run_fresh = [&] {
      run_on(KnnSearch<Exec>(exec, KnnCapacity{9 * n, n, 5, 8}));
      exec.fence();
    };
    expect_contract(exec, {[&] { run_on(search); }, change, run_fresh}, Outputs(neighbors, distances));
    search.status().check(exec);
  }
}

TYPED_TEST(KnnPlan, FindsTheSameNearestOnAnyStreamAndFromAGraph) {
  using Exec = TypeParam;
  const std::vector<float> from = normal_floats(300, 3), to = normal_floats(300, 4);
  const auto cloud = [](const auto& x) {
    return drawn_cloud(100, [&](std::size_t k) { return Position{x[3 * k], x[3 * k + 1], x[3 * k + 2]}; });
  };
  std::vector<int> expected;
  for (const Row& row : brute_force_knn({.points = cloud(to), .queries = cloud(from)}, 1)) {
    expected.push_back(static_cast<int>(row[0].j));
  }

  const auto queries = table_of<Exec>(from, 3), points = table_of<Exec>(to, 3);
  for (const Exec& exec : {Exec(), new_instance<Exec>(), with_threads<Exec>(3)}) {
    const auto found = nearest_neighbors(exec, queries, points, {}, {}, all_quantities);
    EXPECT_EQ(values_of(found.neighbors), expected);
    EXPECT_EQ(values_of(found.vectors)[4], to[3 * expected[1] + 1] - from[4]);

    const KnnSearch<Exec> search(exec, KnnCapacity{100, 100});
    const View<Exec, int*> nearest("nearest", 100);
    const auto step = capture(exec, [&] { search.nearest(exec, queries, points, {}, {}, NearestList{nearest}); });
    step.replay();
    EXPECT_EQ(values_of(nearest), expected);
  }
}

TYPED_TEST(KnnPlan, AllocatesItsResults) {
  const TypeParam exec;
  const auto x = list_of<TypeParam, double>({0.5, 9.5, 4});
  const auto found = knn_neighbors(exec, x, Cell::cubic(10), KnnOptions{2, SelfPair::exclude, 4}, all_quantities);
  EXPECT_EQ(values_of(found.neighbors), (std::vector{1, 2, 0, -1, 0, -1}));
  EXPECT_EQ(values_of(found.lengths), (std::vector{2, 1, 1}));
  EXPECT_EQ(values_of(found.shifts), (std::vector{-1, 0, 1, 0, 0, 0}));
  EXPECT_EQ(values_of(found.distances), (std::vector<double>{1, 3.5, 1, infinity, 3.5, infinity}));
  EXPECT_EQ(values_of(nearest_neighbors(exec, x).neighbors), (std::vector{2, 2, 0}));

  const View<TypeParam, double*> none("none", 0);
  EXPECT_EQ(values_of(nearest_neighbors(exec, x, none).neighbors), (std::vector{-1, -1, -1}));
  EXPECT_EQ(knn_neighbors(exec, none, x, {}, KnnOptions{3}).neighbors.extent(0), 0U);
}

TYPED_TEST(KnnPlan, ReportsFaultsAndLeavesRowsEmpty) {
  const auto expect_fault = [](const Problem& problem, Fault fault, std::int64_t offender, const Form& form = {}) {
    const KnnOutcome outcome = run_knn<TypeParam>(problem, 2, form);
    EXPECT_EQ(outcome.report.offender(fault), offender) << outcome.report.message();
    for (const Row& row : outcome.rows) EXPECT_TRUE(row.empty());
  };
  for (const double bad : {std::nan(""), infinity, 1e200}) {
    Cloud cloud = normal_cloud(5000, 6);
    cloud.positions[4321][1] = cloud.positions[4999][0] = bad;
    const Fault fault = std::isfinite(bad) ? Fault::coordinate_out_of_range : Fault::non_finite_coordinate;
    expect_fault({cloud}, fault, 4321);
    expect_fault({.points = on_a_line({0, 1}), .cells = {Cell::cubic(3)}, .queries = cloud}, fault, 4321);
  }
  expect_fault({on_a_line({0, 1e12}), {Cell::cubic(1)}}, Fault::coordinate_out_of_range, 1);

  expect_fault({on_a_line({1e-170, 2e-170, 4e-170})}, Fault::coordinate_out_of_range, 0);

  Problem batch{on_a_line({0, 1, 20, 21})};
  batch.points.offsets = {0, 3, 2};
  expect_fault(batch, Fault::bad_offsets, 1);
  batch.points.raw_batch = {0, 1, 0, 1};
  expect_fault(batch, Fault::unsorted_batch, 2);
  batch.points.raw_batch = {0, 0, 1, 2};
  expect_fault(batch, Fault::batch_out_of_range, 3);
  batch.points.raw_batch = {0, 0, 1, 1};
  batch.cells = {Cell{}, Cell::orthogonal(1, 0, 1)};
  expect_fault(batch, Fault::singular_cell, 1);

  Problem counted{on_a_line({0, 1, 2})};
  counted.points.count = 4;
  expect_fault(counted, Fault::bad_count, 0, {.counts_on_device = true});
  counted.points.count = 3;
  EXPECT_EQ(run_knn<TypeParam>(counted, 1, {.counts_on_device = true, .rows = 2}).report.needed(Fault::too_few_rows),
            3);
}

TYPED_TEST(KnnPlan, RefusesWhatTheHostCanSee) {
  using Exec = TypeParam;
  const Exec exec;
  const View<Exec, double**> x("x", 4, 3), flat("flat", 4, 2), wide("wide", 4, 5);
  const View<Exec, int**> neighbors("neighbors", 4, 3);
  const KnnSearch<Exec> search(exec, KnnCapacity{4, 4});
  const PaddedList list{neighbors};
  expect_refusal([&] { search(exec, x, {}, KnnOptions{0}, list); }, "k is 0");
  expect_refusal([&] { knn_neighbors(exec, x, {}, KnnOptions{-2}); }, "k is -2");
  expect_refusal([&] { search(exec, x, {}, KnnOptions{4}, list); }, "k is 4");
  expect_refusal([&] { search(exec, flat, x, {}, KnnOptions{1}, list); }, "same number of dimensions");
  expect_refusal([&] { nearest_neighbors(exec, wide, x); }, "same number of dimensions");
  expect_refusal([&] { search(exec, wide, {}, KnnOptions{1}, list); }, "capacity.dimensions");
  expect_refusal([&] { nearest_neighbors(exec, wide, Cell::cubic(1)); }, "5 dimensions");
  expect_refusal([&] { nearest_neighbors(exec, x, Cell::cubic(1), NearestOptions{1, Metric::cosine}); },
                 "not periodic");
  expect_refusal([&] { nearest_neighbors(exec, x, Cell::cubic(0)); }, "singular");
  expect_refusal([&] { nearest_neighbors(exec, x, Cell::orthogonal(4, 4, 1e20)); }, "make the long axis open");
  expect_refusal([&] { nearest_neighbors(exec, x, {}, NearestOptions{std::nan("")}); }, "max_distance");
  expect_refusal([&] { search(exec, x, {}, KnnOptions{1}, PaddedList{neighbors, {}, {}, {}, {}, x}); }, "overlaps");
}

}  // namespace
}  // namespace vicinal::test
