// Weighted sums over neighbours. Each combination of types compiles spmv anew, which is slow, so they share one file.

#include <cmath>
#include <map>
#include <numeric>

#include <vicinal/graph.hpp>

#include "graph/support.hpp"
#include "support/contract.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Aggregate);

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class Exec>
View<Exec, double*> poisoned(std::size_t size) {
  return view_of<Exec, double>(std::vector(size, not_a_number));
}

/// Pairs off the edges of a list, after adding the reverse of each.
std::vector<int> make_full(HostList& list) {
  std::multimap<int, std::pair<int, int>> edges;  // By row: the column, and a number whose last bit tells the way.
  for (int i = 0, k = 0; i < list.rows; ++i) {
    for (; k < list.offsets[i + 1]; ++k) {
      edges.insert({{i, {list.neighbors[k], 2 * k}}, {list.neighbors[k], {i, 2 * k + 1}}});
    }
  }
  list = {list.rows, list.rows, std::vector<std::int64_t>(list.rows + 1), {}, exact_values(edges.size(), 9)};
  std::vector<int> place(edges.size()), reverse;
  for (const auto& [row, edge] : edges) {
    place[edge.second] = static_cast<int>(list.neighbors.size());
    list.neighbors.push_back(edge.first);
    ++list.offsets[row + 1];
  }
  std::partial_sum(list.offsets.begin(), list.offsets.end(), list.offsets.begin());
  reverse.reserve(edges.size());
  for (const auto& [row, edge] : edges) reverse.push_back(place[edge.second ^ 1]);
  return reverse;
}

TYPED_TEST(Aggregate, MatchesTheOracleForEveryShape) {
  const auto exec = new_instance<TypeParam>();
  const Aggregation plan(exec, {.points = 3000, .pairs = 200000});
  for (const auto& [rows, columns, longest] :
       {std::array<int, 3>{0, 0, 0}, {0, 5, 0}, {5, 0, 0}, {5, 5, 0}, {1, 1, 9}, {3000, 70, 9}, {70, 3000, 500}}) {
    for (const int padding : {0, 100}) {
      HostList list = random_list(rows, columns, longest, 1);
      list.pad_to(list.neighbors.size() + padding);
      const auto matrix = matrix_of(exec, list);
      const auto x = exact_values(columns, 2), y = exact_values(rows, 3);
      const auto x_view = view_of<TypeParam, double>(x), y_view = view_of<TypeParam, double>(y);
      const auto forward = poisoned<TypeParam>(rows), back = poisoned<TypeParam>(columns);
      const auto back_again = poisoned<TypeParam>(columns);

      const auto run = [&] {
        plan(exec, matrix, x_view, forward);
        plan.adjoint(exec, matrix, y_view, back);
        plan(exec, plan.transpose(exec, matrix), y_view, back_again);
      };
      run();
      EXPECT_THAT(breaches(Kokkos::Tools::Experimental::device_id(exec), run), ::testing::IsEmpty());
      plan.status().check(exec);
      EXPECT_EQ(values_of(forward), product_of(list, Product::forward, x));
      EXPECT_EQ(values_of(back), product_of(list, Product::adjoint, y));
      EXPECT_EQ(values_of(back_again), values_of(back));
    }
  }
}

TYPED_TEST(Aggregate, TakesFloatWeightsWideIndicesAndASliceOfTheRows) {
  const auto exec = new_instance<TypeParam>();
  HostList list = random_list(200, 90, 40, 1);
  list.offsets.erase(list.offsets.begin(), list.offsets.begin() + 50);
  list.rows = 150;
  const auto matrix = matrix_of<float, std::int64_t, int>(exec, list);
  const auto x = exact_values(90, 2), y = exact_values(150, 3);
  EXPECT_THAT(values_of(aggregate(exec, matrix, view_of<TypeParam, float>(x))),
              ::testing::ElementsAreArray(product_of(list, Product::forward, x)));
  EXPECT_THAT(values_of(aggregate_adjoint(exec, matrix, view_of<TypeParam, float>(y))),
              ::testing::ElementsAreArray(product_of(list, Product::adjoint, y)));
}

