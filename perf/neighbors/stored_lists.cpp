// Verlet lists, trims and pair loops. A workload's own cutoff includes the skin of 0.3. Each result is checked.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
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

struct CentralLennardJones {
  template <class Real>
  KOKKOS_FUNCTION CentralTerm<Real> operator()(int /*i*/, int /*j*/, Real square) const {
    const Real r2 = 1 / square, r6 = r2 * r2 * r2;
    return {4 * r6 * (r6 - 1), r2 * r6 * (48 * r6 - 24)};
  }
};

namespace {

constexpr double skin = 0.3;

template <class Exec>
class Run {
 public:
  Run(benchmark::State& state, Workload workload, bool wide)
      : state_(state),
        workload_(std::move(workload)),
        cutoff_(workload_.cutoff -= skin),
        n_(std::ssize(workload_.positions)),
        doubles_(wide ? upload_positions<Exec, double>(workload_) : View<Exec, double**>()),
        floats_(wide ? View<Exec, float**>() : upload_positions<Exec, float>(workload_)),
        points_(wide ? Points{doubles_} : Points{floats_}),
        list_(make_verlet_list(exec_, points_, workload_.cell, {.cutoff = cutoff_, .skin = skin})) {}

  void time_update(Rebuild rule) {
    time([&] { update(rule); });
    const VerletStatistics done = list_.statistics(exec_);
    expect(done.rebuilds == (rule == Rebuild::force ? done.updates : 1), "wrong number of rebuilds");
    state_.counters["bytes_per_point"] =
        static_cast<double>(list_.bytes_needed(list_.capacity())) / static_cast<double>(n_);
    const auto pairs = trim_neighbors(exec_, list_, {});
    check_rows(pairs.offsets, pairs.j);
  }

  void time_trim(bool shifts) {
    time_edges(shifts, [&](const EdgeList& edges) { list_.trim(exec_, edges); });
  }

  /// A kept update and a trim, or else a fresh search, with the same outputs.
  void time_step(bool fresh, bool vectors) {
    const RadiusSearch search(exec_, {n_});
    time_edges(false, [&](EdgeList edges) {
      if (!vectors) edges.vectors = {};
      if (fresh) return search(exec_, points_, workload_.cell, {cutoff_}, edges);
      update(Rebuild::when_needed);
      list_.trim(exec_, edges);
    });
  }

  /// From a padded list of indices alone, in the given layout.
  template <class Layout>
  void time_foreign_trim() {
    const Kokkos::View<int**, Layout, typename Exec::memory_space> neighbors("neighbors", n_, 96);
    const View<Exec, int*> lengths("lengths", n_);
    // Ghosts would have no shifts either, and open space stands in for them.
    workload_.cell = {};
    RadiusSearch(exec_, {n_})(exec_, points_, {}, {cutoff_ + skin}, PaddedList{neighbors, lengths});
    update(Rebuild::force);
    const Trim trim(exec_, {n_});
    time_edges(false, [&](const EdgeList& edges) { trim(exec_, points_, {}, {neighbors, lengths}, {cutoff_}, edges); });
    trim.status().check(exec_);
  }

  void time_forces(bool over_bins) {
    const RadiusSearch search(exec_, {n_});
    time_and_check_forces(!over_bins, 1e-9, [&](const auto& forces) { sum_forces(search, over_bins, forces); });
  }

  template <class Potential>
  void time_central_forces(const Potential& potential, double tolerance, bool with_totals) {
    const View<Exec, double> energy("energy");
    const View<Exec, double[3][3]> virial("virial");
    time_and_check_forces(true, tolerance, [&](const auto& forces) {
      if (with_totals) return central_forces(exec_, list_, potential, forces, {energy, virial});
      central_forces(exec_, list_, potential, forces);
    });
  }

 private:
  void sum_forces(const RadiusSearch<Exec>& search, bool over_bins, const View<Exec, double**>& forces) {
    if (!over_bins) return reduce_neighbors(exec_, list_, LennardJones{}, forces);
    reduce_neighbors(exec_, search.pairs(points_, workload_.cell, {cutoff_}), LennardJones{}, forces);
  }

