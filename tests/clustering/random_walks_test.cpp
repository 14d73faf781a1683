#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <random>

#include <vicinal/clustering/random_walks.hpp>
#include <vicinal/neighbors/radius_neighbors.hpp>

#include "support/chi_square.hpp"
#include "support/contract.hpp"
#include "support/device_array.hpp"
#include "support/device_values.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Walking);

struct DirectedGraph {
  std::vector<int> offsets = {0}, i, j;

  explicit DirectedGraph(const std::vector<std::vector<int>>& rows) {
    for (const auto& row : rows) {
      j.insert(j.end(), row.begin(), row.end());
      i.resize(j.size(), static_cast<int>(offsets.size()) - 1);
      offsets.push_back(static_cast<int>(j.size()));
    }
  }

  template <class Exec>
  auto walk(const Exec& exec, const std::vector<int>& starts, int length, const WalkOptions& options) const {
    return random_walks(exec, {{}, device_values<Exec>(j), {}, device_values<Exec>(offsets)},
                        device_values<Exec>(starts), length, options);
  }

  /// The probability of each sequence of edges from point 0, by the definition of node2vec.
  std::map<std::vector<int>, double> paths(int length, double p, double q) const {
    std::map<std::vector<int>, double> found = {{{}, 1.0}};
    for (int step = 0; step < length; ++step) {
      std::map<std::vector<int>, double> longer;
      for (const auto& [path, probability] : found) {
        std::map<int, double> log_weights;
        if (step == 0 || path.back() >= 0) {
          const int at = step == 0 ? 0 : j[path.back()], before = step == 0 ? 0 : i[path.back()];
          for (int e = offsets[at]; e < offsets[at + 1]; ++e) {
            const bool near = std::count(j.begin() + offsets[before], j.begin() + offsets[before + 1], j[e]) > 0;
            if (j[e] >= 0) log_weights[e] = step == 0 ? 0 : -std::log(j[e] == before ? p : near ? 1 : q);
          }
        }
        if (log_weights.empty()) log_weights[-1] = 0;
        for (const auto& [edge, own] : log_weights) {
          double total = 0;
          for (const auto& other : log_weights) total += std::exp(other.second - own);
          std::vector<int> next = path;
          next.push_back(edge);
          longer[next] = probability / total;
        }
      }
      found = longer;
    }
    return found;
  }
};

DirectedGraph random_directed_graph(int points, int seed) {
  std::mt19937 random(seed);
  std::vector<std::vector<int>> rows(points);
  for (int k = 0; k < points; ++k) {
    // Neighbours are near in number, so that all kinds of step occur. A few rows are empty, and half are sorted.
    for (int e = 0; e < k * 7 % 41; ++e)
      rows[k].push_back(static_cast<int>((k + points - 20 + random() % 41) % points));
    if (k % 2 == 0) std::ranges::sort(rows[k]);
  }
  return DirectedGraph(rows);
}

TYPED_TEST(Walking, HasTheDistributionOfNode2vec) {
  // With one-way edges, a duplicate, a self edge, padding, and two dead ends.
  std::vector<std::vector<int>> rows = {{3, 1, -1, 2}, {4, 0, 2, 4}, {5, 2, 1, 3, 0}, {-1, 6, 4, -1, -1}, {1, 0}, {},
                                        {-1}};
  const int walks = 20000, length = 3;
  int seed = 0;
  for (const bool sorted : {false, true}) {
    for (auto& row : rows) {
      if (sorted) std::ranges::sort(row, std::less<unsigned>());
    }
    const DirectedGraph graph(rows);
    for (const auto& [p, q] : {std::pair{1.0, 1.0},
                               {0.25, 4.0},
                               {4.0, 0.25},
                               {3.0, 2.0},
                               {0.5, 0.2},
                               {0.02, 1.0},
                               {1.0, 50.0},
                               {1e-9, 1e-9},
                               {1e9, 3e9},
                               {DBL_TRUE_MIN, DBL_MAX},
                               {DBL_MAX, DBL_TRUE_MIN}}) {
      const auto edges = values_of(graph.walk(TypeParam(), std::vector(walks, 0), length, {p, q, ++seed}).edges);
      std::map<std::vector<int>, int> counts;
      for (auto path = edges.begin(); path != edges.end(); path += length) ++counts[{path, path + length}];
      EXPECT_TRUE(follows_distribution(counts, graph.paths(length, p, q))) << "p = " << p << ", q = " << q;
    }
  }
}

