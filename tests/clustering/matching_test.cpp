#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>
#include <tuple>

#include <vicinal/clustering/matching.hpp>
#include <vicinal/core/detail/random.hpp>
#include <vicinal/neighbors/radius_neighbors.hpp>

#include "support/chi_square.hpp"
#include "support/contract.hpp"
#include "support/device_values.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Matching);

struct WeightedGraph {
  int points = 0;
  std::vector<int> i = {}, j = {};
  std::vector<double> weights = {};  ///< May be empty.

  void add(int from, int to, double weight) {
    i.push_back(from);
    j.push_back(to);
    weights.push_back(weight);
  }

  /// Sorts the edges, and takes them one by one.
  std::vector<int> greedy_labels(std::uint64_t seed) const {
    std::vector<std::tuple<double, std::uint64_t, int, int>> edges;
    for (std::size_t e = 0; e < i.size(); ++e) {
      const auto [low, high] = std::minmax(i[e], j[e]);
      const double weight = weights.empty() ? 1 : weights[e];
      if (low < 0 || low == high || weight < 0) continue;
      edges.emplace_back(weight, detail::random_bits(seed, std::uint64_t(low) << 32 | high), low, high);
    }
    std::sort(edges.rbegin(), edges.rend());
    std::vector<int> labels(points);
    std::iota(labels.begin(), labels.end(), 0);
    std::vector<bool> taken(points);
    for (const auto& [weight, lot, low, high] : edges) {
      if (taken[low] || taken[high]) continue;
      taken[low] = taken[high] = true;
      labels[high] = low;
    }
    return labels;
  }

  template <class Exec>
  std::vector<int> labels_on(const Exec& exec, int seed) const {
    const auto heavy = weights.empty() ? View<Exec, double*>() : device_values<Exec>(weights);
    return values_of(greedy_matching(exec, {device_values<Exec>(i), device_values<Exec>(j)}, points, {heavy, seed}));
  }
};

/// With self edges, duplicates, padding, and so many different weights, of which one is negative and one is zero.
WeightedGraph random_weighted_graph(int points, int edges, int levels, int seed) {
  std::mt19937 random(seed);
  WeightedGraph graph{points};
  const auto below = [&](int n) { return static_cast<int>(random() % n); };
  for (int e = 0; e < edges; ++e) {
    const int from = below(points + 1) - 1, to = below(points + 1) - 1;
    graph.add(from, to, from < 0 || to < 0 || from == to ? NAN : below(levels) - 1.0);
  }
  return graph;
}

TYPED_TEST(Matching, IsTheGreedyOne) {
  for (const auto& [points, edges, levels] : {std::tuple{0, 0, 1},
                                              {5, 0, 1},
                                              {1, 3, 3},
                                              {6, 40, 3},
                                              {50, 99, 1},
                                              {3000, 4000, 4},
                                              {2000, 30000, 1 << 30},
                                              {200, 30000, 9}}) {
    WeightedGraph graph = random_weighted_graph(points, edges, levels, edges);
    for (const int threads : {0, 1, 5}) {
      const int seed = 7 - 5 * threads;
      EXPECT_TRUE(graph.labels_on(with_threads<TypeParam>(threads), seed) == graph.greedy_labels(seed)) << points;
    }
    graph.weights.clear();
    EXPECT_TRUE(graph.labels_on(TypeParam(), 3) == graph.greedy_labels(3)) << points << " points without weights";
  }
}

