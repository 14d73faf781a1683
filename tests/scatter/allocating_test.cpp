// The one-line forms, and the rows of real neighbour lists as groups.

#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>

#include <vicinal/neighbors.hpp>
#include <vicinal/scatter.hpp>

#include "scatter/refusal.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Allocating);

using Doubles = std::vector<double>;

template <class Exec, class T>
View<Exec, T*> view_of(const std::vector<T>& values) {
  View<Exec, T*> view("values", values.size());
  assign(view, values);
  return view;
}

void expect_doubles(const Doubles& actual, const Doubles& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t k = 0; k < actual.size(); ++k) EXPECT_NEAR(actual[k], expected[k], 1e-12) << "element " << k;
}

TYPED_TEST(Allocating, EveryOperation) {
  const auto exec = new_instance<TypeParam>();
  const auto x = view_of<TypeParam, double>({1, 5, 3, 7});
  const auto index = view_of<TypeParam, int>({2, 0, 2, -1});
  const ByIndex by{index};
  const double log = std::log(std::exp(1) + std::exp(3));
  expect_doubles(values_of(scatter_sum(exec, x, by)), {5, 0, 4});
  expect_doubles(values_of(scatter_sum(exec, x, ByIndex{index, 4}, {.fill = 9})), {5, 9, 4, 9});
  expect_doubles(values_of(scatter_product(exec, x, by)), {5, 1, 3});
  expect_doubles(values_of(scatter_mean(exec, x, by)), {5, 0, 2});
  expect_doubles(values_of(scatter_variance(exec, x, by)), {0, 0, 2});
  expect_doubles(values_of(scatter_stddev(exec, x, by, {.correction = 0})), {0, 0, 1});
  expect_doubles(values_of(scatter_logsumexp(exec, x, by, {.fill = -1.5})), {5, -1.5, log});
  expect_doubles(values_of(scatter_softmax(exec, x, by)), {std::exp(1 - log), 1, std::exp(3 - log), 0});
  expect_doubles(values_of(scatter_log_softmax(exec, x, by, {.fill = 0})), {1 - log, 0, 3 - log, 0});
  expect_doubles(values_of(gather(exec, x, by)), {3, 1, 3, 0});
  const auto min = scatter_min(exec, x, by), max = scatter_max(exec, x, by);
  expect_doubles(values_of(min.values), {5, 0, 1});
  expect_doubles(values_of(max.values), {5, 0, 3});
  EXPECT_EQ(values_of(min.arg), (std::vector<std::int64_t>{1, 4, 0}));
  EXPECT_EQ(values_of(max.arg), (std::vector<std::int64_t>{1, 4, 2}));
}

TYPED_TEST(Allocating, SizesAndLaysOutItsResult) {
  const TypeParam exec;
  const auto x = view_of<TypeParam, double>({1, 2, 4, 8}), none = view_of<TypeParam, double>({});
  const auto offsets = view_of<TypeParam, int>({1, 1, 3}), no_index = view_of<TypeParam, int>({});
  expect_doubles(values_of(scatter_sum(exec, x, ByOffsets{offsets})), {0, 6});
  expect_doubles(values_of(gather(exec, view_of<TypeParam, double>({5, 6}), ByOffsets{offsets})), {0, 6, 6});
  expect_doubles(values_of(scatter_sum(exec, none, ByIndex{no_index})), {});
  expect_doubles(values_of(scatter_product(exec, none, ByIndex{no_index, 2})), {1, 1});

  const Kokkos::View<double**, Kokkos::LayoutLeft, typename TypeParam::memory_space> left("left", 2, 3);
  assign(left, {1, 10, 2, 20, 4, 40});
  const auto sums = scatter_sum(exec, left, BySortedIndex{.index = offsets, .axis = -1});
  static_assert(std::same_as<typename decltype(sums)::array_layout, Kokkos::LayoutLeft>);
  EXPECT_EQ(sums.extent(0), 2U);
  expect_doubles(values_of(sums), {0, 0, 3, 30, 0, 0, 4, 40});
  expect_doubles(values_of(scatter_sum(exec, left, BySortedIndex{offsets}, {.axis = 1})), values_of(sums));
}

TYPED_TEST(Allocating, TakesKokkosHalves) {
  using Half = Kokkos::Experimental::half_t;
  const auto x = view_of<TypeParam>(std::vector<Half>(3, Half(1.5F)));
  const auto offsets = view_of<TypeParam, int>({0, 3});
  EXPECT_EQ(static_cast<float>(values_of(scatter_sum(TypeParam(), x, ByOffsets{offsets}))[0]), 4.5F);
}