TYPED_TEST(Walking, DrawsAnewForEachSeed) {
  const TypeParam exec;
  const DirectedGraph graph({{1, 2}, {0, 2, 3}, {0, 1}, {1}});
  const auto j = device_values<TypeParam>(graph.j), offsets = device_values<TypeParam>(graph.offsets);
  const auto start = device_values<TypeParam>({0});
  const View<TypeParam, int**> nodes("nodes", 1, 4), edges("edges", 1, 3);
  const RandomWalks plan(exec, {4});
  std::map<std::vector<int>, int> counts;
  for (int seed = 0; seed < 1000; ++seed) {
    plan(exec, CsrList{offsets, j}, start, {nodes, edges}, {2, 0.5, seed});
    ++counts[values_of(edges)];
  }
  EXPECT_TRUE(follows_distribution(counts, graph.paths(3, 2, 0.5)));
}

TYPED_TEST(Walking, IsTheSameEverywhere) {
  const int n = 500, length = 20;
  const DirectedGraph graph = random_directed_graph(n, 1);
  std::vector<int> starts(n);
  std::iota(starts.begin(), starts.end(), 0);
  std::uint64_t digest = 0;
  for (const auto& [p, q] : {std::pair{1.0, 1.0}, {0.3, 1.7}, {0.003, 0.7}, {300.0, 70.0}}) {
    const auto walks = graph.walk(with_threads<TypeParam>(3), starts, length, {p, q, 5});
    const auto nodes = values_of(walks.nodes), edges = values_of(walks.edges);
    for (const int edge : edges) digest = digest * 1000003 + edge;
    const WalkOptions unchecked{.p = p, .q = q, .seed = 5, .check = EdgeCheck::visited};
    ASSERT_EQ(values_of(graph.walk(TypeParam(), starts, length, unchecked).edges), edges);

    // The same from (i, j) with padding, into other types and layouts.
    std::vector<std::int64_t> from(graph.i.begin(), graph.i.end()), to(graph.j.begin(), graph.j.end());
    from.resize(from.size() + 40, -1);
    to.resize(from.size(), -1);
    IntegerBuffer<TypeParam> other(true, true, {n, length + 1});
    const TypeParam exec;
    const RandomWalks plan(exec, {2 * n});
    const auto i = device_values<TypeParam>(from), j = device_values<TypeParam>(to);
    const auto first = device_values<TypeParam>(starts), seed = device_values<TypeParam>({5});
    plan(exec, {i, j}, first, {other.template upload<IntegersOut>()}, {p, q, seed, n});
    plan.status().check(exec);
    other.download();

    for (int w = 0; w < n; ++w) {
      ASSERT_EQ(nodes[std::size_t(w) * (length + 1)], w);
      for (int step = 0; step < length; ++step) {
        const int at = nodes[w * (length + 1) + step], next = nodes[w * (length + 1) + step + 1];
        const int edge = edges[w * length + step];
        ASSERT_EQ(other(w, step + 1), next);
        ASSERT_TRUE(edge < 0 ? next == at && graph.offsets[at] == graph.offsets[at + 1]
                             : graph.i[edge] == at && graph.j[edge] == next);
      }
    }
  }
  EXPECT_EQ(digest, 9698927555905469603U) << "this backend draws other walks";
}

