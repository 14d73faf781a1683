// The radius search on the standard workloads. Each time includes binning, and each result is checked.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <functional>
#include <string>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/vicinal.hpp>

#include "device_workload.hpp"
#include "filters.hpp"
#include "timing.hpp"

namespace vicinal::perf {
namespace {

enum class Output { padded, csr, edges };

struct Case {
  std::string name;
  std::function<Workload()> make;
  Output output = Output::padded;
  PairQuantities quantities = {};
  RadiusOptions options = {};
  Filters filters = {};
};

std::vector<Case> cases() {
  const auto of = [](int n) { return [n] { return liquid(n); }; };
  const auto filtered = [](const std::string& name, int n, const Filters& filters, Output output = Output::padded) {
    const auto make = [n] {
      Workload workload = liquid(n);
      workload.cutoff = 2.5;
      return workload;
    };
    return Case{"filter/liquid" + std::to_string(n) + "_" + name, make, output, {}, {}, filters};
  };
  const PairQuantities geometry = {.shifts = true, .vectors = true};
  return {
      {"liquid10", of(10)},
      {"liquid20", of(20)},
      {"liquid20_half", of(20), Output::padded, {}, {.kind = ListKind::half}},
      {"liquid20_sorted", of(20), Output::padded, {}, {.order = RowOrder::sorted}},
      {"liquid20_edges", of(20), Output::edges},
      {"liquid20_edges_distances", of(20), Output::edges, {.distances = true}},
      {"liquid20_edges_shifts_vectors", of(20), Output::edges, geometry},
      {"liquid40", of(40)},
      {"liquid40_csr", of(40), Output::csr},
      {"liquid40_droplet", [] { return droplet(liquid(40)); }},
      {"liquid40_outlier", [] { return with_outlier(liquid(40)); }},
      {"liquid40_clump_csr", [] { return with_clump(liquid(40)); }, Output::csr},
      {"slab", [] { return liquid(180, 180, 2); }},
      {"liquid64", of(64)},
      {"liquid64_shuffled", [] { return shuffled(liquid(64)); }},
      {"liquid64_triclinic", [] { return triclinic(liquid(64)); }},
      {"liquid64_sorted", of(64), Output::padded, {}, {.order = RowOrder::sorted}},
      {"liquid64_half", of(64), Output::padded, {}, {.kind = ListKind::half}},
      {"liquid64_nearest32", of(64), Output::padded, {}, {.max_neighbors = 32}},
      {"liquid64_csr", of(64), Output::csr},
      {"liquid64_edges_shifts_vectors", of(64), Output::edges, geometry},
      {"batch1024x64", [] { return batch(1024, 64, 8.6, 5); }},
      {"batch32x4096", [] { return batch(32, 4096, 1, 0.1); }},
      {"batch1x131072", [] { return batch(1, 131072, 53.75, 2.8); }},
      filtered("none", 20, {}),
      filtered("types4", 20, {.types = 4}),
      filtered("exclusions4", 20, {.exclusions = 4}),
      filtered("none", 64, {}),
      filtered("types4", 64, {.types = 4}),
      filtered("types100", 64, {.types = 100}),
      filtered("exclusions4", 64, {.exclusions = 4}),
      filtered("exclusions16", 64, {.exclusions = 16}),
      filtered("types4_exclusions4", 64, {.types = 4, .exclusions = 4}),
      filtered("radii", 64, {.radii = true}),
      filtered("lower", 64, {.lower_cutoff = 1}),
      filtered("none_csr", 64, {}, Output::csr),
      filtered("types4_csr", 64, {.types = 4}, Output::csr),
      filtered("exclusions4_csr", 64, {.exclusions = 4}, Output::csr),
  };
}

template <class Exec, class Scalar>
class SearchRun {
 public:
  explicit SearchRun(const Case& spec) : spec_(spec), workload_(spec.make()), n_(std::ssize(workload_.positions)) {
    spec_.options.cutoff = workload_.cutoff;
    positions_ = upload_positions<Exec, Scalar>(workload_);
    if (!workload_.offsets.empty()) {
      const Kokkos::View<std::int64_t*, Kokkos::HostSpace> offsets(workload_.offsets.data(), workload_.offsets.size());
      Kokkos::deep_copy(batch_offsets_ = allocate<std::int64_t*>(offsets.size()), offsets);
    }
  }