TYPED_TEST(Matching, TakesLongChainsAndHubsInStride) {
  const int n = 100000;
  WeightedGraph rising{n}, falling{n}, star{n}, hub{n}, clique{400};
  for (int k = 1; k < n; ++k) {
    rising.add(k - 1, k, k);
    falling.add(k - 1, k, n - k);
    star.add(k, 0, k);
  }
  // In the order of the points, the hub loses each of its neighbours in turn, and is left with the last.
  for (int k = 1; k < n / 2; ++k) {
    hub.add(0, n / 2 + k, n - k);
    if (k + 1 < n / 2) hub.add(k, n / 2 + k, 2 * n);
  }
  // All have the same favourites, so many long rows pass from thread to thread.
  for (int a = 0; a < clique.points; ++a) {
    for (int b = 0; b < a; ++b) clique.add(a, b, a + b);
  }
  for (const WeightedGraph* graph : {&rising, &falling, &star, &hub, &clique}) {
    const auto start = std::chrono::steady_clock::now();
    const auto expected = graph->greedy_labels(0);
    const auto sorted = std::chrono::steady_clock::now();
    EXPECT_TRUE(graph->labels_on(with_threads<TypeParam>(1), 0) == expected);
    // Quadratic work would take a thousand times as long as the sort. One thread of a GPU is no match for a CPU's.
    const auto allowed = 50 * (sorted - start) + std::chrono::seconds(1);
    EXPECT_TRUE(detail::is_cuda<TypeParam> || std::chrono::steady_clock::now() - sorted < allowed);
    EXPECT_TRUE(graph->labels_on(with_threads<TypeParam>(4), 0) == expected);
  }
}

TYPED_TEST(Matching, TakesTheListsOfASearch) {
  const TypeParam exec;
  const int n = 2000;
  std::mt19937_64 random(1);
  std::vector<double> x(std::size_t{3} * n);
  for (double& value : x) value = std::uniform_real_distribution(0.0, 16.0)(random);
  for (const ListKind kind : {ListKind::full, ListKind::half}) {
    const auto pairs = radius_neighbors(exec, device_rows<TypeParam>(x, 3), Cell::cubic(16), {1.2, kind});
    const WeightedGraph graph{n, values_of(pairs.i), values_of(pairs.j), values_of(pairs.distances)};
    const auto expected = graph.greedy_labels(0);
    EXPECT_EQ(values_of(greedy_matching(exec, pairs, n, {pairs.distances})), expected);
    EXPECT_EQ(values_of(greedy_matching(exec, EdgeList{pairs.i, pairs.j}, n, {pairs.distances})), expected);
    EXPECT_EQ(values_of(greedy_matching(exec, CsrList{pairs.offsets, pairs.j}, n, {pairs.distances})), expected);
  }
}

TYPED_TEST(Matching, BreaksTiesAsARandomOrderOfEdgesWould) {
  const TypeParam exec;
  // Copies of a triangle with a tail. One edge is listed thrice, which must not help it.
  const std::vector<std::pair<int, int>> edges = {{0, 1}, {1, 2}, {0, 2}, {2, 3}, {3, 4}};
  std::map<std::vector<int>, double> probabilities;
  std::vector<int> order = {0, 1, 2, 3, 4};
  do {
    WeightedGraph small{5};
    for (int e = 0; e < 5; ++e) small.add(edges[e].first, edges[e].second, order[e]);
    probabilities[small.greedy_labels(0)] += 1.0 / 120;
  } while (std::next_permutation(order.begin(), order.end()));

  const int copies = 40;
  WeightedGraph graph{5 * copies};
  for (int first = 0; first < graph.points; first += 5) {
    for (const int e : {0, 1, 2, 3, 4, 3, 3}) graph.add(first + edges[e].first, first + edges[e].second, 0);
  }
  const auto i = device_values<TypeParam>(graph.i), j = device_values<TypeParam>(graph.j);
  const View<TypeParam, int*> labels("labels", graph.points);
  const GreedyMatching plan(exec, {graph.points, i.size()});
  std::map<std::vector<int>, int> of_first, of_all;
  for (int seed = 0; seed < 500; ++seed) {
    plan(exec, {i, j}, labels, {{}, seed});
    const auto found = values_of(labels);
    for (int first = 0; first < graph.points; first += 5) {
      std::vector<int> own(5);
      for (int k = 0; k < 5; ++k) own[k] = found[first + k] - first;
      ++of_all[own];
      if (first == 0) ++of_first[own];
    }
  }
  EXPECT_TRUE(follows_distribution(of_first, probabilities));
  EXPECT_TRUE(follows_distribution(of_all, probabilities));
}