TYPED_TEST(Walking, SortsEdgesInAnyOrder) {
  const auto exec = with_threads<TypeParam>(3);
  std::mt19937 random(3);
  // The sort takes one, two and three passes for each end. With 255 and 256 points, -1 needs the last bit.
  for (const int n : {1, 255, 256, 70000}) {
    std::vector<std::vector<int>> rows(n);
    std::vector<std::pair<int, int>> pairs = {{n - 1, n - 1}};
    for (int e = 0; e < 6000; ++e) pairs.emplace_back(random() % 256 * 273 % n, random() % 256 * 273 % n);
    std::ranges::sort(pairs);
    for (const auto& [from, to] : pairs) rows[from].push_back(to);
    std::vector<int> starts(100);
    for (int& start : starts) start = pairs[random() % pairs.size()].first;
    const auto expected = DirectedGraph(rows).walk(exec, starts, 6, {0.5, 2, 9});

    pairs.insert(pairs.end(), {{-1, -1}, {0, -1}, {-1, 0}});
    for (const bool shuffled : {false, true}) {
      if (shuffled) std::ranges::shuffle(pairs, random);
      std::vector<std::int64_t> i, j;
      for (const auto& [from, to] : pairs) i.push_back(from), j.push_back(to);
      const auto size = device_values<TypeParam>({static_cast<int>(i.size())});
      i.push_back(INT64_MAX), j.push_back(INT64_MAX);  // Past the size.
      const auto walks = random_walks(exec, {device_values<TypeParam>(i), device_values<TypeParam>(j), size},
                                      device_values<TypeParam>(starts), 6, {0.5, 2, 9, {}, EdgeOrder::any});
      EXPECT_EQ(values_of(walks.nodes), values_of(expected.nodes)) << n << " points";
      EXPECT_EQ(values_of(walks.edges), values_of(expected.edges)) << n << " points";
    }
  }
}

TYPED_TEST(Walking, CountsThePoints) {
  const TypeParam exec;
  const auto ints = [](const std::vector<int>& values) { return device_values<TypeParam>(values); };
  const RandomWalks plan(exec, {});
  std::vector<int> many(10000, 2);
  many[9000] = 70;
  EXPECT_EQ(plan.count_points(exec, {ints({}), ints({})}), 0);
  EXPECT_EQ(plan.count_points(exec, {ints({4, -1}), ints({1, -1})}), 5);
  EXPECT_EQ(plan.count_points(exec, {ints({0}), ints({6})}, ints({2})), 7);
  EXPECT_EQ(plan.count_points(exec, {ints({0}), ints({6})}, ints(many)), 71);
  EXPECT_EQ(plan.count_points(exec, {{}, ints({3, 9}), {}, ints({0, 1})}), 4);
  EXPECT_EQ(plan.count_points(exec, {{}, ints({0}), {}, ints({0, 1, 1, 1})}), 3);
  EXPECT_THROW(plan.count_points(exec, {ints({0}), device_values<TypeParam, std::int64_t>({INT64_MAX})}),
               InvalidArgument);
}

TYPED_TEST(Walking, TakesThePairsOfASearchAndEmptyInputs) {
  const TypeParam exec;
  const auto pairs = radius_neighbors(exec, device_rows<TypeParam>({0, 1, 9}, 1), Cell{}, {1.5});
  const auto starts = device_values<TypeParam>({1, 2}), none = device_values<TypeParam>({});
  const auto walks = random_walks(exec, pairs, starts, 2);
  EXPECT_EQ(values_of(walks.nodes), (std::vector{1, 0, 1, 2, 2, 2}));
  EXPECT_EQ(values_of(walks.edges), (std::vector{1, 0, -1, -1}));
  EXPECT_EQ(values_of(random_walks(exec, pairs, starts, 0).nodes), (std::vector{1, 2}));
  EXPECT_EQ(random_walks(exec, pairs, none, 5).nodes.size(), 0U);
  EXPECT_EQ(values_of(random_walks(exec, {none, none}, starts, 1, {1, 1, 0, 3}).nodes), (std::vector{1, 1, 2, 2}));
}

