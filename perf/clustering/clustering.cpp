// Grid clustering of 2^20 shuffled points, and matching and walks on a liquid's list. Each result is checked.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <vicinal/clustering/grid_clustering.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/vicinal.hpp>

#include "device_workload.hpp"
#include "timing.hpp"

namespace vicinal::perf {
namespace {

template <class Exec>
void time_grid(benchmark::State& state, double size, VoxelIds kind) {
  const Exec exec;
  Workload workload = shuffled(liquid(64));
  const auto x = upload_positions<Exec, float>(workload);
  const std::int64_t n = std::ssize(workload.positions);
  const View<Exec, std::int64_t*> ids("vicinal::perf::ids", n);
  const GridClustering plan(exec, {n});
  const GridOptions options{size, {}, {}, GridEnd::closed, kind};
  time_work(state, exec, [&] { plan(exec, x, options, {ids}); });
  plan.status().check(exec);

  std::vector<std::int64_t> raw(n);
  for (int a = 2; a >= 0; --a) {
    const auto [low, high] = std::ranges::minmax(workload.positions, {}, [&](const Position& p) { return p[a]; });
    const auto voxel = [&, start = low[a]](const Position& p) {
      return static_cast<std::int64_t>((p[a] - start) / size);
    };
    for (std::int64_t k = 0; k < n; ++k) raw[k] = raw[k] * (voxel(high) + 1) + voxel(workload.positions[k]);
  }
  std::vector<std::int64_t> used = raw;
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  const auto found = on_host(ids);
  for (std::int64_t k = 0; k < n; ++k) {
    if ((kind == VoxelIds::raw ? found(k) : used.at(found(k))) != raw[k]) return state.SkipWithError("an id is wrong");
  }
  state.counters["points"] = static_cast<double>(n);
  state.counters["occupied"] = static_cast<double>(used.size());
}

template <class Exec>
void time_matching(benchmark::State& state, bool weighted) {
  const Exec exec;
  Workload workload = liquid(32);
  const std::int64_t n = std::ssize(workload.positions);
  const auto pairs =
      radius_neighbors(exec, upload_positions<Exec, float>(workload), workload.cell, {workload.cutoff, ListKind::half});
  const View<Exec, int*> labels("vicinal::perf::labels", n);
  const GreedyMatching plan(exec, {n, pairs.size()});
  const MatchingOptions options{weighted ? RealsIn(pairs.distances) : RealsIn()};
  time_work(state, exec, [&] { plan(exec, pairs, labels, options); });
  plan.status().check(exec);

  // In a greedy matching each edge touches a matched one that is at least as heavy.
  const auto i = on_host(pairs.i), j = on_host(pairs.j), found = on_host(labels);
  const auto distances = on_host(pairs.distances);
  const auto weight = [&](std::int64_t e) { return weighted ? distances(e) : 1.0F; };
  std::vector<float> matched(n, -1);
  for (std::int64_t e = 0; e < pairs.size(); ++e) {
    if (found(i(e)) != found(j(e))) continue;
    if (matched[i(e)] >= 0 || matched[j(e)] >= 0) return state.SkipWithError("a point is matched twice");
    matched[i(e)] = matched[j(e)] = weight(e);
  }
  for (std::int64_t e = 0; e < pairs.size(); ++e) {
    if (std::max(matched[i(e)], matched[j(e)]) < weight(e)) return state.SkipWithError("the matching is not greedy");
  }
  state.counters["points"] = static_cast<double>(n);
  state.counters["pairs"] = static_cast<double>(pairs.size());
}

template <class Exec>
void time_walks(benchmark::State& state, double p, double q) {
  constexpr int length = 20;
  const Exec exec;
  Workload workload = liquid(32);
  const std::int64_t n = std::ssize(workload.positions);
  RadiusOptions search{workload.cutoff};
  search.order = RowOrder::sorted;
  const auto pairs = radius_neighbors(exec, upload_positions<Exec, float>(workload), workload.cell, search, {});
  const auto starts = Kokkos::subview(tabulate<Exec, int>(n, 1, [](auto k, auto) { return k; }), Kokkos::ALL, 0);
  const View<Exec, int**> nodes("vicinal::perf::nodes", n, length + 1), edges("vicinal::perf::edges", n, length);
  const RandomWalks plan(exec, {n});
  time_work(state, exec, [&] { plan(exec, pairs, starts, {nodes, edges}, {p, q}); });
  plan.status().check(exec);

  const auto i = on_host(pairs.i), j = on_host(pairs.j);
  const auto visited = on_host(nodes), taken = on_host(edges);
  for (std::int64_t walk = 0; walk < n; ++walk) {
    for (int step = 0; step < length; ++step) {
      const int edge = taken(walk, step);
      if (edge < 0 || i(edge) != visited(walk, step) || j(edge) != visited(walk, step + 1)) {
        return state.SkipWithError("a step follows no edge");
      }
    }
  }
  state.counters["steps"] = static_cast<double>(n * length);
  state.counters["pairs"] = static_cast<double>(pairs.size());
}

template <class Exec>
void register_clustering_cases() {
  const auto add = [](const char* job, auto measure, auto... arguments) {
    register_timed(std::string(Exec::name()) + "/f32/clustering/" + job,
                   [=](benchmark::State& state) { measure(state, arguments...); });
  };
  add("liquid64_grid_raw", time_grid<Exec>, 2.0, VoxelIds::raw);
  add("liquid64_grid_compact", time_grid<Exec>, 2.0, VoxelIds::compact);
  add("liquid64_grid_compact_sparse", time_grid<Exec>, 0.1, VoxelIds::compact);
  add("liquid64_grid_compact_huge", time_grid<Exec>, 0.001, VoxelIds::compact);
  add("liquid32_matching", time_matching<Exec>, false);
  add("liquid32_matching_weighted", time_matching<Exec>, true);
  add("liquid32_walks_uniform", time_walks<Exec>, 1.0, 1.0);
  add("liquid32_walks_node2vec", time_walks<Exec>, 0.5, 2.0);
  add("liquid32_walks_extreme", time_walks<Exec>, 1e-6, 1e6);
}

}  // namespace

void register_clustering() {
#define VICINAL_REGISTER(Exec) register_clustering_cases<Exec>();
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)
}

}  // namespace vicinal::perf