  /// `error` is the root mean square of the difference from another source's forces, over that of the forces.
  void time_and_check_forces(bool against_bins, double tolerance,
                             const std::function<void(const View<Exec, double**>&)>& work) {
    const View<Exec, double**> forces("forces", n_, 3), other("other", n_, 3);
    time([&] { work(forces); });
    sum_forces(RadiusSearch(exec_, {n_}), against_bins, other);
    const auto a = on_host(forces), b = on_host(other);
    double errors = 0, squares = 0;
    for (std::size_t k = 0; k < a.size(); ++k) {
      errors += std::pow(a.data()[k] - b.data()[k], 2);
      squares += std::pow(b.data()[k], 2);
    }
    expect((state_.counters["error"] = std::sqrt(errors / squares)) < tolerance, "the forces of two sources differ");
  }

  void update(Rebuild rule) {
    list_.update(exec_, points_, workload_.cell, {.cutoff = cutoff_, .skin = skin, .rebuild = rule});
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
    RadiusSearch(exec_, {n_})(exec_, points_, workload_.cell, {cutoff_ + skin}, NeighborCounts{.total = total});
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
  double cutoff_;
  std::int64_t n_;
  View<Exec, double**> doubles_;
  View<Exec, float**> floats_;
  Points points_;
  VerletList<Exec> list_;
};

/// The same points, a thousand cells and a fraction of one from the origin.
Workload moved(Workload workload) {
  for (Position& x : workload.positions) {
    for (int a = 0; a < 3; ++a) x[a] += 1000.37 * workload.cell.vectors[a][a];
  }
  return workload;
}

/// Liquid in 32 drops, and between them a vapour of one point in 31.
Workload drops_in_vapor(Workload workload) {
  const double wave = 4 * std::numbers::pi / workload.cell.vectors[0][0];
  std::erase_if(workload.positions, [wave, k = 0](const Position& x) mutable {
    return std::sin(wave * x[0]) * std::sin(wave * x[1]) * std::sin(wave * x[2]) < 0.1 && ++k % 31 != 0;
  });
  return workload;
}

Workload with_cutoff(Workload workload, double cutoff) {
  workload.cutoff = cutoff;
  return workload;
}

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
      {"forces_bins", [](Run<Exec>& run) { run.time_forces(true); }},
      {"central", [](Run<Exec>& run) { run.time_central_forces(CentralLennardJones{}, 1e-9, false); }},
      {"central_totals", [](Run<Exec>& run) { run.time_central_forces(CentralLennardJones{}, 1e-9, true); }},
      {"central_mixed",
       [](Run<Exec>& run) { run.time_central_forces(MixedPrecision{CentralLennardJones{}}, 1e-5, false); }},
      {"edges_kept", [](Run<Exec>& run) { run.time_step(false, false); }},
      {"edges_fresh", [](Run<Exec>& run) { run.time_step(true, false); }},
      {"vectors_kept", [](Run<Exec>& run) { run.time_step(false, true); }},
      {"vectors_fresh", [](Run<Exec>& run) { run.time_step(true, true); }}};
  const std::pair<const char*, Workload (*)()> workloads[] = {
      {"liquid4", [] { return liquid(4); }},
      {"liquid10", [] { return liquid(10); }},
      {"liquid20", [] { return liquid(20); }},
      {"liquid64", [] { return liquid(64); }},
      {"liquid64_shuffled", [] { return shuffled(liquid(64)); }},
      {"liquid64_unwrapped", [] { return unwrapped(liquid(64)); }},
      {"liquid64_moved", [] { return moved(liquid(64)); }},
      {"liquid64_drops", [] { return drops_in_vapor(liquid(64)); }},
      {"liquid40_long", [] { return with_cutoff(liquid(40), 3.85); }}};
  for (const bool wide : {false, true}) {
    for (const auto& workload : workloads) {
      for (const auto& operation : operations) {
        const std::string name =
            std::string(Exec::name()) + (wide ? "/f64/" : "/f32/") + operation.first + "/" + workload.first;
        if (name.find("major/") != std::string::npos && !name.ends_with("0") && !name.ends_with("4")) continue;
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