TYPED_TEST(Allocating, ThrowsOnAnyFault) {
  const TypeParam exec;
  const auto x = view_of<TypeParam, double>({1, 2, 4});
  const auto index = view_of<TypeParam, int>({1, 0, 2}), negative = view_of<TypeParam, int>({0, -2, 0});
  const auto large = view_of<TypeParam, int>({INT32_MAX, 1, 1}), zeros = view_of<TypeParam, int>({0, 0, 0});
  EXPECT_THROW(scatter_sum(exec, x, ByIndex{index, 2}), DeviceFault);
  EXPECT_THROW(scatter_sum(exec, x, ByIndex{negative}), DeviceFault);
  EXPECT_THROW(scatter_sum(exec, x, BySortedIndex{index}), DeviceFault);
  EXPECT_THROW(scatter_sum(exec, x, ByOffsets{index}), DeviceFault);
  EXPECT_THROW(scatter_sum(exec, large, ByIndex{zeros}), DeviceFault);
  EXPECT_TRUE(refuses("mode", [&] { scatter_sum(exec, x, ByIndex{index}, {.mode = OutputMode::combine}); }));
  EXPECT_TRUE(refuses("axis", [&] { scatter_sum(exec, x, ByIndex{.index = index, .axis = 7}); }));
  EXPECT_TRUE(refuses("index", [&] { scatter_sum(exec, x, ByIndex{}); }));
}

TYPED_TEST(Allocating, RefusesWhatCouldBeMisread) {
  const TypeParam exec;
  const View<TypeParam, float***> source("source", 2, 5, 3);
  const View<TypeParam, std::int64_t**> index("index", 2, 5);
  EXPECT_TRUE(refuses("ambiguous", [&] { scatter_sum(exec, source, ByIndex{index, 4, -2}); }));

  const Scatter scatter(exec, ByIndex{index, 2, 1});
  using Strided = Kokkos::View<std::int64_t**, Kokkos::LayoutStride, typename TypeParam::memory_space>;
  for (const int stride : {0, 1}) {
    const Strided counts(index.data(), Kokkos::LayoutStride(2, stride, 2, 1));
    EXPECT_TRUE(refuses("overlap", [&] { scatter.counts(exec, counts); }));
  }

  Kokkos::deep_copy(index, std::int64_t{1} << 40);
  EXPECT_TRUE(refuses("index holds", [&] { scatter_sum(exec, source, ByIndex{.index = index, .axis = 1}); }));
}

TYPED_TEST(Allocating, GroupsByTheRowsOfEveryKindOfList) {
  using Exec = TypeParam;
  constexpr int n = 5, width = 4, capacity = 13;
  const Exec exec;
  const View<Exec, double**> x("x", n, 1);
  assign(x, {0, 1, 3, 10, 3.5});
  const RadiusOptions options{.cutoff = 2.75, .order = RowOrder::sorted};
  const RadiusSearch search(exec, SearchCapacity{n, n});
  const Doubles distance_sums = {1, 5.5, 2.5, 0, 3}, vector_sums = {1, 3.5, -1.5, 0, -3};

  const auto pairs = radius_neighbors(exec, x, Cell{}, options);
  expect_doubles(values_of(scatter_sum(exec, pairs.distances, by_rows(pairs))), distance_sums);
  expect_doubles(values_of(scatter_sum(exec, pairs.vectors, by_rows(pairs))), vector_sums);

  const View<Exec, int*> offsets("offsets", n + 1), i("i", capacity), j("j", capacity), lengths("lengths", n);
  const View<Exec, double*> distances("distances", capacity), out("out", n);
  const CsrList csr{.offsets = offsets, .neighbors = j, .distances = distances};
  search(exec, x, Cell{}, options, csr);
  Scatter(exec, by_rows(csr)).sum(exec, csr.distances, out);
  expect_doubles(values_of(out), distance_sums);

  const EdgeList edges{.i = i, .j = j, .offsets = offsets, .distances = distances};
  search(exec, x, Cell{}, options, edges);
  expect_doubles(values_of(scatter_sum(exec, distances, by_rows(edges))), distance_sums);
  expect_doubles(values_of(scatter_sum(exec, distances, BySortedIndex{edges.i, n})), distance_sums);
  expect_doubles(values_of(scatter_sum(exec, distances, ByIndex{edges.j, n})), distance_sums);
  EXPECT_TRUE(refuses("offsets", [&] { by_rows(EdgeList{i, j}); }));

  const View<Exec, int**> neighbors("neighbors", n, width);
  const View<Exec, double**> padded("distances", n, width);
  for (const IntegersOut& given : {IntegersOut(lengths), IntegersOut()}) {
    const PaddedList list{.neighbors = neighbors, .lengths = given, .distances = padded};
    search(exec, x, Cell{}, options, list);
    expect_doubles(values_of(scatter_sum(exec, padded, by_rows(list))), distance_sums);
    const auto nearest = scatter_min(exec, padded, by_rows(list));
    expect_doubles(values_of(nearest.values), {1, 1, 0.5, 0, 0.5});
    EXPECT_EQ(values_of(nearest.arg), (std::vector<std::int64_t>{0, 0, 1, width, 1}));
    expect_doubles(values_of(gather(exec, nearest.values, by_rows(list))),
                   {1, 0, 0, 0, 1, 1, 1, 0, 0.5, 0.5, 0, 0, 0, 0, 0, 0, 0.5, 0.5, 0, 0});
  }
  EXPECT_TRUE(search.status().read(exec).ok());
}

