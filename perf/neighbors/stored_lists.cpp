// Verlet lists, trims and callbacks, on liquids with cutoff 2.5 and skin 0.3. Each result is checked.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/vicinal.hpp>

#include "brute_force.hpp"
#include "device_workload.hpp"
#include "timing.hpp"

namespace vicinal::perf {

struct LennardJones {
  using Vector = Kokkos::Array<double, 3>;

  KOKKOS_FUNCTION Vector operator()(int /*i*/, int /*j*/, const Vector& r, double square) const {
    const double r2 = 1 / square, r6 = r2 * r2 * r2, pull = r2 * r6 * (24 - 48 * r6);
    return {pull * r[0], pull * r[1], pull * r[2]};
  }
};

namespace {

constexpr double cutoff = 2.5, skin = 0.3;
constexpr int width = 96;

template <class Exec>
class Run {
 public:
  Run(benchmark::State& state, Workload workload, bool wide)
      : state_(state), workload_(std::move(workload)), n_(std::ssize(workload_.positions)), list_(exec_, {n_, width}) {
    workload_.cutoff = cutoff;
    if (wide) {
      points_.positions = doubles_ = upload_positions<Exec, double>(workload_);
    } else {
      points_.positions = floats_ = upload_positions<Exec, float>(workload_);
    }
    update(Rebuild::when_needed);
  }

  void time_update(Rebuild rule) {
    time([&] { update(rule); });
    const VerletStatistics done = list_.statistics(exec_);
    expect(done.rebuilds == (rule == Rebuild::force ? done.updates : 1), "wrong number of rebuilds");
    const auto pairs = trim_neighbors(exec_, list_, {});
    check_rows(pairs.offsets, pairs.j);
  }

  void time_trim(bool shifts) {
    time_edges(shifts, [&](const EdgeList& edges) { list_.trim(exec_, edges); });
  }

  /// From a padded list of indices alone, in the given layout.
  template <class Layout>
  void time_foreign_trim() {
    const Kokkos::View<int**, Layout, typename Exec::memory_space> neighbors("neighbors", n_, width);
    const View<Exec, int*> lengths("lengths", n_);
    // Ghosts would have no shifts either, and open space stands in for them.
    workload_.cell = {};
    RadiusSearch(exec_, {n_})(exec_, points_, {}, {cutoff + skin}, PaddedList{neighbors, lengths});
    update(Rebuild::force);
    const Trim trim(exec_, {n_});
    time_edges(false, [&](const EdgeList& edges) { trim(exec_, points_, {}, {neighbors, lengths}, {cutoff}, edges); });
    trim.status().check(exec_);
  }

  void time_forces(bool over_bins) {
    const View<Exec, double**> forces("forces", n_, 3), other("other", n_, 3);
    const RadiusSearch search(exec_, {n_});
    const auto reduce = [&](bool bins, const auto& result) {
      if (bins) return reduce_neighbors(exec_, search.pairs(points_, workload_.cell, {cutoff}), LennardJones{}, result);
      reduce_neighbors(exec_, list_, LennardJones{}, result);
    };
    time([&] { reduce(over_bins, forces); });
    reduce(!over_bins, other);
    const auto a = on_host(forces), b = on_host(other);
    const auto close = [](double x, double y) { return x != 0 && std::abs(x - y) <= 1e-7 * (1 + std::abs(x)); };
    expect(std::equal(a.data(), a.data() + a.size(), b.data(), close), "the list and the bins give different forces");
  }

 private:
  void update(Rebuild rule) {
    list_.update(exec_, points_, workload_.cell, {.cutoff = cutoff, .skin = skin, .rebuild = rule});
  }

  void time(const std::function<void()>& work) {
    time_work(state_, exec_, work);
    list_.status().check(exec_);
  }

  void expect(bool holds, const char* otherwise) {
    if (!holds) state_.SkipWithError(otherwise);
  }

