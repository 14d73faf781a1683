// What a SegmentReduction does besides giving the right values, which random_test.cpp checks.

#include <algorithm>
#include <numeric>
#include <random>

#include <vicinal/scatter.hpp>

#include "scatter/refusal.hpp"
#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Ungrouped);

std::vector<double> rising_values(int size) {
  std::vector<double> values(size);
  std::iota(values.begin(), values.end(), 0.0);
  return values;
}

TYPED_TEST(Ungrouped, KeepsTheContract) {
  using Exec = TypeParam;
  const Exec exec = new_instance<Exec>();
  const auto source = list_of<Exec>(rising_values(50000));
  const auto offsets = list_of<Exec, int>({0, 3, 40000, 40000, 50000});
  const View<Exec, double*> mean("mean", 4), max("max", 4);
  const View<Exec, int*> arg("arg", 4), gathered("gathered", 50000);
  const auto run_on = [&](const SegmentReduction<Exec>& plan) {
    plan.mean(exec, source, offsets, mean);
    plan.max(exec, source, offsets, max, arg);
    plan.gather(exec, arg, offsets, gathered);
  };
  const SegmentReduction plan(exec);
  const auto run_fresh = [&] {
    run_on(SegmentReduction(exec));
    exec.fence();
  };
  expect_contract(exec, {[&] { run_on(plan); }, [&] { assign(offsets, {5, 9000, 9001, 9001, 49000}); }, run_fresh},
                  Outputs(mean, max, arg, gathered));
  plan.status().check(exec);
  EXPECT_EQ(values_of(mean), (std::vector<double>{4502, 9000, 0, 29000}));
  EXPECT_EQ(values_of(arg), (std::vector{8999, 9000, 50000, 48999}));
}

TYPED_TEST(Ungrouped, ReportsBadOffsetsAndRecovers) {
  using Exec = TypeParam;
  constexpr int length = 60000, groups = 40;
  const Exec exec;
  const auto source = list_of<Exec>(rising_values(length));
  const View<Exec, std::int64_t*> offsets("offsets", groups + 1), arg("arg", groups);
  const View<Exec, double*> out("out", groups), gathered("gathered", length);
  const SegmentReduction plan(exec);
  std::mt19937 random(1);
  for (int turn = 0; turn < 20; ++turn) {
    std::vector<std::int64_t> given(groups + 1);
    for (std::int64_t& offset : given) offset = static_cast<std::int64_t>(random() % length);
    given[random() % given.size()] = std::array<std::int64_t, 4>{-1, length + 1, INT64_MIN, INT64_MAX}[turn % 4];
    int offender = 0;
    while (given[offender] >= 0 && given[offender] <= given[offender + 1] && given[offender + 1] <= length) ++offender;
    assign(offsets, given);
    plan.max(exec, source, offsets, out, arg);
    EXPECT_EQ(plan.status().read(exec).offender(Fault::bad_segment), offender);
    EXPECT_EQ(values_of(out), std::vector<double>(groups)) << "all groups are empty";
    EXPECT_EQ(values_of(arg), std::vector<std::int64_t>(groups, length));
    plan.status().clear(exec);
    plan.gather(exec, out, offsets, gathered);
    EXPECT_EQ(plan.status().read(exec).offender(Fault::bad_segment), offender);
    plan.status().clear(exec);

    for (std::int64_t& offset : given) offset = std::clamp<std::int64_t>(offset, 0, length);
    std::ranges::sort(given);
    std::vector<double> sums(groups);
    for (int g = 0; g < groups; ++g)
      sums[g] = static_cast<double>((given[g + 1] - given[g]) * (given[g + 1] + given[g] - 1)) / 2;
    assign(offsets, given);
    plan.sum(exec, source, offsets, out);
    plan.status().check(exec);
    EXPECT_EQ(values_of(out), sums);
  }
}

TYPED_TEST(Ungrouped, FillsOrKeepsTheEntriesOfNoGroup) {
  using Exec = TypeParam;
  const Exec exec;
  const auto source = list_of<Exec, int>({1, 2, 3}), offsets = list_of<Exec, int>({1, 3, 3, 4});
  const auto out = list_of<Exec, int>({9, 9, 9, 9, 9});
  const SegmentReduction plan(exec);
  plan.gather_covered(exec, source, offsets, out);
  EXPECT_EQ(values_of(out), (std::vector{9, 1, 1, 3, 9}));
  plan.gather(exec, source, offsets, out, {.fill = -1});
  EXPECT_EQ(values_of(out), (std::vector{-1, 1, 1, 3, -1}));
  plan.status().check(exec);
  EXPECT_TRUE(refuses("options.fill", [&] { plan.gather_covered(exec, source, offsets, out, {.fill = 0}); }));
  EXPECT_TRUE(refuses("options.mode", [&] { plan.gather(exec, source, offsets, out, {.mode = OutputMode::combine}); }));
  EXPECT_TRUE(refuses("source", [&] { plan.gather(exec, offsets, offsets, out); }));
}

TYPED_TEST(Ungrouped, RefusesWhatDoesNotFit) {
  using Exec = TypeParam;
  const Exec exec;
  const View<Exec, int*> source("source", 4), offsets("offsets", 3), out("out", 2), longer("longer", 3);
  const SegmentReduction plan(exec);
  EXPECT_TRUE(refuses("out", [&] { plan.sum(exec, source, offsets, longer); }));
  EXPECT_TRUE(refuses("out", [&] { plan.min(exec, source, offsets, View<Exec, int*>(offsets.data(), 2)); }));
  EXPECT_TRUE(refuses("offsets", [&] { plan.sum(exec, source, View<Exec, int**>("lines", 2, 3), out); }));
  EXPECT_TRUE(refuses("offsets", [&] { plan.sum(exec, source, {}, out); }));
  EXPECT_TRUE(refuses("options.axis", [&] { plan.sum(exec, source, offsets, out, {.axis = 1}); }));
}

}  // namespace
}  // namespace vicinal::test
