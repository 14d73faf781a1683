// The spatial sort, the reverse index and the forces, on a liquid at cutoff 2.5 in float. Each result is checked, and
// `floor_bytes` is what the inputs and outputs alone must move.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/vicinal.hpp>

#include "timing.hpp"
#include "workloads.hpp"

namespace vicinal::perf {
namespace {

constexpr double edge_cutoff = 2.5;

struct ForceCase {
  const char* name;
  ListKind kind;
  bool reverse, virial, point_virial;
};

constexpr ForceCase force_cases[] = {
    {"forces_reverse", ListKind::full, true, false, false},
    {"forces_reverse_virial", ListKind::full, true, true, false},
    {"forces_reverse_point_virial", ListKind::full, true, true, true},
    {"forces_sort_virial", ListKind::full, false, true, false},
    {"forces_half_virial", ListKind::half, false, true, false},
};

template <class Any>
auto on_host(const Any& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

template <class... Views>
double bytes_of(const Views&... views) {
  return static_cast<double>(((views.size() * sizeof(typename Views::value_type)) + ...));
}

template <class Exec>
class HelperRun {
 public:
  HelperRun(benchmark::State& state, const Workload& workload)
      : state_(state), cell_(workload.cell), n_(std::ssize(workload.positions)), x_(allocate<float**>(n_, 3)) {
    const auto host = Kokkos::create_mirror_view(x_);
    for (std::int64_t i = 0; i < n_; ++i) {
      for (int a = 0; a < 3; ++a) host(i, a) = static_cast<float>(workload.positions[i][a]);
    }
    Kokkos::deep_copy(x_, host);
    state_.counters["points"] = static_cast<double>(n_);
  }

  void sort(bool times_permute) {
    const auto order = allocate<int*>(n_);
    const auto sorted = allocate<float**>(n_, 3);
    const SpatialSort plan(exec_, {n_});
    const std::function<void()> find = [&] { plan(exec_, x_, cell_, {edge_cutoff}, {order}); };
    const std::function<void()> move = [&] { permute(exec_, order, x_, sorted, plan.status()); };
    find();
    time(times_permute ? move : find, bytes_of(x_, order) + (times_permute ? bytes_of(sorted) : 0));
    move();
    plan.status().check(exec_);

    const auto places = on_host(order);
    const auto x = on_host(sorted);
    std::vector<bool> seen(n_);
    double path = 0;
    for (std::int64_t k = 0; k < n_; ++k) {
      seen.at(places(k)) = true;
      if (k == 0) continue;
      const auto step = [&](int a) { return std::remainder(x(k, a) - x(k - 1, a), cell_.vectors[a][a]); };
      path += std::hypot(step(0), step(1), step(2));
    }
    expect(std::count(seen.begin(), seen.end(), true) == n_ && path < edge_cutoff * static_cast<double>(n_));
  }

  void reverse() {
    const auto pairs = radius_neighbors(exec_, x_, cell_, {edge_cutoff}, {.shifts = true});
    const auto reverse = allocate<int*>(pairs.size());
    const ReverseEdges plan(exec_, {n_, pairs.size()});
    time([&] { plan(exec_, pairs, reverse); }, bytes_of(pairs.offsets, pairs.j, pairs.shifts, reverse));
    plan.status().check(exec_);

    const auto i = on_host(pairs.i), j = on_host(pairs.j), found = on_host(reverse);
    for (std::int64_t e = 0; e < pairs.size(); e += 101) expect(i(found(e)) == j(e) && j(found(e)) == i(e));
    state_.counters["pairs"] = static_cast<double>(pairs.size());
  }

  void forces(const ForceCase& spec) {
    const auto pairs = radius_neighbors(exec_, x_, cell_, {edge_cutoff, spec.kind}, {.vectors = true});
    const auto gradients = allocate<float**>(pairs.size(), 3), forces = allocate<float**>(n_, 3);
    Kokkos::deep_copy(exec_, gradients, pairs.vectors);  // Springs.
    const auto reverse = spec.reverse ? reverse_edges(exec_, pairs) : decltype(reverse_edges(exec_, pairs))();
    const auto virial = spec.virial ? allocate<double**>(3, 3) : View<double**>();
    const auto by_point = spec.point_virial ? allocate<float***>(n_, 3, 3) : View<float***>();
    const EdgeForces plan(exec_, {n_, spec.reverse ? 0 : pairs.size()});
    const double bytes = bytes_of(pairs.offsets, pairs.j, gradients, reverse, forces, by_point);
    time([&] { plan(exec_, pairs, gradients, {forces, virial, by_point}, {reverse}); },
         bytes + (spec.virial ? bytes_of(pairs.vectors) : 0));
    plan.status().check(exec_);

    const auto i = on_host(pairs.i), j = on_host(pairs.j);
    const auto g = on_host(gradients), found = on_host(forces);
    std::vector<double> along_z(n_);
    double w_zz = 0;
    for (std::int64_t e = 0; e < pairs.size(); ++e) {
      const double part = g(e, 2);
      along_z[i(e)] += part;
      along_z[j(e)] -= part;
      w_zz -= part * part;
    }
    for (std::int64_t k = 0; k < n_; ++k) expect(std::abs(found(k, 2) - along_z[k]) < 1e-4);
    if (spec.virial) expect(std::abs(on_host(virial)(2, 2) / w_zz - 1) < 1e-9);
    state_.counters["pairs"] = static_cast<double>(pairs.size());
  }

 private:
  template <class T>
  using View = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

  template <class T, class... Extents>
  View<T> allocate(Extents... extents) const {
    return View<T>(Kokkos::view_alloc(exec_, "vicinal::perf::array"), extents...);
  }

  void time(const std::function<void()>& work, double bytes) {
    time_work(state_, exec_, work);
    state_.counters["floor_bytes"] = bytes;
  }

  void expect(bool right) {
    if (!right) state_.SkipWithError("the result differs from a plain loop");
  }

  Exec exec_;
  benchmark::State& state_;
  Cell cell_;
  std::int64_t n_;
  View<float**> x_;
};

template <class Exec>
void register_cases(int size) {
  using Measure = std::function<void(HelperRun<Exec>&)>;
  const auto add = [&](const std::string& job, bool shuffle, const Measure& measure) {
    const std::string name = std::string(Exec::name()) + "/f32/helpers/liquid" + std::to_string(size) + "_" + job;
    const auto run_case = [=](benchmark::State& state) {
      HelperRun<Exec> run(state, shuffle ? shuffled(liquid(size)) : liquid(size));
      measure(run);
    };
    benchmark::RegisterBenchmark(name.c_str(), run_case)->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
  };
  add("spatial_sort", true, [](HelperRun<Exec>& run) { run.sort(false); });
  add("permute", true, [](HelperRun<Exec>& run) { run.sort(true); });
  add("reverse", false, [](HelperRun<Exec>& run) { run.reverse(); });
  for (const ForceCase& spec : force_cases) add(spec.name, false, [spec](HelperRun<Exec>& run) { run.forces(spec); });
}

}  // namespace

void register_edge_helpers() {
#define VICINAL_REGISTER(Exec) register_cases<Exec>(size);
  for (const int size : {20, 64}) {
    VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)
  }
}

}  // namespace vicinal::perf