TYPED_TEST(Walking, ReportsBadInputAndStaysInRange) {
  const TypeParam exec;
  const auto ints = [](const std::vector<int>& values) { return device_values<TypeParam>(values); };
  const auto i = ints({0, 1, 2}), j = ints({1, 2, 0}), offsets = ints({0, 1, 2, 3}), starts = ints({0, 1});
  const View<TypeParam, int**> nodes("nodes", 2, 2), edges("edges", 2, 1);
  const RandomWalks plan(exec, {3});
  const auto offender = [&](Fault fault, const PackedEdges& list) {
    plan.status().clear(exec);
    plan(exec, list, starts, {nodes, edges}, {2, 3, 0, 3});
    const StatusReport report = plan.status().read(exec);
    EXPECT_EQ(values_of(nodes) == std::vector(4, -1) && values_of(edges) == std::vector(2, -1), !report.ok());
    return report.offender(fault);
  };
  EXPECT_EQ(offender(Fault::bad_row_length, {{}, j, {}, ints({-1, 1, 2, 3})}), 0);
  EXPECT_EQ(offender(Fault::bad_row_length, {{}, j, {}, ints({0, 2, 1, 3})}), 1);
  EXPECT_EQ(offender(Fault::bad_row_length, {{}, j, {}, ints({0, 1, 2, 4})}), 2);
  EXPECT_EQ(offender(Fault::bad_edge, {{}, ints({1, 2, 3}), {}, offsets}), 2);
  EXPECT_EQ(offender(Fault::bad_edge, {{}, ints({1, -2, 0}), {}, offsets}), 1);
  EXPECT_EQ(offender(Fault::bad_edge, {ints({0, 2, 1}), j}), 2);
  EXPECT_EQ(offender(Fault::bad_edge, {ints({0, -1, 1}), j}), 2);
  EXPECT_EQ(offender(Fault::bad_edge, {ints({0, 1, 3}), j}), 2);
  EXPECT_EQ(offender(Fault::bad_count, {i, j, ints({-1})}), 0);
  EXPECT_EQ(offender(Fault::bad_edge, {i, ints({1, 2, 99}), ints({2})}), -1);
  EXPECT_EQ(offender(Fault::bad_edge, {{}, j, {}, ints({0, 1, 2})}), -1);  // Point 2 is a ghost.

  const WalkOptions unordered{1, 1, 0, 3, EdgeOrder::any};
  const RandomWalks sorting(exec, {3, 3});
  sorting(exec, {ints({2, 3, 0}), j}, starts, {nodes}, unordered);
  EXPECT_EQ(sorting.status().read(exec).offender(Fault::bad_edge), 1);
  EXPECT_EQ(values_of(nodes), std::vector(4, -1));
  EXPECT_THROW(sorting(exec, {{}, j, {}, offsets}, starts, {nodes}, unordered), InvalidArgument);
  EXPECT_THROW(plan(exec, {i, j}, starts, {nodes}, unordered), InvalidArgument);

  const CsrList list{offsets, j};
  for (const int start : {-1, 3}) {
    plan.status().clear(exec);
    assign(starts, {2, start});
    plan(exec, list, starts, {nodes, edges});
    EXPECT_EQ(plan.status().read(exec).offender(Fault::bad_start), 1);
    EXPECT_EQ(values_of(nodes), (std::vector{2, 0, -1, -1}));
    EXPECT_EQ(values_of(edges), (std::vector{2, -1}));
  }

  for (const double bad : {0.0, -1.0, HUGE_VAL, double{NAN}}) {
    EXPECT_THROW(plan(exec, list, starts, {nodes}, {bad, 1}), InvalidArgument);
    EXPECT_THROW(plan(exec, list, starts, {nodes}, {1, bad}), InvalidArgument);
  }
  EXPECT_THROW(plan(exec, {i, j}, starts, {nodes}), InvalidArgument);
  EXPECT_THROW(plan(exec, list, i, {nodes}), InvalidArgument);
  EXPECT_THROW(plan(exec, list, starts, {edges, nodes}), InvalidArgument);
  EXPECT_THROW(plan(exec, list, Kokkos::subview(nodes, Kokkos::ALL, 0), {nodes}), InvalidArgument);
  EXPECT_THROW(RandomWalks(exec, {2})(exec, list, starts, {nodes}), InvalidArgument);
  EXPECT_THROW(random_walks(exec, list, starts, -1), InvalidArgument);
  EXPECT_THROW(random_walks(exec, list, ints({3}), 1), DeviceFault);
}

