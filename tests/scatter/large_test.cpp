// Sources that are filled and checked by kernels. Those past 2^31 elements take up to 70 GB of the space's memory, and
// run only if VICINAL_TEST_HUGE is set. Each has a small twin that always runs.

#include <cmath>
#include <cstdlib>
#include <random>

#include <vicinal/scatter.hpp>

#include "scatter/refusal.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

/// Entries that are all 1 but the last but one, which is 9. They fall into groups by turns, or else in runs.
struct Pattern {
  std::int64_t length, run, groups;
  bool by_turns;

  KOKKOS_FUNCTION std::int64_t peak() const { return length - 2; }
  KOKKOS_FUNCTION std::int64_t group(std::int64_t e) const { return by_turns ? e % groups : e / run; }
  KOKKOS_FUNCTION std::int64_t first(std::int64_t g) const { return by_turns ? g : g * run; }
  KOKKOS_FUNCTION std::int64_t size(std::int64_t g) const {
    return by_turns ? (length - g + groups - 1) / groups : Kokkos::min(run, length - g * run);
  }
};

struct FillPattern {
  Pattern pattern;
  float* source;
  int* index;
  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    source[e] = e == pattern.peak() ? 9.0F : 1.0F;
    index[e] = static_cast<int>(pattern.group(e));
  }
};

/// Counts the entries that are not their softmax, or else the number of their group.
struct CountWrong {
  Pattern pattern;
  const float* out;
  bool softmax;
  KOKKOS_FUNCTION void operator()(std::int64_t e, std::int64_t& wrong) const {
    constexpr double exp_8 = 2980.9579870417283;
    const std::int64_t g = pattern.group(e);
    const double sum = static_cast<double>(pattern.size(g)) + (g == pattern.group(pattern.peak()) ? exp_8 - 1 : 0);
    const double expected = softmax ? (e == pattern.peak() ? exp_8 : 1) / sum : static_cast<double>(g);
    wrong += Kokkos::abs(out[e] - expected) <= 2e-5 * expected ? 0 : 1;
  }
};

