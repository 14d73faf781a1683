#include <vicinal/sampling/farthest_points.hpp>

#include "knn/support.hpp"
#include "support/contract.hpp"
#include "support/generator.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Sampling);

template <class Exec>
void check_samples(const Problem& problem, const std::vector<std::int64_t>& counts,
                   const std::vector<std::int64_t>& starts, const Form& form = {}) {
  const Exec exec;
  const Row expected = brute_force_samples(problem, counts, starts);
  const DeviceProblem<Exec> device(problem, form);
  const auto device_counts = list_of<Exec>(counts), device_starts = list_of<Exec>(starts);
  const std::int64_t size = std::ssize(expected), systems = std::ssize(counts);
  IntegerBuffer<Exec> indices(form.wide_integers, false, {size + 2}), offsets(form.wide_integers, false, {systems + 1});
  RealBuffer<Exec> distances(true, false, {size + 2});

  const FarthestPointSampling<Exec> sample(exec, SamplingCapacity{problem.points.positions.size(), systems});
  sample(exec, device.points(), device.cells(), SamplingOptions{device_counts, {}, device_starts},
         SampleList{indices.template upload<IntegersOut>(), distances.template upload<RealsOut>(),
                    offsets.template upload<IntegersOut>()});
  sample.status().check(exec);
  indices.download();
  offsets.download();
  distances.download();
  for (std::int64_t k = 0; k < size + 2; ++k) {
    ASSERT_EQ(indices(k), k < size ? expected[k].j : -1) << "sample " << k;
    ASSERT_EQ(distances(k), k < size ? expected[k].distance : 0) << "sample " << k;
  }
  for (std::int64_t s = 0; s < systems; ++s) ASSERT_EQ(offsets(s + 1) - offsets(s), counts[s]);
}

TYPED_TEST(Sampling, MatchesBruteForceOnRandomProblems) {
  for_seeds<Generator>(0, 60, [](int seed, Generator& random) {
    const Form form = random.form();
    Problem problem = seed % 6 == 0 ? random.problem(form, 2, 700, 1, 3) : random.problem(form, 4, 50, 0.5, 4);
    problem.queries.reset();
    Cloud& cloud = problem.points;
    cloud.owned.reset();
    const std::int64_t live = cloud.count.value_or(std::ssize(cloud.positions));
    std::vector<std::int64_t> counts, starts;
    for (std::size_t s = 1; s < cloud.offsets.size(); ++s) {
      const auto n = static_cast<int>(std::min(cloud.offsets[s], live) - std::min(cloud.offsets[s - 1], live));
      counts.push_back(random.integer(0, std::min(n, 50)));
      starts.push_back(random.integer(0, std::max(n - 1, 0)));
    }
    check_samples<TypeParam>(problem, counts, starts, form);
  });
}

TYPED_TEST(Sampling, BreaksTiesByIndexAndRepeatsNone) {
  check_samples<TypeParam>({cubic_lattice(7, 1)}, {343}, {5});
  check_samples<TypeParam>({cubic_lattice(6, 1), {Cell::cubic(6)}, 4}, {216}, {0});
  const Cloud copies = drawn_cloud(400, [](int k) { return Position{k * 7 % 3 * 1e6}; });
  check_samples<TypeParam>({copies}, {400}, {399});
  check_samples<TypeParam>({copies, {Cell::cubic(5e6)}, 3e6}, {60}, {1});
}

TYPED_TEST(Sampling, SkipsNothingThatMattersInALargeCloud) {
  const Cloud cloud = normal_cloud(20000, 1);
  std::vector<double> x, squares(20000, infinity);
  for (const Position& position : cloud.positions) x.insert(x.end(), position.begin(), position.end());
  std::vector<int> expected = {0};
  while (expected.size() < 400) {
    const Position& last = cloud.positions[expected.back()];
    for (std::size_t i = 0; i < squares.size(); ++i) {
      const double a = x[3 * i] - last[0], b = x[3 * i + 1] - last[1], c = x[3 * i + 2] - last[2];
      squares[i] = std::min(squares[i], a * a + b * b + c * c);
    }
    expected.push_back(static_cast<int>(std::ranges::max_element(squares) - squares.begin()));
  }
  EXPECT_EQ(values_of(farthest_points(TypeParam(), table_of<TypeParam>(x, 3), {}, SamplingOptions{400}).indices),
            expected);
}

