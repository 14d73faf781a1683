#include <algorithm>

#include "knn/support.hpp"
#include "support/contract.hpp"
#include "support/generator.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Features);

struct FeatureSet {
  int dimensions;
  std::vector<double> values = {};
  std::vector<int> offsets = {0};

  /// Whole numbers make ties.
  void add_system(Generator& random, int n, bool whole) {
    for (int k = 0; k < n * dimensions; ++k) values.push_back(whole ? random.integer(1, 2) : random.real(-1, 1));
    offsets.push_back(offsets.back() + n);
  }

  const double* operator[](std::int64_t k) const { return values.data() + k * dimensions; }
};

double feature_distance(const double* a, const double* b, int dimensions, Metric metric) {
  double square = 0;
  long double ab = 0, aa = 0, bb = 0;
  for (int k = 0; k < dimensions; ++k) {
    square = std::fma(b[k] - a[k], b[k] - a[k], square);
    ab += static_cast<long double>(a[k]) * b[k];
    aa += static_cast<long double>(a[k]) * a[k];
    bb += static_cast<long double>(b[k]) * b[k];
  }
  return metric == Metric::cosine ? static_cast<double>(1 - ab / std::sqrt(aa * bb)) : std::sqrt(square);
}

struct FeatureProblem {
  FeatureSet points, queries;
  bool two_sets;
  FeatureRadiusOptions options = {};

  explicit FeatureProblem(Generator& random)
      : points{random.chance(0.2) ? random.integer(2, 3) : random.integer(4, 40)},
        queries(points),
        two_sets(random.chance(0.4)) {
    const bool cosine = points.dimensions <= 3 || random.chance(0.3), whole = !cosine && random.chance(0.4);
    for (int systems = random.integer(1, 4); systems > 0; --systems) {
      points.add_system(random, random.chance(0.1) ? 0 : random.integer(1, random.chance(0.3) ? 260 : 40), whole);
      queries.add_system(random, random.integer(0, 40), whole);
    }
    if (!two_sets) queries = points;
    options.metric = cosine ? Metric::cosine : Metric::euclidean;
    options.self = random.chance(0.5) ? SelfPair::include : SelfPair::exclude;
    options.cutoff = cosine ? random.real(0.5, 1.2) : std::sqrt(points.dimensions / 2 + 1);
  }

  std::vector<Row> brute_force(double cutoff, std::int64_t most, bool nearest) const {
    std::vector<Row> rows(queries.offsets.back());
    for (std::size_t s = 0; s + 1 < points.offsets.size(); ++s) {
      for (int i = queries.offsets[s]; i < queries.offsets[s + 1]; ++i) {
        for (int j = options.kind == ListKind::half ? i : points.offsets[s]; j < points.offsets[s + 1]; ++j) {
          const double distance = feature_distance(queries[i], points[j], points.dimensions, options.metric);
          if (distance < cutoff && (two_sets || i != j || options.self == SelfPair::include))
            rows[i].push_back({j, {}, {}, distance});
        }
        if (nearest) std::ranges::stable_sort(rows[i], {}, &Neighbor::distance);
        rows[i].resize(std::min(most, std::ssize(rows[i])));
      }
    }
    return rows;
  }

  /// Returns search(queries, points) or search(points).
  template <class Exec, class Search>
  auto apply(const Search& search) const {
    const auto x = table_of<Exec>(points.values, points.dimensions),
               y = table_of<Exec>(queries.values, points.dimensions);
    const auto in_x = list_of<Exec>(points.offsets), in_y = list_of<Exec>(queries.offsets);
    return two_sets ? search(Points{y, {}, {}, in_y}, Points{x, {}, {}, in_x}) : search(Points{x, {}, {}, in_x});
  }

  void expect_row(const Row& expected, const int* neighbors, const double* distances, std::int64_t length) const {
    ASSERT_EQ(std::vector<std::int64_t>(neighbors, neighbors + length), indices_of(expected));
    for (std::int64_t k = 0; k < length; ++k) {
      ASSERT_NEAR(distances[k], expected[k].distance, options.metric == Metric::cosine ? 1e-14 : 0);
    }
  }
};