namespace {

VICINAL_ON_EACH_SPACE(Large);
VICINAL_ON_EACH_SPACE(Huge);

template <class Exec>
using WideRange = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

/// 2^bits + 5 entries of one feature.
template <class Exec>
void expect_pattern(int bits, GroupedBy by, int run_bits) {
  const Exec exec;
  const std::int64_t length = (std::int64_t{1} << bits) + 5, run = std::int64_t{1} << run_bits, n = length / run + 1;
  const Pattern pattern{length, run, n, by == GroupedBy::index};
  const View<Exec, float*> source("source", length), spread("spread", length), sum("sum", n), max("max", n);
  const View<Exec, int*> index("index", length);
  const View<Exec, std::int64_t*> offsets("offsets", n + 1), arg("arg", n), counts("counts", n);
  Kokkos::parallel_for("test::fill", WideRange<Exec>(exec, 0, length),
                       FillPattern{pattern, source.data(), index.data()});

  std::vector<std::int64_t> starts(n + 1, length), sizes(n), args(n);
  std::vector<float> sums(n), maxima(n), numbers(n);
  for (std::int64_t g = 0; g < n; ++g) {
    const bool peak = g == pattern.group(pattern.peak());
    starts[g] = pattern.first(g);
    sizes[g] = pattern.size(g);
    args[g] = peak ? pattern.peak() : pattern.first(g);
    sums[g] = static_cast<float>(sizes[g] + (peak ? 8 : 0));
    maxima[g] = peak ? 9.0F : 1.0F;
    numbers[g] = static_cast<float>(g);
  }
  assign(offsets, starts);

  Scatter plan(exec, ScatterCapacity{length, n, by});
  if (by == GroupedBy::offsets) plan.group(exec, ByOffsets{offsets, length});
  if (by == GroupedBy::sorted_index) plan.group(exec, BySortedIndex{index, n});
  if (by == GroupedBy::index) plan.group(exec, ByIndex{index, n});
  plan.counts(exec, counts);
  plan.sum(exec, source, sum);
  plan.max(exec, source, max, arg);
  EXPECT_EQ(values_of(counts), sizes);
  EXPECT_EQ(values_of(sum), sums);
  EXPECT_EQ(values_of(max), maxima);
  EXPECT_EQ(values_of(arg), args);
  if (length > INT32_MAX) {
    EXPECT_TRUE(refuses("arg", [&] { plan.max(exec, source, max, View<Exec, int*>("narrow", n)); }));
  }

  assign(sum, numbers);
  for (const bool softmax : {false, true}) {
    softmax ? plan.softmax(exec, source, spread) : plan.gather(exec, sum, spread);
    std::int64_t wrong = 0;
    Kokkos::parallel_reduce("test::check", WideRange<Exec>(exec, 0, length),
                            CountWrong{pattern, spread.data(), softmax}, wrong);
    EXPECT_EQ(wrong, 0) << (softmax ? "softmax" : "gather");
  }
  EXPECT_TRUE(plan.status().read(exec).ok());

  if (by == GroupedBy::offsets) return;
  const AtomicScatter atomic(exec);
  atomic.sum(exec, source, index, sum);
  EXPECT_EQ(values_of(sum), sums);
  EXPECT_TRUE(atomic.status().read(exec).ok());
}

/// One group of rows of 1,024 zeros, with a last row of nines.
template <class Exec>
void expect_last_row_wins(std::int64_t rows) {
  constexpr int features = 1024;
  const Exec exec;
  const View<Exec, int**> source("source", rows, features), max("max", 1, features), arg("arg", 1, features);
  const View<Exec, int*> index("index", rows);
  assign(View<Exec, int*>(source.data() + (rows - 1) * features, features), std::vector(features, 9));
  const Scatter plan(exec, ByIndex{index, 1});
  plan.max(exec, source, max, arg);
  EXPECT_EQ(values_of(max), std::vector(features, 9));
  EXPECT_EQ(values_of(arg), std::vector(features, static_cast<int>(rows - 1)));
  EXPECT_TRUE(plan.status().read(exec).ok());
}

TYPED_TEST(Large, FloatSumsStayAccurate) {
  constexpr std::int64_t total = 1 << 22;
  const TypeParam exec;
  const View<TypeParam, float*> tenths("tenths", total);
  const View<TypeParam, std::int64_t*> offsets("offsets", 2);
  assign(tenths, std::vector(total, 0.1F));
  for (const std::int64_t features : {1, 4, 64}) {
    const std::int64_t length = total / features;
    const View<TypeParam, float**> source(tenths.data(), length, features), out("out", 1, features);
    assign(offsets, {0, length});
    const Scatter plan(exec, ByOffsets{offsets, length});
    // A plain float sum of all 2^22 is off by 4 parts in 100.
    plan.sum(exec, source, out);
    for (const float sum : values_of(out)) ASSERT_NEAR(sum / static_cast<double>(length), 0.1, 2e-7) << features;
    plan.mean(exec, source, out);
    for (const float mean : values_of(out)) ASSERT_NEAR(mean, 0.1, 2e-7) << features;
  }
}

// The scratch of a SegmentReduction has neither a directory element nor a partial state for each of the usual chunks.
TYPED_TEST(Large, SegmentSumsOutgrowTheirScratch) {
  constexpr int total = (1 << 24) + 4096;
  const TypeParam exec;
  const View<TypeParam, int*> ones("ones", total);
  Kokkos::deep_copy(ones, 1);
  const SegmentReduction segments(exec);
  for (const int features : {1, 4096}) {
    const int length = total / features;
    const View<TypeParam, int**> source(ones.data(), length, features), out("out", 4, features);
    const std::vector offsets = {1, 8, length / 3, length / 3, length};
    const auto given = list_of<TypeParam>(offsets);
    segments.sum(exec, source, given, out);
    std::vector<int> sizes;
    for (int g = 0; g < 4; ++g) sizes.insert(sizes.end(), features, offsets[g + 1] - offsets[g]);
    EXPECT_EQ(values_of(out), sizes) << features;
  }
  segments.status().check(exec);
}

TYPED_TEST(Large, ContendedSumsAreExact) {
  constexpr std::int64_t length = 1 << 22;
  const TypeParam exec;
  const View<TypeParam, float*> ones("ones", length), planned("planned", 4), unplanned("unplanned", 4);
  const View<TypeParam, int*> index("index", length);
  // With a longer pattern, the 9 lies past the end.
  Kokkos::parallel_for("test::fill", WideRange<TypeParam>(exec, 0, length),
                       FillPattern{{length + 2, 1, 4, true}, ones.data(), index.data()});
  const Scatter plan(exec, ByIndex{index, 4});
  const AtomicScatter atomic(exec);
  plan.sum(exec, ones, planned);
  atomic.sum(exec, ones, index, unplanned);
  EXPECT_EQ(values_of(planned), std::vector(4, 1048576.0F));
  EXPECT_EQ(values_of(unplanned), std::vector(4, 1048576.0F));
}

TYPED_TEST(Large, AnAtomicFloatSumTakesInSmallTerms) {
  constexpr std::int64_t length = (1 << 20) + 1;
  const TypeParam exec;
  std::vector<float> values(length, 0x1p-40F);
  values[0] = 1;
  const View<TypeParam, float*> out("out", 1);
  const AtomicScatter atomic(exec);
  atomic.sum(exec, list_of<TypeParam>(values), list_of<TypeParam>(std::vector<int>(length)), out);
  atomic.status().check(exec);
  EXPECT_EQ(values_of(out), std::vector{1 + 0x1p-20F});
}

TYPED_TEST(Large, AtomicSumsRepeatBitForBit) {
  constexpr int length = 1 << 20, groups = 1000;
  std::vector<int> index(length);
  std::vector<double> values(length);
  std::minstd_rand random(1);
  for (int k = 0; k < length; ++k) {
    index[k] = static_cast<int>(random() % groups);
    values[k] = std::ldexp(std::normal_distribution()(random), static_cast<int>(random() % 40));
  }
  const TypeParam exec;
  const auto source = list_of<TypeParam>(values);
  const auto targets = list_of<TypeParam>(index);
  const auto sums = [&](std::int64_t bytes) {
    const View<TypeParam, double*> out("out", groups);
    const AtomicScatter atomic(exec, {.bytes = bytes});
    atomic.sum(exec, source, targets, out);
    atomic.status().check(exec);
    return values_of(out);
  };
  const std::vector<double> first = sums(1 << 20);
  EXPECT_EQ(sums(1 << 20), first);
  EXPECT_EQ(sums(6000), first) << "a few groups at a time";
}

/// Millions of entries, some of them skipped, into every second element.
template <class Exec, class T>
void expect_scattered_sums(int groups) {
  constexpr int length = (1 << 22) + 77;
  std::vector<int> index(length);
  std::vector<T> values(length), expected(2 * static_cast<std::size_t>(groups), 7);
  std::minstd_rand random(groups);
  for (int k = 0; k < length; ++k) {
    index[k] = static_cast<int>(random() % (groups + 1)) - 1;
    values[k] = static_cast<T>(k % 5 - 2);
    if (index[k] >= 0) expected[2 * static_cast<std::size_t>(index[k])] += values[k];
  }
  const Exec exec;
  const auto both = list_of<Exec>(std::vector<T>(expected.size(), 7));
  const Kokkos::View<T*, Kokkos::LayoutStride, typename Exec::memory_space> out(both.data(),
                                                                                Kokkos::LayoutStride(groups, 2));
  const auto source = list_of<Exec>(values);
  const auto targets = list_of<Exec>(index);
  const AtomicScatter atomic(exec);
  atomic.sum(exec, source, targets, out, {.mode = OutputMode::combine});
  atomic.status().check(exec);
  EXPECT_TRUE(values_of(both) == expected) << groups << " groups";
}

TYPED_TEST(Large, ScatteredAtomicSumsAreExact) {
  expect_scattered_sums<TypeParam, float>(100001);
  expect_scattered_sums<TypeParam, double>(3);
  expect_scattered_sums<TypeParam, double>(130001);
  expect_scattered_sums<TypeParam, std::int32_t>(5000);
  expect_scattered_sums<TypeParam, std::int64_t>(30000);
}

TYPED_TEST(Large, SmallTwinsOfTheHugeTests) {
  for (const GroupedBy by : {GroupedBy::offsets, GroupedBy::sorted_index, GroupedBy::index}) {
    expect_pattern<TypeParam>(16, by, 10);
  }
  expect_pattern<TypeParam>(16, GroupedBy::offsets, 17);
  expect_last_row_wins<TypeParam>(513);
}

#define VICINAL_SKIP_UNLESS_HUGE() \
  if (std::getenv("VICINAL_TEST_HUGE") == nullptr) GTEST_SKIP() << "set VICINAL_TEST_HUGE to run this"

TYPED_TEST(Huge, WideRows) {
  VICINAL_SKIP_UNLESS_HUGE();
  expect_last_row_wins<TypeParam>((1 << 21) + 1);
}

TYPED_TEST(Huge, ByOffsets) {
  VICINAL_SKIP_UNLESS_HUGE();
  expect_pattern<TypeParam>(31, GroupedBy::offsets, 21);
}

TYPED_TEST(Huge, InOneGroup) {
  VICINAL_SKIP_UNLESS_HUGE();
  expect_pattern<TypeParam>(31, GroupedBy::offsets, 32);
}

TYPED_TEST(Huge, BySortedIndex) {
  VICINAL_SKIP_UNLESS_HUGE();
  expect_pattern<TypeParam>(31, GroupedBy::sorted_index, 21);
}

TYPED_TEST(Huge, ByUnsortedIndex) {
  VICINAL_SKIP_UNLESS_HUGE();
  expect_pattern<TypeParam>(31, GroupedBy::index, 21);
}

}  // namespace
}  // namespace vicinal::test