/// x and out are blocks of one array, with a column between them that must stay as it is.
template <class Layout, class Exec>
void expect_channels(const Exec& exec, int channels, Product product) {
  constexpr int n = 150;
  HostList list = random_list(n, n, 60, channels);
  list.pad_to(10000);
  const auto x = exact_values(std::size_t{n} * channels, 2), expected = product_of(list, product, x, channels);

  const Kokkos::View<double**, Layout, typename Exec::memory_space> all("all", n, 2 * channels + 1);
  const auto mirror = Kokkos::create_mirror_view(all);
  Kokkos::deep_copy(mirror, not_a_number);
  for (int k = 0; k < n * channels; ++k) mirror(k / channels, k % channels) = x[k];
  Kokkos::deep_copy(all, mirror);
  const auto in = Kokkos::subview(all, Kokkos::ALL, Kokkos::pair(0, channels));
  const auto out = Kokkos::subview(all, Kokkos::ALL, Kokkos::pair(channels + 1, 2 * channels + 1));

  const auto matrix = matrix_of(exec, list);
  const Aggregation plan(exec, {.points = n, .pairs = 10000});
  product == Product::forward ? plan(exec, matrix, in, out) : plan.adjoint(exec, matrix, in, out);
  plan.status().check(exec);
  Kokkos::deep_copy(mirror, all);
  for (int k = 0; k < n * channels; ++k) ASSERT_EQ(mirror(k / channels, channels + 1 + k % channels), expected[k]);
  for (int i = 0; i < n; ++i) ASSERT_TRUE(std::isnan(mirror(i, channels)));

  if (channels < 2) return;
  const auto shifted = Kokkos::subview(all, Kokkos::ALL, Kokkos::pair(channels - 1, 2 * channels - 1));
  EXPECT_THAT([&] { plan(exec, matrix, in, shifted); }, refused("out overlaps x"));
  EXPECT_THAT([&] { plan(exec, matrix, shifted, in); }, refused("out overlaps x"));
}

TYPED_TEST(Aggregate, TakesChannelsInEitherLayout) {
  const auto exec = new_instance<TypeParam>();
  for (const int channels : {0, 1, 3, 17, 40}) {
    for (const Product product : {Product::forward, Product::adjoint}) {
      expect_channels<Kokkos::LayoutLeft>(exec, channels, product);
      expect_channels<Kokkos::LayoutRight>(exec, channels, product);
    }
  }
}

TYPED_TEST(Aggregate, AdjointIdentityHoldsWithPeriodicImages) {
  const auto exec = new_instance<TypeParam>();
  constexpr int n = 30;
  const View<TypeParam, double* [3]> positions("positions", n), x("x", n), y("y", n);
  assign(positions, exact_values(positions.size(), 1));
  assign(x, exact_values(x.size(), 2));
  assign(y, exact_values(y.size(), 3));
  const auto pairs =
      radius_neighbors(exec, positions, Cell::orthogonal(0.9, 1.7, 3.1), {.cutoff = 1.5, .kind = ListKind::half});
  const auto matrix = crs_matrix(exec, pairs, pairs.distances);

  const auto dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const double forward = dot(values_of(aggregate(exec, matrix, x)), values_of(y));
  EXPECT_GT(std::abs(forward), 1);
  EXPECT_NEAR(dot(values_of(x), values_of(aggregate_adjoint(exec, matrix, y))), forward, 1e-10);
}