TYPED_TEST(Features, KnnMatchesBruteForce) {
  for_seeds<Generator>(0, 60, [](int /*seed*/, Generator& random) {
    const FeatureProblem problem(random);
    const std::int64_t k = random.chance(0.6) ? random.integer(1, 34) : random.integer(35, 230);
    const KnnOptions options{k, problem.options.self, random.chance(0.3) ? problem.options.cutoff : infinity,
                             problem.options.metric};
    const auto found =
        problem.apply<TypeParam>([&](const auto&... sets) { return knn_neighbors(TypeParam(), sets..., {}, options); });
    const std::vector<Row> expected = problem.brute_force(options.max_distance, k, true);
    const auto neighbors = values_of(found.neighbors), lengths = values_of(found.lengths);
    const auto distances = values_of(found.distances);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      problem.expect_row(expected[i], &neighbors[i * k], &distances[i * k], lengths[i]);
      for (std::size_t at = i * k + lengths[i]; at < (i + 1) * k; ++at)
        ASSERT_TRUE(neighbors[at] == -1 && distances[at] == infinity);
    }
  });
}

TYPED_TEST(Features, RadiusSearchMatchesBruteForce) {
  using Exec = TypeParam;
  const Exec exec;
  for_seeds<Generator>(0, 60, [&](int /*seed*/, Generator& random) {
    FeatureProblem problem(random);
    FeatureRadiusOptions& options = problem.options;
    if (!problem.two_sets && random.chance(0.4)) options.kind = ListKind::half;
    if (random.chance(0.5)) options.max_neighbors = random.integer(0, random.chance(0.7) ? 12 : 100);
    options.keep = random.chance(0.5) ? Keep::nearest : Keep::lowest_index;
    const auto all = problem.brute_force(options.cutoff, INT64_MAX, false);
    auto expected = problem.brute_force(options.cutoff, options.max_neighbors.value_or(INT64_MAX),
                                        options.max_neighbors && options.keep == Keep::nearest);

    const auto pairs =
        problem.apply<Exec>([&](const auto&... sets) { return feature_radius_neighbors(exec, sets..., options); });
    const auto offsets = values_of(pairs.offsets), counts = values_of(pairs.counts);
    const auto rows = values_of(pairs.i), neighbors = values_of(pairs.j);
    const auto distances = values_of(pairs.distances);
    std::int64_t longest = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      problem.expect_row(expected[i], neighbors.data() + offsets[i], distances.data() + offsets[i],
                         offsets[i + 1] - offsets[i]);
      ASSERT_EQ(counts[i], std::ssize(all[i]));
      ASSERT_EQ(std::count(rows.begin() + offsets[i], rows.begin() + offsets[i + 1], i), std::ssize(expected[i]));
      longest = std::max(longest, std::ssize(expected[i]));
    }

    // Padded rows, which may overflow.
    constexpr std::int64_t width = 20;
    const View<Exec, int**> padded("padded", expected.size(), width);
    const View<Exec, double**> padded_distances("distances", expected.size(), width);
    const View<Exec, int*> lengths("lengths", expected.size());
    const FeatureRadiusSearch<Exec> search(exec, KnnCapacity{2000, 200, 4, 40});
    const StatusReport report = problem.apply<Exec>([&](const auto&... sets) {
      search(exec, sets..., options, PaddedList{padded, lengths, {}, {}, {}, padded_distances});
      return search.status().read(exec);
    });
    EXPECT_EQ(report.needed(Fault::row_overflow), longest > width ? longest : 0);
    const auto stored = values_of(padded), sizes = values_of(lengths);
    const auto stored_distances = values_of(padded_distances);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      expected[i].resize(std::min(width, std::ssize(expected[i])));
      problem.expect_row(expected[i], &stored[i * width], &stored_distances[i * width], sizes[i]);
      ASSERT_EQ(std::count(&stored[i * width], &stored[i * width] + width, -1), width - sizes[i]);
    }
  });
}

