#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <vicinal/clustering/edge_sampling.hpp>

#include "support/chi_square.hpp"
#include "support/contract.hpp"
#include "support/device_array.hpp"
#include "support/device_values.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(SamplingEdges);

using Positions = std::vector<std::int64_t>;

EdgeSamplingOptions by_count(std::int64_t count, const Count& seed = 0) { return {count, {}, seed}; }
EdgeSamplingOptions by_ratio(double ratio, const Count& seed = 0) { return {{}, ratio, seed}; }

/// Rows of 0 to 300 edges.
std::vector<int> varied_row_offsets(int rows, int step) {
  std::vector<int> offsets = {0};
  for (int row = 0; row < rows; ++row) offsets.push_back(offsets.back() + row * step % 301);
  return offsets;
}

/// Each subset of `size` of the first `degree` edges, as a mask, with its probability.
std::map<unsigned, double> equally_likely_subsets(int degree, int size) {
  std::set<unsigned> masks = {0};
  for (int round = 0; round < size; ++round) {
    std::set<unsigned> larger;
    for (const unsigned mask : masks) {
      for (int edge = 0; edge < degree; ++edge) {
        if ((mask >> edge & 1) == 0) larger.insert(mask | 1U << edge);
      }
    }
    masks = larger;
  }
  std::map<unsigned, double> subsets;
  for (const unsigned mask : masks) subsets[mask] = 1 / static_cast<double>(masks.size());
  return subsets;
}

TYPED_TEST(SamplingEdges, MakesAllSubsetsEquallyLikely) {
  const TypeParam exec;
  const int samples = 40000;
  const auto starts = device_values<TypeParam>(std::vector(samples, 1));
  int seed = 0;
  // The last three are sparse enough to be drawn by rejection.
  for (const auto& [degree, size] : {std::pair{2, 1}, {7, 3}, {9, 8}, {16, 2}, {9, 1}, {17, 2}, {26, 3}}) {
    const auto offsets = device_values<TypeParam>({0, 5, 5 + degree});
    const auto edges = values_of(sample_edges(exec, offsets, starts, by_count(size, ++seed)).edges);
    ASSERT_EQ(std::ssize(edges), samples * size);
    std::map<unsigned, int> counts;
    for (auto edge = edges.begin(); edge != edges.end();) {
      unsigned mask = 0;
      for (int k = 0; k < size; ++k) mask |= 1U << (*edge++ - 5);
      ++counts[mask];
    }
    EXPECT_TRUE(follows_distribution(counts, equally_likely_subsets(degree, size))) << size << " of " << degree;
  }
}

TYPED_TEST(SamplingEdges, DrawsAnewForEachSeed) {
  const TypeParam exec;
  const auto start = device_values<TypeParam>({0}), edges = device_values<TypeParam>({0, 0});
  const EdgeSampling plan(exec, {1});
  for (const int degree : {5, 17}) {
    const auto offsets = device_values<TypeParam>({0, degree});
    std::map<unsigned, int> counts;
    for (int seed = 0; seed < 1000; ++seed) {
      plan(exec, offsets, start, by_count(2, seed), {edges});
      const auto drawn = values_of(edges);
      ++counts[1U << drawn[0] | 1U << drawn[1]];
    }
    EXPECT_TRUE(follows_distribution(counts, equally_likely_subsets(degree, 2)));
  }
}

TYPED_TEST(SamplingEdges, IsTheSameEverywhere) {
  const int rows = 400, samples = 1500;
  const std::vector<int> row_offsets = varied_row_offsets(rows, 7);
  std::vector<int> starts(samples);
  for (int s = 0; s < samples; ++s) starts[s] = s * 13 % rows;
  const auto narrow = device_values<TypeParam>(row_offsets), from = device_values<TypeParam>(starts);
  const auto wide = device_values<TypeParam>(Positions(row_offsets.begin(), row_offsets.end()));
  std::uint64_t digest = 0;
  for (const EdgeSamplingOptions& options :
       {by_count(0, 5), by_count(12, 5), by_count(INT64_MAX, 5), by_ratio(0.07, 5), by_ratio(0.5, 5), by_ratio(1, 5)}) {
    const auto sampled = sample_edges(with_threads<TypeParam>(3), narrow, from, options);
    const Positions edges = values_of(sampled.edges), offsets = values_of(sampled.offsets);
    ASSERT_EQ(offsets.back(), std::ssize(edges));
    for (int s = 0; s < samples; ++s) {
      const std::int64_t first = row_offsets[starts[s]], degree = row_offsets[starts[s] + 1] - first;
      const std::int64_t wanted = std::min<std::int64_t>(
          options.count.value_or(degree), std::llround(std::ceil(options.ratio.value_or(1) * double(degree))));
      const std::set distinct(edges.begin() + offsets[s], edges.begin() + offsets[s + 1]);
      ASSERT_EQ(offsets[s + 1] - offsets[s], wanted);
      ASSERT_EQ(std::ssize(distinct), wanted);
      ASSERT_TRUE(wanted == 0 || (*distinct.begin() >= first && *distinct.rbegin() < first + degree));
    }
    for (const std::int64_t edge : edges) digest = digest * 1000003 + edge;

    // The same from other types, with padding.
    const TypeParam exec;
    const View<TypeParam, int*> padded("padded", edges.size() + 3), size("size", 1);
    const EdgeSampling plan(exec, {2 * samples});
    const auto seed = device_values<TypeParam>({5});
    plan(exec, wide, from, {options.count, options.ratio, seed}, {padded, {}, size});
    plan.status().check(exec);
    std::vector<int> expected(edges.begin(), edges.end());
    expected.resize(edges.size() + 3, -1);
    EXPECT_EQ(values_of(padded), expected);
    EXPECT_EQ(values_of(size)[0], offsets.back());
  }
  EXPECT_EQ(digest, 918220598612724506U) << "this backend draws other edges";
}

