// The radius search on the standard workloads. Each time includes binning, and each result is checked.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <optional>
#include <string>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/vicinal.hpp>

#include "device_workload.hpp"
#include "search_cases.hpp"
#include "search_inputs.hpp"
#include "timing.hpp"

namespace vicinal::perf {
namespace {

/// Where a row lies among the entries of a list.
struct RowPlace {
  std::int64_t first, length;
};

template <class Exec, class Scalar>
class SearchRun {
 public:
  SearchRun(benchmark::State& state, const SearchCase& spec)
      : state_(state),
        spec_(spec),
        workload_(spec.make()),
        n_(std::ssize(workload_.positions)),
        inputs_(spec, workload_, Scalar{}),
        capacity_{.points = n_, .systems = std::max<std::int64_t>(std::ssize(workload_.offsets) - 1, 1)},
        search_(exec_, capacity_) {}

  void measure() {
    const std::int64_t pairs = spec_.output == Output::padded   ? measure_padded()
                               : spec_.output == Output::counts ? measure_counts()
                                                                : measure_packed();
    search_.status().check(exec_);

    state_.counters["points"] = static_cast<double>(n_);
    state_.counters["pairs"] = static_cast<double>(pairs);
    state_.counters["output_bytes"] = static_cast<double>(output_bytes_);
    state_.counters["scratch_per_point"] =
        static_cast<double>(search_.bytes_needed(capacity_)) / static_cast<double>(n_);
  }

 private:
  template <class T>
  using View = perf::View<Exec, T>;

  /// Returns the number of pairs, as do the next two.
  std::int64_t measure_padded() {
    const std::int64_t multiple = spec_.quantities.shifts ? 32 : 8;
    const std::int64_t width = (longest_row() + multiple - 1) / multiple * multiple;
    const auto neighbors = allocate<int**>(n_, width);
    const auto lengths = allocate<int*>(n_);
    const auto shifts = allocate_if<int***>(spec_.quantities.shifts, n_, width, 3);
    time(PaddedList{.neighbors = neighbors, .lengths = lengths, .shifts = shifts});

    const auto length = on_host(lengths);
    check(neighbors.data(), shifts.data(), [&](std::int64_t i) { return RowPlace{i * width, length(i)}; });
    return std::accumulate(length.data(), length.data() + n_, std::int64_t{0});
  }

  std::int64_t measure_packed() {
    const View<std::int64_t*> total("vicinal::perf::total", 1);
    run_into(NeighborCounts{.total = total});
    const std::int64_t pairs = on_host(total)(0);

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
    check(j.data(), shifts.data(), [&](std::int64_t row) { return RowPlace{start(row), start(row + 1) - start(row)}; });
    return pairs;
  }

  std::int64_t measure_counts() {
    const auto counts = allocate<int*>(n_);
    time(NeighborCounts{counts});

    const auto count = on_host(counts);
    for (const std::int64_t i : checked_rows()) {
      if (count(i) != std::ssize(expected_row(spec_, workload_, i)))
        state_.SkipWithError("a count differs from brute force");
    }
    return std::accumulate(count.data(), count.data() + n_, std::int64_t{0});
  }

  std::int64_t longest_row() {
    // Counts are taken before truncation, which in a dense cloud would cost far more than the search that is timed.
    if (spec_.options.max_neighbors) return *spec_.options.max_neighbors;
    const View<int*> counts("vicinal::perf::counts", n_);
    run_into(NeighborCounts{counts});
    const auto count = on_host(counts);
    return *std::max_element(count.data(), count.data() + n_);
  }

  template <class List>
  void run_into(const List& list) const {
    search_(exec_, inputs_.points, inputs_.cells, inputs_.options, list);
  }

  template <class List>
  void time(const List& list) {
    time_work(state_, exec_, std::function<void()>([&] { run_into(list); }));
  }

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

  std::array<std::int64_t, 6> checked_rows() const { return {0, n_ / 7, n_ / 3, n_ / 2, n_ - 2, n_ - 1}; }

  /// Compares some rows with brute force. Both arrays are on the device, and `shifts` is null if none are stored.
  void check(int* indices, int* shifts, const std::function<RowPlace(std::int64_t)>& place) const {
    using Entry = std::pair<std::int64_t, std::array<int, 3>>;
    for (const std::int64_t i : checked_rows()) {
      const auto [first, length] = place(i);
      std::vector<Entry> found(length), expected;
      const auto j = on_host(View<int*>(indices + first, length));
      for (std::int64_t k = 0; k < length; ++k) found[k].first = j(k);
      if (shifts != nullptr) {
        const auto s = on_host(View<int*>(shifts + 3 * first, 3 * length));
        for (std::int64_t k = 0; k < length; ++k) found[k].second = {s(3 * k), s(3 * k + 1), s(3 * k + 2)};
      }
      if (spec_.options.order != RowOrder::sorted) std::sort(found.begin(), found.end());

      for (const Neighbor& pair : expected_row(spec_, workload_, i)) {
        expected.emplace_back(pair.j, shifts != nullptr ? pair.shift : std::array<int, 3>{});
      }
      if (found != expected) state_.SkipWithError("a row differs from brute force");
    }
  }

  Exec exec_;
  benchmark::State& state_;
  SearchCase spec_;
  Workload workload_;
  std::int64_t n_;
  SearchInputs<Exec> inputs_;
  SearchCapacity capacity_;
  RadiusSearch<Exec> search_;
  std::size_t output_bytes_ = 0;
};

template <class Exec, class Scalar>
void register_cases(const std::string& precision, const std::vector<SearchCase>& cases) {
  for (const SearchCase& spec : cases) {
    const std::string name = std::string(Exec::name()) + "/" + precision + "/" + spec.name;
    register_timed(name, [spec](benchmark::State& state) { SearchRun<Exec, Scalar>(state, spec).measure(); });
  }
}

}  // namespace

void register_radius_search(const std::optional<Workload>& from_file) {
  const std::vector<SearchCase> cases = from_file ? form_cases(*from_file) : search_cases();
#define VICINAL_REGISTER(Exec)               \
  register_cases<Exec, float>("f32", cases); \
  register_cases<Exec, double>("f64", cases);
  VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)
}

}  // namespace vicinal::perf