  void measure(benchmark::State& state) {
    const SearchCapacity capacity{.points = n_,
                                  .systems = std::max<std::int64_t>(std::ssize(workload_.offsets) - 1, 1)};
    const RadiusSearch search(exec_, capacity);
    Points points{.positions = positions_, .offsets = batch_offsets_};
    const DeviceFilters<Exec> filters(spec_.filters, n_, workload_.cutoff, points, spec_.options.filter);
    const auto run_into = [&](const auto& list) { search(exec_, points, workload_.cell, spec_.options, list); };

    const auto counts = allocate<int*>(n_);
    run_into(NeighborCounts{counts});
    const auto sizes = on_host(counts);
    std::int64_t pairs = 0, longest = 0;
    for (std::int64_t i = 0; i < n_; ++i) {
      const std::int64_t size = std::min<std::int64_t>(sizes(i), spec_.options.max_neighbors.value_or(INT64_MAX));
      pairs += size;
      longest = std::max(longest, size);
    }

    const auto time = [&](const auto& list) { time_work(state, exec_, [&] { run_into(list); }); };
    output_bytes_ = 0;
    if (spec_.output == Output::padded) {
      const auto neighbors = allocate<int**>(n_, (longest + 7) / 8 * 8);
      const auto lengths = allocate<int*>(n_);
      time(PaddedList{neighbors, lengths});
      const auto length = on_host(lengths);
      check(state, neighbors, [&](std::int64_t i) { return std::pair{i * neighbors.extent_int(1), length(i)}; });
    } else {
      const auto offsets = allocate<std::int64_t*>(n_ + 1);
      const auto j = allocate<int*>(pairs);
      const auto i = allocate_if<int*>(spec_.output == Output::edges, pairs);
      const auto shifts = allocate_if<int**>(spec_.quantities.shifts, pairs, 3);
      const auto vectors = allocate_if<Scalar**>(spec_.quantities.vectors, pairs, 3);
      const auto distances = allocate_if<Scalar*>(spec_.quantities.distances, pairs);
      if (spec_.output == Output::csr) {
        time(CsrList{offsets, j, {}, shifts, vectors, distances});
      } else {
        time(EdgeList{i, j, {}, offsets, {}, shifts, vectors, distances});
      }
      const auto start = on_host(offsets);
      check(state, j, [&](std::int64_t row) { return std::pair{start(row), start(row + 1) - start(row)}; });
    }
    search.status().check(exec_);

    state.counters["points"] = static_cast<double>(n_);
    state.counters["pairs"] = static_cast<double>(pairs);
    state.counters["output_bytes"] = static_cast<double>(output_bytes_);
    state.counters["scratch_per_point"] = static_cast<double>(search.bytes_needed(capacity)) / static_cast<double>(n_);
  }

 private:
  template <class T>
  using View = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

  template <class T, class... Extents>
  View<T> allocate(Extents... extents) {
    View<T> view(Kokkos::view_alloc(exec_, "vicinal::perf::array"), extents...);
    output_bytes_ += view.size() * sizeof(typename View<T>::value_type);
    return view;
  }

  template <class T, class... Extents>
  View<T> allocate_if(bool wanted, Extents... extents) {
    return wanted ? allocate<T>(extents...) : View<T>();
  }

  /// Compares some rows with brute force. place(i) gives the first entry and the length of a row.
  template <class Indices, class Place>
  void check(benchmark::State& state, const Indices& indices, const Place& place) const {
    for (const std::int64_t i : {std::int64_t{0}, n_ / 7, n_ / 3, n_ / 2, n_ - 2, n_ - 1}) {
      const auto [first, length] = place(i);
      const auto row = on_host(View<int*>(indices.data() + first, length));
      std::vector<std::int64_t> found(row.data(), row.data() + length),
          expected = neighbors_of(workload_, i, [&](std::int64_t j, double distance) {
            return spec_.filters.keep(i, j, distance, workload_.cutoff);
          });
      if (spec_.options.order != RowOrder::sorted) std::sort(found.begin(), found.end());
      if (spec_.options.kind == ListKind::half) std::erase_if(expected, [&](std::int64_t j) { return j < i; });
      if (std::ssize(found) !=
              std::min<std::int64_t>(std::ssize(expected), spec_.options.max_neighbors.value_or(INT64_MAX)) ||
          !std::includes(expected.begin(), expected.end(), found.begin(), found.end())) {
        state.SkipWithError("a row differs from brute force");
      }
    }
  }

  Exec exec_;
  Case spec_;
  Workload workload_;
  std::int64_t n_;
  std::size_t output_bytes_ = 0;
  View<Scalar**> positions_;
  View<std::int64_t*> batch_offsets_;
};

template <class Exec, class Scalar>
void register_cases(const std::string& precision) {
  for (const Case& spec : cases()) {
    const std::string name = std::string(Exec::name()) + "/" + precision + "/" + spec.name;
    register_timed(name, [spec](benchmark::State& state) { SearchRun<Exec, Scalar>(spec).measure(state); });
  }
}

}  // namespace

void register_radius_search() {
#define VICINAL_REGISTER(Exec)        \
  register_cases<Exec, float>("f32"); \
  register_cases<Exec, double>("f64");
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)
}

}  // namespace vicinal::perf