TYPED_TEST(Features, RadiusSearchKeepsTheContract) {
  using Exec = TypeParam;
  const Exec exec = new_instance<Exec>();
  Generator random(1);
  FeatureSet before{6}, after{6};
  before.add_system(random, 150, false);
  after.add_system(random, 150, false);
  const auto x = table_of<Exec>(before.values, 6);
  const View<Exec, int*> i("i", 900), j("j", 900);
  const View<Exec, float**> vectors("vectors", 900, 6);
  const auto run_on = [&](const FeatureRadiusSearch<Exec>& search) {
    search(exec, x, FeatureRadiusOptions{1.2}, EdgeList{i, j, {}, {}, {}, {}, vectors});
  };
  const FeatureRadiusSearch<Exec> search(exec, KnnCapacity{150, 0, 1, 6});
  const auto run_fresh = [&] {
    run_on(FeatureRadiusSearch<Exec>(exec, KnnCapacity{999, 0, 2, 9}));
    exec.fence();
  };
  expect_contract(exec, {[&] { run_on(search); }, [&] { assign(x, after.values); }, run_fresh}, Outputs(i, j, vectors));
  EXPECT_GT(search.status().read(exec).needed(Fault::list_overflow), 900);
  EXPECT_EQ(values_of(vectors)[6 * 899 + 5],
            static_cast<float>(after[values_of(j)[899]][5] - after[values_of(i)[899]][5]));
}

TYPED_TEST(Features, CosineIgnoresLengths) {
  const auto x = table_of<TypeParam, double>({3, 9, 1e-300, 0, 1, 3, -1e300, 0, 7, 21}, 2);
  const auto found = knn_neighbors(TypeParam(), x, {}, KnnOptions{4, SelfPair::exclude, infinity, Metric::cosine});
  EXPECT_THAT(values_of(Kokkos::subview(found.neighbors, 1, Kokkos::ALL)), ::testing::ElementsAre(0, 2, 4, 3));
  EXPECT_EQ(values_of(found.distances)[1], 0);
  EXPECT_EQ(values_of(found.distances)[7], 2);
}

TYPED_TEST(Features, CosineEndsAtTwo) {
  for (int last = 1; last < 60; ++last) {
    const auto x = table_of<TypeParam, double>({1, 3, 0.1 * last, -1, -3, -0.1 * last}, 3);
    const auto found = knn_neighbors(TypeParam(), x, {}, KnnOptions{1, SelfPair::exclude, 2.5, Metric::cosine});
    EXPECT_THAT(values_of(found.distances), ::testing::Each(::testing::AllOf(::testing::Le(2), ::testing::Gt(1.99))));
  }
}

TYPED_TEST(Features, ReportsFaults) {
  const auto offender = [](const std::vector<double>& values, const std::vector<int>& batch, Metric metric,
                           Fault fault) {
    const TypeParam exec;
    const auto x = table_of<TypeParam>(values, 4);
    const auto systems = list_of<TypeParam>(batch);
    const View<TypeParam, int*> nearest("nearest", 3);
    const KnnSearch<TypeParam> search(exec, KnnCapacity{3, 0, 2, 4});
    search.nearest(exec, Points{x, {}, {}, {}, systems}, {}, NearestOptions{infinity, metric}, NearestList{nearest});
    EXPECT_EQ(values_of(nearest), (std::vector{-1, -1, -1}));
    return search.status().read(exec).offender(fault);
  };
  const double nan = std::nan("");
  EXPECT_EQ(
      offender({1, 2, 3, 4, 1, nan, 3, 4, 0, 0, 0, 0}, {0, 0, 0}, Metric::euclidean, Fault::non_finite_coordinate), 1);
  EXPECT_EQ(
      offender({1, 2, 3, 4, 1, 1e200, 3, 4, 0, 0, 0, 0}, {0, 0, 0}, Metric::euclidean, Fault::coordinate_out_of_range),
      1);
  EXPECT_EQ(offender({1, 2, 3, 4, 1, 2, 3, 4, 0, 0, 0, 0}, {0, 0, 0}, Metric::cosine, Fault::zero_vector), 2);
  EXPECT_EQ(offender({1, 2, 3, 4, 1, 2, 3, 4, 0, 0, 0, 0}, {0, 1, 0}, Metric::euclidean, Fault::unsorted_batch), 2);
}

}  // namespace
}  // namespace vicinal::test