TYPED_TEST(Allocating, AtomicSumsOfTermsAreKeptInDoubles) {
  const TypeParam exec;
  const AtomicScatter atomic(exec);
  const auto index = view_of<TypeParam>(std::vector{0, 0, 2, -1, 2});
  const auto floats = view_of<TypeParam>(std::vector{0x1p100F, -0x1p60F, 3.0F, 5.0F, 0.0F});
  const auto out = view_of<TypeParam>(Doubles(3));
  atomic.sum(exec, floats, index, out, {.fill = 7});
  EXPECT_EQ(values_of(out), (Doubles{0x1p100 - 0x1p60, 7, 3}));
  atomic.sum_of_squares(exec, floats, index, out, {.mode = OutputMode::combine});
  EXPECT_EQ(values_of(out), (Doubles{0x1p200, 7, 12}));
  atomic.sum_of_logs(exec, view_of<TypeParam>(Doubles{0x1p1000, -0x1p600, 3, 5, 0}), index, out);
  EXPECT_NEAR(values_of(out)[0], 1600 * std::numbers::ln2, 1e-12);
  EXPECT_EQ(values_of(out)[2], -std::numeric_limits<double>::infinity());
  atomic.status().check(exec);

  const auto narrow = view_of<TypeParam>(std::vector<float>(3));
  EXPECT_TRUE(refuses("out", [&] { atomic.sum_of_squares(exec, floats, index, narrow); }));
  EXPECT_TRUE(refuses("out", [&] { atomic.max(exec, floats, index, out); }));
  EXPECT_TRUE(refuses("out", [&] { atomic.sum(exec, index, index, out); }));
  EXPECT_TRUE(refuses("source", [&] { atomic.sum_of_logs(exec, index, index, out); }));
}

TYPED_TEST(Allocating, AtomicGatherAndArgsEqualThoseOfAPlan) {
  const TypeParam exec;
  const AtomicScatter atomic(exec);
  for (const int width : {1, 3, 8}) {
    constexpr int entries = 700, groups = 40;
    std::vector<int> places(entries);
    std::vector<float> values(std::size_t{entries} * width);
    for (int k = 0; k < entries; ++k) places[k] = k * k % 37 - 1;
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = static_cast<float>(k * 7919 % 11);
    const auto index = view_of<TypeParam>(places);
    const View<TypeParam, float**> source("source", entries, width), out("out", groups, width);
    const View<TypeParam, float**> gathered("gathered", entries, width);
    const View<TypeParam, std::int64_t**> arg("arg", groups, width);
    assign(source, values);
    const auto results = [&] { return std::tuple(values_of(out), values_of(arg), values_of(gathered)); };

    ScatterOptions options;
    options.fill = -5;
    atomic.max(exec, source, index, out, arg, options);
    atomic.gather(exec, out, index, gathered, options);
    const auto direct = results();
    const Scatter<TypeParam> plan(exec, ByIndex{index, groups});
    plan.max(exec, source, out, arg, options);
    plan.gather(exec, out, gathered, options);
    EXPECT_EQ(direct, results());
  }
  atomic.status().check(exec);
  atomic.gather(exec, view_of<TypeParam>(Doubles{1}), view_of<TypeParam>(std::vector{0, 1}),
                view_of<TypeParam>(Doubles{0, 0}));
  EXPECT_EQ(atomic.status().read(exec).offender(Fault::index_out_of_range), 1);
}

}  // namespace
}  // namespace vicinal::test