  void time_edges(bool with_shifts, const std::function<void(const EdgeList&)>& trim) {
    const View<Exec, std::int64_t> total("total");
    RadiusSearch(exec_, {n_})(exec_, points_, workload_.cell, {cutoff + skin}, NeighborCounts{.total = total});
    const std::int64_t stored = on_host(total)();
    list_.trim(exec_, NeighborCounts{.total = total});
    const std::int64_t pairs = on_host(total)(), real = points_.positions.array.element_size;

    const View<Exec, int*> i("i", pairs), j("j", pairs);
    const View<Exec, std::int64_t*> offsets("offsets", n_ + 1);
    const View<Exec, int**> shifts("shifts", with_shifts ? pairs : 0, 3);
    const View<Exec, float**> floats("vectors", real == 4 ? pairs : 0, 3);
    const View<Exec, double**> doubles("vectors", real == 8 ? pairs : 0, 3);
    const EdgeList edges{.i = i,
                         .j = j,
                         .offsets = offsets,
                         .shifts = with_shifts ? shifts : IntegersOut{},
                         .vectors = real == 4 ? RealsOut(floats) : doubles};
    time([&] { trim(edges); });
    check_rows(offsets, j);
    state_.counters["pairs"] = static_cast<double>(pairs);
    state_.counters["input_bytes"] = static_cast<double>(4 * stored + (4 + 3 * real) * n_);
    state_.counters["output_bytes"] = static_cast<double>((8 + 3 * real + (with_shifts ? 12 : 0)) * pairs + 8 * n_);
  }

  void check_rows(const View<Exec, std::int64_t*>& offsets, const View<Exec, int*>& j) {
    const auto start = on_host(offsets);
    for (const std::int64_t i : {std::int64_t{0}, n_ / 7, n_ / 3, n_ - 1}) {
      const auto row = on_host(Kokkos::subview(j, std::pair{start(i), start(i + 1)}));
      std::vector<std::int64_t> found(row.data(), row.data() + row.size());
      std::ranges::sort(found);
      expect(std::ranges::equal(found, neighbors_of(workload_, i), {}, {}, &Neighbor::j),
             "a row differs from brute force");
    }
  }

  Exec exec_;
  benchmark::State& state_;
  Workload workload_;
  std::int64_t n_;
  View<Exec, float**> floats_;
  View<Exec, double**> doubles_;
  Points points_;
  VerletList<Exec> list_;
};

template <class Exec>
void register_cases() {
  const std::pair<const char*, void (*)(Run<Exec>&)> operations[] = {
      {"verlet_keep", [](Run<Exec>& run) { run.time_update(Rebuild::when_needed); }},
      {"verlet_rebuild", [](Run<Exec>& run) { run.time_update(Rebuild::force); }},
      {"trim", [](Run<Exec>& run) { run.time_trim(false); }},
      {"trim_shifts", [](Run<Exec>& run) { run.time_trim(true); }},
      {"trim_row_major", [](Run<Exec>& run) { run.template time_foreign_trim<Kokkos::LayoutRight>(); }},
      {"trim_column_major", [](Run<Exec>& run) { run.template time_foreign_trim<Kokkos::LayoutLeft>(); }},
      {"forces_list", [](Run<Exec>& run) { run.time_forces(false); }},
      {"forces_bins", [](Run<Exec>& run) { run.time_forces(true); }}};
  const std::pair<const char*, Workload (*)()> workloads[] = {
      {"liquid20", [] { return liquid(20); }},
      {"liquid64", [] { return liquid(64); }},
      {"liquid64_shuffled", [] { return shuffled(liquid(64)); }},
      {"liquid64_unwrapped", [] { return unwrapped(liquid(64)); }}};
  for (const bool wide : {false, true}) {
    for (const auto& workload : workloads) {
      for (const auto& operation : operations) {
        const std::string name =
            std::string(Exec::name()) + (wide ? "/f64/" : "/f32/") + operation.first + "/" + workload.first;
        if (name.ends_with("major/liquid64_unwrapped")) continue;  // In open space, those points have no neighbours.
        register_timed(name, [=](benchmark::State& state) {
          Run<Exec> run(state, workload.second(), wide);
          operation.second(run);
        });
      }
    }
  }
}

}  // namespace

void register_stored_lists() {
#define VICINAL_REGISTER(Exec) register_cases<Exec>();
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)
}

}  // namespace vicinal::perf
