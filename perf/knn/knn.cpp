// kNN, nearest and farthest-point sampling in float, as BACKEND/OPERATION/WORKLOAD. Each time includes building the
// index, and a few results of each are checked by brute force.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <string>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/knn.hpp>
#include <vicinal/sampling/farthest_points.hpp>

#include "device_workload.hpp"
#include "knn/clouds.hpp"
#include "timing.hpp"

namespace vicinal::perf {
namespace {

/// A workload whose systems are equally large.
template <class Exec>
struct DeviceBatch {
  Workload workload;
  std::int64_t n, systems;
  View<Exec, float**> positions;
  View<Exec, int**> offsets;

  explicit DeviceBatch(Workload given)
      : workload(std::move(given)),
        n(std::ssize(workload.positions)),
        systems(std::max<std::int64_t>(std::ssize(workload.offsets) - 1, 1)),
        positions(upload_positions<Exec, float>(workload)),
        offsets(tabulate<Exec, int>(systems + 1, 1, [&](std::int64_t s, std::int64_t) { return s * (n / systems); })) {}

  Points points() const { return {positions, {}, {}, Kokkos::subview(offsets, Kokkos::ALL, 0)}; }
};

/// square(i, j) is that of a pair. Systems have `each` points.
template <class Neighbors, class Square>
void check_nearest(benchmark::State& state, const Neighbors& device_rows, std::int64_t each, const Square& square) {
  const auto rows = on_host(device_rows);
  const std::int64_t n = rows.extent(0), k = rows.extent(1);
  for (const std::int64_t i : {std::int64_t{0}, std::int64_t{5}, n / 7, n / 2, n - 1}) {
    std::vector<double> squares(each);
    for (std::int64_t j = 0; j < each; ++j) squares[j] = square(i, i / each * each + j);
    std::partial_sort(squares.begin(), squares.begin() + k, squares.end());
    for (std::int64_t place = 0; place < k; ++place) {
      if (rows(i, place) < 0 || std::abs(square(i, rows(i, place)) - squares[place]) > 1e-9 * squares[place]) {
        return state.SkipWithError("a row differs from brute force");
      }
    }
  }
  state.counters["points"] = static_cast<double>(n);
}

/// The queries are a second set, if there are any.
template <class Exec>
void time_knn(benchmark::State& state, const Workload& workload, int k, const Workload& others = {}) {
  const Exec exec;
  const bool two_sets = !others.positions.empty();
  const DeviceBatch<Exec> points(workload), queries(two_sets ? others : workload);
  const View<Exec, int**> neighbors("vicinal::perf::neighbors", points.n, k);
  const KnnSearch<Exec> search(exec, KnnCapacity{points.n, two_sets ? points.n : 0, points.systems});
  const KnnOptions options{k, SelfPair::include};
  const auto run = [&] {
    if (two_sets) return search(exec, queries.points(), points.points(), workload.cell, options, PaddedList{neighbors});
    search(exec, points.points(), workload.cell, options, PaddedList{neighbors});
  };
  time_work(state, exec, run);
  search.status().check(exec);
  check_nearest(state, neighbors, points.n / points.systems, [&](std::int64_t i, std::int64_t j) {
    return nearest_square(queries.workload.positions[i], points.workload.positions[j], workload.cell);
  });
}

template <class Exec>
void time_features(benchmark::State& state, int k) {
  constexpr std::int64_t systems = 32, each = 1024, d = 64;
  const Exec exec;
  std::mt19937_64 random(7);
  std::normal_distribution<float> normal;
  const auto x = tabulate<Exec, float>(systems * each, d, [&](std::int64_t, std::int64_t) { return normal(random); });
  const auto offsets = tabulate<Exec, int>(systems + 1, 1, [&](std::int64_t s, std::int64_t) { return s * each; });
  const View<Exec, int**> neighbors("vicinal::perf::neighbors", systems * each, k);
  const KnnSearch<Exec> search(exec, KnnCapacity{systems * each, 0, systems, d});
  const Points points{x, {}, {}, Kokkos::subview(offsets, Kokkos::ALL, 0)};
  const auto run = [&] { search(exec, points, {}, KnnOptions{k, SelfPair::include}, PaddedList{neighbors}); };
  time_work(state, exec, run);
  search.status().check(exec);
  const auto host = on_host(x);
  check_nearest(state, neighbors, each, [&](std::int64_t i, std::int64_t j) {
    double square = 0;
    for (int a = 0; a < d; ++a) square += std::pow(double{host(j, a)} - host(i, a), 2);
    return square;
  });
}

template <class Exec>
void time_sampling(benchmark::State& state, const Workload& workload) {
  const Exec exec;
  const DeviceBatch<Exec> points(workload);
  const std::int64_t each = points.n / points.systems, count = each / 4;
  const View<Exec, int*> indices("vicinal::perf::indices", count * points.systems);
  const FarthestPointSampling<Exec> sample(exec, SamplingCapacity{points.n, points.systems});
  const auto run = [&] { sample(exec, points.points(), workload.cell, SamplingOptions{count}, SampleList{indices}); };
  time_work(state, exec, run);
  sample.status().check(exec);

  // No point of the first system is further from the earlier samples than the last sample is.
  const auto found = on_host(indices);
  const auto& x = points.workload.positions;
  const auto gap = [&](std::int64_t point) {
    double least = HUGE_VAL;
    for (std::int64_t k = 0; k + 1 < count; ++k)
      least = std::min(least, nearest_square(x[found(k)], x[point], workload.cell));
    return least;
  };
  const double last = gap(found(count - 1));
  for (std::int64_t point = 0; point < each; point += each / 64) {
    if (gap(point) > last * (1 + 1e-9)) return state.SkipWithError("the last sample is not the farthest point");
  }
}

template <class Exec>
void register_knn_cases() {
  const auto add = [](const std::string& name, const std::function<void(benchmark::State&)>& body) {
    register_timed(std::string(Exec::name()) + "/" + name, body);
  };
  const auto add_knn = [&](const std::string& name, const std::function<Workload()>& make, int k = 16) {
    add("knn/" + name, [=](benchmark::State& state) { time_knn<Exec>(state, make(), k); });
  };
  add_knn("liquid64", [] { return liquid(64); });
  add_knn("liquid64_shuffled", [] { return shuffled(liquid(64)); });
  for (const std::string shape : {"uniform", "clustered", "surface", "line", "duplicates", "outliers"}) {
    add_knn(shape, [=] { return cloud(shape, 256000); });
    add("nearest/" + shape,
        [=](benchmark::State& state) { time_knn<Exec>(state, cloud(shape, 256000), 1, cloud(shape, 256000, 7)); });
  }
  add("nearest/beside_line",
      [](benchmark::State& state) { time_knn<Exec>(state, cloud("line", 256000), 1, cloud("uniform", 256000)); });
  add_knn("lattice", [] {
    Workload lattice = liquid(40);
    for (Position& x : lattice.positions)
      std::ranges::transform(x, x.begin(), [](double part) { return std::round(part / 0.84); });
    lattice.cell = Cell::cubic(80);
    return lattice;
  });
  for (const int k : {8, 32, 64, 256})
    add_knn("uniform_k" + std::to_string(k), [] { return cloud("uniform", 256000); }, k);
  for (int n = 64; n <= 1 << 20; n *= 4) add_knn("size/" + std::to_string(n), [=] { return cloud("uniform", n); });

  for (const auto& size : {std::pair{1024, 64}, {32, 4096}, {1, 131072}}) {
    const std::string name = std::to_string(size.first) + "x" + std::to_string(size.second);
    const auto make = [size] { return batch(size.first, size.second, 1, 0); };
    add_knn(name, make);
    add("nearest/" + name, [=](benchmark::State& state) {
      Workload queries = make();
      queries.positions = cloud("uniform", size.first * size.second).positions;
      time_knn<Exec>(state, make(), 1, queries);
    });
    add("fps/" + name, [=](benchmark::State& state) { time_sampling<Exec>(state, make()); });
  }
  add("fps/liquid20", [](benchmark::State& state) { time_sampling<Exec>(state, liquid(20)); });
  for (const int k : {20, 40}) {
    add("knn/features_k" + std::to_string(k), [=](benchmark::State& state) { time_features<Exec>(state, k); });
  }
}

}  // namespace

void register_knn() {
#define VICINAL_REGISTER(Exec) register_knn_cases<Exec>();
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)
}

}  // namespace vicinal::perf
