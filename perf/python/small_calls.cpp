// Calls so small that their launches are most of the time. perf/python/compare.py makes the same ones.

#include <map>

#include <vicinal/vicinal.hpp>

#include "timing.hpp"

namespace vicinal::perf {
namespace {

template <class Exec>
void time_small_call(benchmark::State& state, const std::string& operation) {
  constexpr int n = 1000, groups = 100;
  const Exec exec;
  const auto table = [&]<class T>(T, int rows, int columns) {
    return Kokkos::View<T**, Kokkos::LayoutRight, Exec>("vicinal::perf::array", rows, columns);
  };
  const auto x = table(0.0F, n, 3), sums = table(0.0F, groups, 3), values = table(0.0F, n, 16);
  const auto neighbors = table(0, n, 32), index = table(0, n, 1);
  const auto host_x = Kokkos::create_mirror_view(x);
  const auto host_index = Kokkos::create_mirror_view(index);
  for (int k = 0; k < n; ++k) {
    for (int a = 0, rest = k; a < 3; ++a, rest /= 10) host_x(k, a) = static_cast<float>(rest % 10);
    host_index(k, 0) = k % groups;
  }
  Kokkos::deep_copy(x, host_x);
  Kokkos::deep_copy(index, host_index);

  const RadiusSearch<Exec> search(exec, SearchCapacity{n});
  const KnnSearch<Exec> knn(exec, KnnCapacity{n});
  const Scatter<Exec> scatter(exec, ByIndex{index, groups});
  const Harmonics harmonics(3);
  const std::map<std::string, std::function<void()>> calls = {
      {"radius", [&] { search(exec, x, Cells(), RadiusOptions{1.5}, PaddedList{neighbors}); }},
      {"knn", [&] { knn(exec, x, Cells(), KnnOptions{8}, PaddedList{neighbors}); }},
      {"sum", [&] { scatter.sum(exec, x, sums); }},
      {"harmonics", [&] { harmonics(exec, EdgeVectors{x}, HarmonicsOutput{values}); }}};
  const auto& call = calls.at(operation);

  time_work(state, exec, call);
  for (const Status& status : {search.status(), knn.status(), scatter.status()}) status.check(exec);
}

}  // namespace

void register_small_calls() {
  using Exec = Kokkos::DefaultExecutionSpace;
  for (const std::string operation : {"radius", "knn", "sum", "harmonics"}) {
    register_timed(std::string(Exec::name()) + "/small/" + operation,
                   [operation](benchmark::State& state) { time_small_call<Exec>(state, operation); });
  }
}

}  // namespace vicinal::perf