TYPED_TEST(Aggregate, TransposeKeepsTheOrderOfTheEdges) {
  const auto exec = new_instance<TypeParam>();
  HostList list = random_list(4000, 50, 10, 1);
  std::iota(list.weights.begin(), list.weights.end(), 0.0);
  std::vector<double> expected = list.weights;
  std::ranges::stable_sort(expected, {}, [&](double edge) { return list.neighbors[static_cast<int>(edge)]; });
  list.pad_to(30000);
  expected.resize(30000);

  const Aggregation plan(exec, {.points = 4000, .pairs = 30000});
  const auto matrix = matrix_of(exec, list);
  const auto transposed = plan.transpose(exec, matrix);
  EXPECT_EQ(crs_checked(exec, transposed).nnz(), list.offsets.back());
  EXPECT_EQ(values_of(View<TypeParam, double*>(const_cast<double*>(transposed.values.data()), 30000)), expected);
  EXPECT_THAT([&] { plan.transpose(exec, transposed); }, refused("this plan's own transpose"));
}

TYPED_TEST(Aggregate, AdjointThroughReverseEdgesChecksThem) {
  const auto exec = new_instance<TypeParam>();
  HostList list = random_list(100, 100, 20, 1);
  std::vector<int> reverse = make_full(list);
  const int edges = static_cast<int>(reverse.size());
  list.pad_to(3000);
  reverse.resize(3000, -1);
  const auto y = exact_values(100, 2);
  const auto matrix = matrix_of(exec, list);
  const Aggregation plan(exec, {.points = 100, .pairs = 3000});
  const auto adjoint = [&](const std::vector<int>& indices) {
    const auto out = poisoned<TypeParam>(100), x = view_of<TypeParam, double>(y);
    const auto view = view_of<TypeParam, std::int64_t>(indices);
    plan.status().clear(exec);
    plan.adjoint(exec, matrix, view, x, out);
    return values_of(out);
  };

  std::vector<int> identity(3000);
  std::iota(identity.begin(), identity.end(), 0);
  EXPECT_EQ(adjoint(identity), std::vector(100, 0.0));
  EXPECT_TRUE(plan.status().read(exec).has(Fault::missing_reverse));
  for (const int wrong : {-1, edges, INT32_MAX, reverse[1]}) {
    std::vector<int> broken = reverse;
    broken[0] = wrong;
    EXPECT_EQ(adjoint(broken), std::vector(100, 0.0));
    EXPECT_EQ(plan.status().read(exec).offender(Fault::missing_reverse), 0);
  }
  EXPECT_EQ(adjoint(reverse), product_of(list, Product::adjoint, y));
  plan.status().check(exec);
}

TYPED_TEST(Aggregate, AFaultGivesZerosAndStaysSet) {
  const auto exec = new_instance<TypeParam>();
  const HostList good = random_list(100, 100, 20, 1);
  HostList bad_index = good, bad_offset = good;
  bad_index.neighbors[77] = INT32_MAX;
  bad_offset.offsets[6] = std::int64_t{1} << 40;
  const auto x = exact_values(100, 2);
  const auto x_view = view_of<TypeParam, double>(x);

  const Aggregation plan(exec, {.points = 100, .pairs = 2000});
  for (const HostList& list : {bad_index, bad_offset}) {
    const auto matrix = matrix_of(exec, list);
    const auto forward = poisoned<TypeParam>(100), back = poisoned<TypeParam>(100);
    plan(exec, matrix, x_view, forward);
    plan.adjoint(exec, matrix, x_view, back);
    EXPECT_EQ(values_of(forward), std::vector(100, 0.0));
    EXPECT_EQ(values_of(back), std::vector(100, 0.0));
    EXPECT_THROW(aggregate(exec, matrix, x_view), DeviceFault);
  }
  const auto matrix = matrix_of(exec, good);
  const auto out = poisoned<TypeParam>(100);
  plan(exec, matrix, x_view, out);
  EXPECT_EQ(values_of(out), product_of(good, Product::forward, x));
  EXPECT_EQ(plan.status().read(exec).offender(Fault::bad_edge), 77);
  EXPECT_EQ(plan.status().read(exec).offender(Fault::bad_row_length), 5);
}