TYPED_TEST(Sampling, TakesExactCountsAndRatios) {
  const TypeParam exec;
  const auto size_of = [&](int n, const SamplingOptions& options) {
    return farthest_points(exec, View<TypeParam, float*>("x", n), {}, options).indices.size();
  };
  EXPECT_EQ(size_of(149, {100}), 100U);
  EXPECT_EQ(size_of(149, {{}, 100.0 / 149}), 100U);
  EXPECT_EQ(size_of(100, {{}, 0.07}), 7U);
  EXPECT_EQ(size_of(5, {{}, 0.5}), 3U);
  EXPECT_EQ(size_of(5, {0}), 0U);
  EXPECT_EQ(size_of(0, {{}, 0.5}), 0U);

  const auto x = list_of<TypeParam, float>({0, 300, 1000, 5, 6});
  const auto batch = list_of<TypeParam, int>({0, 0, 0, 2, 2});
  const auto samples = farthest_points(exec, Points{x, {}, {}, {}, batch}, {}, SamplingOptions{2});
  EXPECT_EQ(values_of(samples.indices), (std::vector{0, 2, 3, 4}));
  EXPECT_EQ(values_of(samples.distances), (std::vector{infinity, 1000.0, infinity, 1.0}));
  EXPECT_EQ(values_of(samples.offsets), (std::vector<std::int64_t>{0, 2, 2, 4}));
}

TYPED_TEST(Sampling, DrawsEvenStartsFromASeed) {
  const TypeParam exec;
  std::vector<int> bounds(1001);
  for (int s = 0; s <= 1000; ++s) bounds[s] = 5 * s;
  const View<TypeParam, float*> x("x", 5000);
  const auto offsets = list_of<TypeParam>(bounds);
  const auto starts = [&](int seed) {
    return values_of(farthest_points(exec, Points{x, {}, {}, offsets}, {}, SamplingOptions{1, {}, {}, seed}).indices);
  };
  EXPECT_EQ(starts(1), starts(1));
  EXPECT_NE(starts(1), starts(2));
  int tally[5] = {};
  for (const int start : starts(1)) ++tally[start % 5];
  for (const int count : tally) EXPECT_NEAR(count, 200, 50);
}

TYPED_TEST(Sampling, KeepsTheContract) {
  using Exec = TypeParam;
  const Exec exec = new_instance<Exec>();
  const auto coordinates = [](unsigned seed) {
    std::vector<double> x;
    for (const Position& position : normal_cloud(900, seed).positions)
      x.insert(x.end(), position.begin(), position.end());
    return x;
  };
  const auto x = table_of<Exec>(coordinates(1), 3);
  const auto offsets = list_of<Exec, int>({0, 500, 900}), seed = list_of<Exec, int>({1});
  const auto cells = list_of<Exec, Cell>({Cell{}, Cell::cubic(3)});
  const View<Exec, int*> indices("indices", 100);
  const View<Exec, float*> distances("distances", 100);
  const auto run_on = [&](const FarthestPointSampling<Exec>& sample) {
    sample(exec, Points{x, {}, {}, offsets}, cells, SamplingOptions{{}, 0.1, {}, seed}, SampleList{indices, distances});
  };
  const FarthestPointSampling<Exec> sample(exec, SamplingCapacity{900, 2});
  const auto change = [&] {
    assign(x, coordinates(2));
    assign(offsets, {0, 20, 800});
    assign(seed, {2});
    assign(cells, {Cell::cubic(1), Cell::cubic(4)});
  };
  const auto run_fresh = [&] {
    run_on(FarthestPointSampling<Exec>(exec, SamplingCapacity{5000, 3}));
    exec.fence();
  };
  expect_contract(exec, {[&] { run_on(sample); }, change, run_fresh}, Outputs(indices, distances));
  sample.status().check(exec);
}

/// From the first row on, for whole numbers, whose squares are exact in any order.
std::vector<int> plain_samples(const std::vector<double>& x, int dimensions, int first, int end, int count) {
  std::vector<int> samples;
  std::vector<double> gaps(end - first, HUGE_VAL);
  while (std::ssize(samples) < count) {
    const int next = first + static_cast<int>(std::ranges::max_element(gaps) - gaps.begin());
    samples.push_back(next);
    for (int point = first; point < end; ++point) {
      double square = 0;
      for (int k = 0; k < dimensions; ++k) square += std::pow(x[point * dimensions + k] - x[next * dimensions + k], 2);
      gaps[point - first] = point == next ? -1 : std::min(gaps[point - first], square);
    }
  }
  return samples;
}