TYPED_TEST(Walking, MayCheckOnlyWhatItVisits) {
  const TypeParam exec;
  const auto ints = [](const std::vector<int>& values) { return device_values<TypeParam>(values); };
  const View<TypeParam, int**> nodes("nodes", 1, 4);
  const RandomWalks plan(exec, {});
  const WalkOptions options{.p = 2, .q = 3, .points = 4, .check = EdgeCheck::visited};
  const auto walk = [&](const std::vector<int>& offsets, const std::vector<int>& j) {
    const auto rows = ints(offsets), neighbors = ints(j), start = ints({0});
    plan.status().clear(exec);
    plan(exec, {{}, neighbors, {}, rows}, start, {nodes}, options);
    return plan.status().read(exec);
  };
  EXPECT_TRUE(walk({0, 1, 2, 99}, {1, 0, 99}).ok());
  EXPECT_EQ(values_of(nodes), (std::vector{0, 1, 0, 1}));
  EXPECT_TRUE(walk({0, 1}, {3}).ok());  // Point 3 has no row.
  EXPECT_EQ(values_of(nodes), (std::vector{0, 3, 3, 3}));
  for (const int wrong : {-2, 4}) {
    EXPECT_EQ(walk({0, 1, 2}, {1, wrong}).offender(Fault::bad_edge), 1);
    EXPECT_EQ(values_of(nodes), (std::vector{0, 1, 1, 1}));
    EXPECT_EQ(walk({0, 1, wrong}, {1, 0}).offender(Fault::bad_row_length), 1);
    EXPECT_EQ(values_of(nodes), (std::vector{0, 1, 1, 1}));
  }
  EXPECT_EQ(walk({-1, 1}, {0}).offender(Fault::bad_row_length), 0);
  EXPECT_THROW(plan(exec, {ints({0}), ints({0})}, ints({0}), {nodes}, options), InvalidArgument);
}

TYPED_TEST(Walking, KeepsTheContract) {
  const auto exec = new_instance<TypeParam>();
  const int n = 300;
  const DirectedGraph graph = random_directed_graph(n, 0);
  const auto j = device_values<TypeParam>(graph.j), offsets = device_values<TypeParam>(graph.offsets);
  const auto starts = device_values<TypeParam>(std::vector(100, 7)), seed = device_values<TypeParam>({1});
  const View<TypeParam, int**> nodes("nodes", 100, 9), edges("edges", 100, 8);
  const auto run = [&](const RandomWalks<TypeParam>& plan) {
    plan(exec, CsrList{offsets, j}, starts, {nodes, edges}, {0.5, 2, seed});
  };
  const auto change = [&] {
    assign(j, random_directed_graph(n, 1).j);
    assign(starts, std::vector(100, 8));
    assign(seed, {2});
  };
  const RandomWalks plan(exec, {n});
  expect_contract(exec, {[&] { run(plan); }, change, [&] { run(RandomWalks(exec, {100000})); }}, Outputs(nodes, edges));
  plan.status().check(exec);
}

TYPED_TEST(Walking, KeepsTheContractWhileSorting) {
  const auto exec = new_instance<TypeParam>();
  const int n = 300;
  const DirectedGraph graph = random_directed_graph(n, 0);
  const auto i = device_values<TypeParam>(graph.i), j = device_values<TypeParam>(graph.i);
  const auto starts = device_values<TypeParam>(std::vector(100, 7));
  const View<TypeParam, int**> nodes("nodes", 100, 9), edges("edges", 100, 8);
  const auto run = [&](const RandomWalks<TypeParam>& plan) {
    plan(exec, {i, j}, starts, {nodes, edges}, {0.5, 2, 1, n, EdgeOrder::any});
  };
  // The edges are in order when they are captured, and not when they are replayed.
  const auto change = [&] { assign(i, graph.j); };
  const RandomWalks plan(exec, {n, graph.j.size()});
  expect_contract(exec, {[&] { run(plan); }, change, [&] { run(RandomWalks(exec, {100000, 100000})); }},
                  Outputs(nodes, edges));
  plan.status().check(exec);
}

}  // namespace
}  // namespace vicinal::test