TYPED_TEST(Aggregate, RefusesWrongArguments) {
  const TypeParam exec;
  const auto matrix = matrix_of(exec, random_list(4, 6, 9, 1)), square = matrix_of(exec, random_list(4, 4, 9, 1));
  const View<TypeParam, double*> x("x", 6), out("out", 4);
  const View<TypeParam, double**> wide("wide", 6, 2), narrow("narrow", 4, 1);
  const View<TypeParam, int*> reverse("reverse", 99);
  const Aggregation plan(exec, {.points = 6, .pairs = 99}), forward_only(exec, {.points = 6}),
      small(exec, {.points = 5});

  EXPECT_THAT([&] { plan(exec, matrix, out, x); }, refused("x has shape (4), but must have shape (columns) = (6)"));
  EXPECT_THAT([&] { plan.adjoint(exec, matrix, x, out); }, refused("x has shape (6), but must have shape (rows)"));
  EXPECT_THAT([&] { plan(exec, matrix, wide, narrow); }, refused("out has shape (4, 1)"));
  EXPECT_THAT([&] { plan(exec, matrix, Kokkos::subview(wide, Kokkos::ALL, 0), out); }, refused("x has stride 2"));
  EXPECT_THAT([&] { plan(exec, square, out, out); }, refused("out overlaps x"));
  EXPECT_THAT([&] { small(exec, matrix, x, out); }, refused("capacity.points is 5"));
  EXPECT_THAT([&] { forward_only.adjoint(exec, matrix, out, x); }, refused("capacity.pairs is 0"));
  EXPECT_THAT([&] { plan.adjoint(exec, matrix, reverse, out, x); }, refused("has no reverse edges"));
  EXPECT_THAT([&] { plan.adjoint(exec, square, reverse, out, out); }, refused("reverse has shape (99)"));
  EXPECT_THAT([&] { Aggregation<TypeParam>::bytes_needed({.pairs = 1LL << 31}); }, refused("capacity.pairs"));
}

TYPED_TEST(Aggregate, KeepsTheContract) {
  const auto exec = new_instance<TypeParam>();
  constexpr int n = 500, capacity = 30000;
  const View<TypeParam, std::int64_t*> offsets("offsets", n + 1);
  const View<TypeParam, int*> neighbors("neighbors", capacity), reverse("reverse", capacity);
  const View<TypeParam, double*> weights("weights", capacity), x("x", n), forward("forward", n);
  const View<TypeParam, double**> y("y", n, 5), sorted("sorted", n, 5), reversed("reversed", n, 5);
  const auto load = [&](unsigned seed) {
    HostList list = random_list(n, n, 20 * seed, seed);
    std::vector<int> indices = make_full(list);
    for (double& weight : list.weights) weight = std::sin(weight);  // Now the order of a sum shows.
    list.pad_to(capacity);
    indices.resize(capacity, -1);
    assign(offsets, list.offsets);
    assign(neighbors, list.neighbors);
    assign(weights, list.weights);
    assign(reverse, indices);
    assign(x, exact_values(x.size(), seed));
    assign(y, exact_values(y.size(), seed));
  };
  load(1);
  const auto matrix = crs_matrix(exec, offsets, neighbors, weights);  // The second list is longer.
  const auto run = [&](const Aggregation<TypeParam>& plan) {
    plan(exec, matrix, x, forward);
    plan.adjoint(exec, matrix, y, sorted);
    plan.adjoint(exec, matrix, reverse, y, reversed);
  };

  const AggregationCapacity sizes{.points = n, .pairs = capacity};
  const View<TypeParam, char*> memory("memory", Aggregation<TypeParam>::bytes_needed(sizes));
  Kokkos::deep_copy(memory, 0x7f);
  const Aggregation plan(exec, sizes, memory);
  run(plan);
  expect_contract(exec,
                  {.run = [&] { run(plan); },
                   .change_inputs = [&] { load(2); },
                   .run_fresh = [&] { run(Aggregation(exec, {.points = 9 * n, .pairs = 9 * capacity})); }},
                  Outputs(forward, sorted, reversed));
  plan.status().check(exec);
}

}  // namespace
}  // namespace vicinal::test