TYPED_TEST(Sampling, TakesFeatureVectors) {
  using Exec = TypeParam;
  const Exec exec = new_instance<Exec>();
  const std::vector<int> ends = {0, 1, 1, 40, 2500}, counts = {1, 0, 39, 60};
  const auto offsets = list_of<Exec, int>(ends), device_counts = list_of<Exec, int>(counts);
  const View<Exec, int*> indices("indices", 100);
  const FarthestPointSampling<Exec> sample(exec, SamplingCapacity{2500, 4});
  for (const int dimensions : {4, 5, 33}) {
    Generator random(dimensions);
    const auto draw = [&] {
      std::vector<double> values(std::size_t{2500} * dimensions);
      for (double& value : values) value = random.integer(0, dimensions == 4 ? 1 : 9);  // Ties, and equal points.
      return values;
    };
    std::vector<double> values = draw();
    std::vector<int> expected;
    for (int s = 0; s < 4; ++s)
      std::ranges::copy(plain_samples(values, dimensions, ends[s], ends[s + 1], counts[s]),
                        std::back_inserter(expected));
    const auto x = table_of<Exec>(values, dimensions);
    const auto narrow = table_of<Exec>(std::vector<float>(values.begin(), values.end()), dimensions);
    const auto run_on = [&](const auto& plan, const auto& positions) {
      plan(exec, Points{positions, {}, {}, offsets}, {}, SamplingOptions{device_counts}, SampleList{indices});
    };
    run_on(sample, narrow);
    sample.status().check(exec);
    EXPECT_EQ(values_of(indices), expected);
    run_on(sample, x);
    sample.status().check(exec);
    EXPECT_EQ(values_of(indices), expected);

    const auto run_fresh = [&] {
      run_on(FarthestPointSampling<Exec>(exec, SamplingCapacity{5000, 4}), x);
      exec.fence();
    };
    expect_contract(exec, {[&] { run_on(sample, x); }, [&] { assign(x, draw()); }, run_fresh}, Outputs(indices));

    for (const auto& [bad, fault] :
         {std::pair(1e200, Fault::coordinate_out_of_range), std::pair(std::nan(""), Fault::non_finite_coordinate)}) {
      values[8 * dimensions - 1] = bad;
      assign(x, values);
      run_on(sample, x);
      EXPECT_EQ(sample.status().read(exec).offender(fault), 7);
      EXPECT_EQ(values_of(indices), std::vector(100, -1));
      sample.status().clear(exec);
    }
    expect_refusal([&] { farthest_points(exec, x, Cell::cubic(3), {1}); }, "dimensions, but cells");
  }
}

TYPED_TEST(Sampling, ReportsFaults) {
  using Exec = TypeParam;
  const Exec exec;
  const auto x = list_of<Exec, double>({0, 1, 2, 3, 4});
  const auto batch = list_of<Exec, int>({0, 0, 0, 1, 1});
  const View<Exec, int*> indices("indices", 3);
  const FarthestPointSampling<Exec> sample(exec, SamplingCapacity{5, 2});
  const auto report_of = [&](const SamplingOptions& options, const std::vector<int>& expected = {-1, -1, -1}) {
    sample.status().clear(exec);
    sample(exec, Points{x, {}, {}, {}, batch}, {}, options, SampleList{indices});
    EXPECT_EQ(values_of(indices), expected);
    return sample.status().read(exec);
  };
  EXPECT_EQ(report_of({3}).offender(Fault::bad_sample_count), 1);
  EXPECT_EQ(report_of({1, {}, 2}).offender(Fault::bad_start), 1);
  EXPECT_EQ(report_of({2}, {0, 2, 3}).needed(Fault::list_overflow), 4);
  assign(batch, {0, 1, 0, 1, 1});
  EXPECT_EQ(report_of({1}).offender(Fault::unsorted_batch), 2);
  assign(x, {0, 1, 2, std::nan(""), 4});
  EXPECT_EQ(report_of({1}).offender(Fault::non_finite_coordinate), 3);

  // The squared distances of these would all be 0.
  const View<Exec, double**> tiny("tiny", 2, 4);
  assign(tiny, {0, 0, 0, 1e-170, 0, 0, 0, 3e-170});
  EXPECT_THROW(farthest_points(exec, tiny, {}, {2}), DeviceFault);

  expect_refusal([&] { farthest_points(exec, x, {}, {6}); }, "count is 6");
  expect_refusal([&] { farthest_points(exec, x, {}, {}); }, "count or options.ratio");
  expect_refusal([&] { farthest_points(exec, x, {}, {{}, 1.5}); }, "ratio is 1.5");
  expect_refusal([&] { farthest_points(exec, x, {}, {1, {}, 5}); }, "start is 5");
  expect_refusal([&] { farthest_points(exec, x, {}, {1, {}, 1, 1}); }, "both");
}

}  // namespace
}  // namespace vicinal::test