TYPED_TEST(Matching, ReportsBadInputAndMatchesNothing) {
  const TypeParam exec;
  const auto ints = [](const std::vector<int>& values) { return device_values<TypeParam>(values); };
  const auto i = ints({0, 1, 2}), j = ints({1, 2, 3}), labels = ints({9, 9, 9, 9});
  const GreedyMatching plan(exec, {4, 3});
  const auto offender = [&](Fault fault, const PackedEdges& list, const MatchingOptions& options = {}) {
    plan.status().clear(exec);
    plan(exec, list, labels, options);
    const StatusReport report = plan.status().read(exec);
    EXPECT_EQ(values_of(labels) == (std::vector{0, 1, 2, 3}), !report.ok());
    return report.offender(fault);
  };
  EXPECT_EQ(offender(Fault::bad_edge, {i, ints({1, 4, 3})}), 1);
  EXPECT_EQ(offender(Fault::bad_edge, {ints({0, 1, -2}), j}), 2);
  EXPECT_EQ(offender(Fault::bad_edge, {i, device_values<TypeParam, std::int64_t>({1, 2, std::int64_t{1} << 32})}), 2);
  EXPECT_EQ(offender(Fault::bad_edge, {i, ints({1, 2, 99}), ints({2})}), -1);
  EXPECT_EQ(offender(Fault::bad_edge, {{}, j, {}, ints({0, 1, 2, 2, 2, 3})}), 2);
  EXPECT_EQ(offender(Fault::bad_count, {i, j, ints({4})}), 0);
  EXPECT_EQ(offender(Fault::bad_row_length, {{}, j, {}, ints({1, 2, 3})}), 0);
  EXPECT_EQ(offender(Fault::bad_row_length, {{}, j, {}, ints({0, 2, 1, 3})}), 1);
  EXPECT_EQ(offender(Fault::bad_row_length, {{}, j, {}, ints({0, 1, 2, 4})}), 2);
  EXPECT_EQ(offender(Fault::bad_edge_weight, {i, j}, {device_values<TypeParam, float>({1, NAN, NAN})}), 1);
  EXPECT_EQ(offender(Fault::bad_edge_weight, {i, j}, {device_values<TypeParam, float>({1, INFINITY, -INFINITY})}), -1);
  EXPECT_EQ(values_of(labels), (std::vector{0, 1, 1, 3}));

  EXPECT_THROW(greedy_matching(exec, {i, j}, 3), DeviceFault);
  EXPECT_THROW(greedy_matching(exec, {i, j}, -1), InvalidArgument);
  EXPECT_THROW(plan(exec, {{}, j}, labels), InvalidArgument);
  EXPECT_THROW(plan(exec, {ints({0, 1}), j}, labels), InvalidArgument);
  EXPECT_THROW(plan(exec, {i, j}, j), InvalidArgument);
  EXPECT_THROW(plan(exec, {i, j}, labels, {device_values<TypeParam, float>({1, 2})}), InvalidArgument);
  EXPECT_THROW(GreedyMatching(exec, {3, 3})(exec, {i, j}, labels), InvalidArgument);
  EXPECT_THROW(GreedyMatching(exec, {4, 2})(exec, {i, j}, labels), InvalidArgument);
}

TYPED_TEST(Matching, KeepsTheContract) {
  const auto exec = new_instance<TypeParam>();
  const int n = 1000, capacity = 5000;
  const View<TypeParam, int*> i("i", capacity), j("j", capacity), size("size", 1), seed("seed", 1);
  const View<TypeParam, double*> weights("weights", capacity);
  const View<TypeParam, std::int64_t*> labels("labels", n);
  WeightedGraph graph;
  const auto fill = [&](int variant) {
    graph = random_weighted_graph(n, capacity, 4, variant);
    assign(i, graph.i);
    assign(j, graph.j);
    assign(weights, graph.weights);
    assign(size, {capacity - 777 * variant});
    assign(seed, {-variant});
    graph.i.resize(capacity - 777 * variant);
  };
  const auto run = [&](const GreedyMatching<TypeParam>& plan) { plan(exec, {i, j, size}, labels, {weights, seed}); };
  fill(0);
  const GreedyMatching plan(exec, {n, capacity});
  expect_contract(exec, {[&] { run(plan); }, [&] { fill(1); }, [&] { run(GreedyMatching(exec, {100000, 100000})); }},
                  Outputs(labels));
  plan.status().check(exec);
  EXPECT_TRUE(std::ranges::equal(values_of(labels), graph.greedy_labels(UINT64_MAX)));
}

}  // namespace
}  // namespace vicinal::test