TYPED_TEST(SamplingEdges, TakesHugeRowsAndEmptyInputs) {
  const TypeParam exec;
  const std::int64_t first = std::int64_t{1} << 40;
  const auto offsets = device_values<TypeParam>(Positions{first, first + INT32_MAX});
  const auto start = device_values<TypeParam>({0}), none = device_values<TypeParam>({});
  const Positions edges = values_of(sample_edges(exec, offsets, start, by_count(3000)).edges);
  const std::set distinct(edges.begin(), edges.end());
  ASSERT_EQ(distinct.size(), 3000U);
  EXPECT_TRUE(*distinct.begin() >= first && *distinct.rbegin() < first + INT32_MAX);
  EXPECT_EQ(values_of(sample_edges(exec, offsets, none, by_count(3)).offsets), Positions{0});
  EXPECT_EQ(sample_edges(exec, start, none, by_ratio(1)).edges.size(), 0U);
}

TYPED_TEST(SamplingEdges, ReportsBadInputAndStaysInRange) {
  const TypeParam exec;
  const auto ints = [](const std::vector<int>& values) { return device_values<TypeParam>(values); };
  const auto rows = ints({0, 2, 5}), starts = ints({0, 1}), edges = ints({9, 9, 9, 9}), offsets = ints({9, 9, 9});
  const EdgeSampling plan(exec, {2});
  const auto run = [&](const IntegersIn& row_offsets, const IntegersIn& from, const EdgeSamplingOutput& output) {
    plan.status().clear(exec);
    plan(exec, row_offsets, from, by_ratio(1), output);
    return plan.status().read(exec);
  };
  EXPECT_EQ(run(rows, starts, {edges, offsets}).needed(Fault::list_overflow), 5);
  EXPECT_EQ(values_of(offsets), (std::vector{0, 2, 4}));
  EXPECT_EQ(run(rows, starts, {ints({})}).needed(Fault::list_overflow), 5);
  for (const int bad : {-1, 2}) {
    EXPECT_EQ(run(rows, ints({0, bad}), {edges, offsets}).offender(Fault::bad_start), 1);
    EXPECT_EQ(values_of(edges), (std::vector{0, 1, -1, -1}));
    EXPECT_EQ(values_of(offsets), (std::vector{0, 2, 2}));
  }
  EXPECT_EQ(run(ints({-1, 2, 5}), starts, {edges}).offender(Fault::bad_row_length), 0);
  EXPECT_EQ(run(ints({0, 2, 1}), starts, {edges}).offender(Fault::bad_row_length), 1);
  const std::int64_t most = INT32_MAX;
  const auto longs = [](const Positions& values) { return device_values<TypeParam>(values); };
  EXPECT_EQ(run(longs({0, 0, most + 1}), starts, {edges}).offender(Fault::bad_row_length), 1);
  EXPECT_EQ(run(longs({most, most + 1, most + 2}), starts, {edges}).needed(Fault::integer_overflow), most + 1);
  EXPECT_EQ(run(longs({0, most, 2 * most}), starts, {{}, offsets}).needed(Fault::integer_overflow), 2 * most);

  for (const EdgeSamplingOptions& bad :
       {EdgeSamplingOptions{}, EdgeSamplingOptions{1, 0.5}, by_count(-1), by_ratio(1.5), by_ratio(-1), by_ratio(NAN)}) {
    EXPECT_THROW(plan(exec, rows, starts, bad, {edges}), InvalidArgument);
  }
  EXPECT_THROW(run(rows, starts, {}), InvalidArgument);
  EXPECT_THROW(run(ints({}), starts, {edges}), InvalidArgument);
  EXPECT_THROW(run(rows, rows, {edges}), InvalidArgument);
  EXPECT_THROW(run(rows, starts, {starts}), InvalidArgument);
  EXPECT_THROW(run(rows, starts, {{}, edges}), InvalidArgument);
  EXPECT_THROW(sample_edges(exec, rows, ints({2}), by_count(1)), DeviceFault);
}

TYPED_TEST(SamplingEdges, KeepsTheContract) {
  const auto exec = new_instance<TypeParam>();
  const int n = 300;
  std::vector<int> all(n);
  std::iota(all.begin(), all.end(), 0);
  const auto rows = device_values<TypeParam>(varied_row_offsets(n, 7));
  const auto starts = device_values<TypeParam>(all), seed = device_values<TypeParam>({1});
  const View<TypeParam, int*> edges("edges", 10 * n), offsets("offsets", n + 1), size("size", 1);
  const auto run = [&](const EdgeSampling<TypeParam>& plan) {
    plan(exec, rows, starts, by_count(10, seed), {edges, offsets, size});
  };
  const auto change = [&] {
    std::ranges::reverse(all);
    assign(starts, all);
    assign(rows, varied_row_offsets(n, 11));
    assign(seed, {2});
  };
  const EdgeSampling plan(exec, {n});
  expect_contract(exec, {[&] { run(plan); }, change, [&] { run(EdgeSampling(exec, {100000})); }},
                  Outputs(edges, offsets, size));
  plan.status().check(exec);
}

}  // namespace
}  // namespace vicinal::test
