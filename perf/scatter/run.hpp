#pragma once

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <vicinal/scatter.hpp>

#include "scatter/inputs.hpp"
#include "timing.hpp"

namespace vicinal::perf {

/// One feature of one group, summed up by a plain loop over the index.
struct GroupProbe {
  std::int64_t group, feature;
  std::int64_t last = -1, arg = -1;  ///< Entries.
  double count = 0, sum = 0, squares = 0, max = -2;
  double exps = 0, weighted = 0;  ///< The sums of exp(x) and of x exp(x).

  void add(std::int64_t entry, double x) {
    last = entry;
    if (x > max) arg = entry;
    max = std::max(max, x);
    count += 1;
    sum += x;
    squares += x * x;
    exps += std::exp(x);
    weighted += x * std::exp(x);
  }
};

/// The arrays of one workload, and the timing and checking of an operation on them.
template <class Exec, class T>
class ScatterRun {
 public:
  explicit ScatterRun(const ScatterShape& shape)
      : shape_(shape),
        index_(Kokkos::view_alloc(exec_, "vicinal::perf::index"), shape.entries),
        source_(allocate<T>(shape.entries)),
        by_entry_(allocate<T>(shape.entries)),
        by_group_(allocate<T>(shape.groups)) {
    if (shape.is_sorted()) offsets_ = Integers(Kokkos::view_alloc(exec_, "vicinal::perf::offsets"), shape.groups + 1);
    draw_index(exec_, shape, index_.data(), offsets_.data());
    draw_values(exec_, Stream::source, source_);
    exec_.fence("vicinal::perf::inputs");
    probe_groups();
  }

  void measure(benchmark::State& state, const std::string& operation) {
    state_ = &state;
    draw_values(exec_, Stream::noise, by_group_);  // So that an earlier case's result cannot pass for this one's.
    if (operation == "atomic_gather") return gather_directly(AtomicScatter<Exec>(exec_), index_);
    if (operation == "segment_gather") return gather_directly(SegmentReduction<Exec>(exec_), offsets_);
    if (operation.starts_with("atomic")) return atomic(operation == "atomic_max");
    if (operation == "segment_sum") return segment_sum();

    const GroupedBy by_index =
        shape_.is_sorted() && operation != "sum_by_index" ? GroupedBy::sorted_index : GroupedBy::index;
    const GroupedBy by = operation == "plan_offsets" ? GroupedBy::offsets : by_index;
    Scatter<Exec> plan(exec_, ScatterCapacity{shape_.entries, shape_.groups, by});
    if (operation.starts_with("plan")) {
      time([&] { group(plan); }, by == GroupedBy::offsets ? bytes(offsets_) : bytes(index_));
      plan.sum(exec_, source_, by_group_);
      check_sums();
    } else {
      group(plan);
      if (operation.starts_with("sum")) sum(plan);
      if (operation == "mean") mean(plan);
      if (operation == "max") max(plan);
      if (operation == "variance") variance(plan);
      if (operation == "softmax") softmax(plan);
      if (operation == "softmax_backward") softmax_backward(plan);
      if (operation == "gather") gather(plan);
      if (operation == "mean_backward") mean_backward(plan);
    }
    check_status(plan.status());
  }

 private:
  using Memory = typename Exec::memory_space;
  using Integers = Kokkos::View<std::int64_t*, Memory>;
  template <class Element>
  using Table = Kokkos::View<Element**, Kokkos::LayoutStride, Memory>;  // One type for both layouts.

  void group(Scatter<Exec>& plan) const {
    const GroupedBy by = plan.capacity().by;
    if (by == GroupedBy::offsets) plan.group(exec_, ByOffsets{offsets_, shape_.entries});
    if (by == GroupedBy::sorted_index) plan.group(exec_, BySortedIndex{index_, shape_.groups});
    if (by == GroupedBy::index) plan.group(exec_, ByIndex{index_, shape_.groups});
  }

  void sum(const Scatter<Exec>& plan) {
    time([&] { plan.sum(exec_, source_, by_group_); }, bytes(source_, by_group_));
    check_sums();
  }

  void mean(const Scatter<Exec>& plan) {
    time([&] { plan.mean(exec_, source_, by_group_); }, bytes(source_, by_group_));
    for (const GroupProbe& p : probes_) expect_near(result(p), p.sum / p.count, 1 / std::sqrt(p.count));
  }

  void max(const Scatter<Exec>& plan) {
    const auto arg = allocate<std::int64_t>(shape_.groups);
    time([&] { plan.max(exec_, source_, by_group_, arg); }, bytes(source_, by_group_, arg));
    for (const GroupProbe& p : probes_) expect(result(p) == p.max && element(arg, p.group, p.feature) == p.arg);
  }

  void variance(const Scatter<Exec>& plan) {
    time([&] { plan.variance(exec_, source_, by_group_); }, bytes(source_, by_group_));
    for (const GroupProbe& p : probes_) {
      expect_near(result(p), (p.squares - p.sum * p.sum / p.count) / std::max(p.count - 1, 1.0), 1);
    }
  }

  void softmax(const Scatter<Exec>& plan) {
    time([&] { plan.softmax(exec_, source_, by_entry_); }, bytes(source_, by_entry_));
    for (const GroupProbe& p : probes_) expect_near(element(by_entry_, p.arg, p.feature), std::exp(p.max) / p.exps, 0);
  }

  void softmax_backward(const Scatter<Exec>& plan) {
    const auto out = allocate<T>(shape_.entries);
    plan.softmax(exec_, source_, out);
    // The source doubles as the gradient by `out`.
    time([&] { plan.softmax_backward(exec_, out, source_, by_entry_); }, bytes(out, source_, by_entry_));
    for (const GroupProbe& p : probes_) {
      const double weight = std::exp(p.max) / p.exps;
      expect_near(element(by_entry_, p.arg, p.feature), weight * (p.max - p.weighted / p.exps), weight);
    }
  }

  void gather(const Scatter<Exec>& plan) {
    draw_values(exec_, Stream::table, by_group_);
    time([&] { plan.gather(exec_, by_group_, by_entry_); }, bytes(by_group_, by_entry_));
    for (const GroupProbe& p : probes_) expect(element(by_entry_, p.last, p.feature) == result(p));
  }

  void mean_backward(const Scatter<Exec>& plan) {
    time([&] { plan.mean_backward(exec_, by_group_, by_entry_); }, bytes(by_group_, by_entry_));
    for (const GroupProbe& p : probes_) expect_near(element(by_entry_, p.last, p.feature), result(p) / p.count, 0);
  }

  template <class Plan>
  void gather_directly(const Plan& plan, const Integers& by) {
    time([&] { plan.gather(exec_, by_group_, by, by_entry_); }, bytes(by_group_, by, by_entry_));
    for (const GroupProbe& p : probes_) expect(element(by_entry_, p.last, p.feature) == result(p));
    check_status(plan.status());
  }

  void atomic(bool maximum) {
    const AtomicScatter<Exec> scatter(exec_);
    const double floor_bytes = bytes(source_, index_, by_group_);
    if (maximum) {
      time([&] { scatter.max(exec_, source_, index_, by_group_); }, floor_bytes);
      for (const GroupProbe& p : probes_) expect(result(p) == p.max);
    } else {
      time([&] { scatter.sum(exec_, source_, index_, by_group_); }, floor_bytes);
      check_sums();
    }
    check_status(scatter.status());
  }

  void segment_sum() {
    const SegmentReduction<Exec> segments(exec_);
    time([&] { segments.sum(exec_, source_, offsets_, by_group_); }, bytes(source_, offsets_, by_group_));
    check_sums();
    check_status(segments.status());
  }

  /// The groups of the first, the middle and the last entry, none of which is empty.
  void probe_groups() {
    const auto index = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), index_);
    for (const std::int64_t k : {0, 1, 2}) {
      const GroupProbe probe{index(k * (shape_.entries - 1) / 2), k * (shape_.features - 1) / 2};
      if (probes_.empty() || probes_.back().group != probe.group) probes_.push_back(probe);
    }
    for (GroupProbe& p : probes_) {
      for (std::int64_t e = 0; e < shape_.entries; ++e) {
        if (index(e) == p.group) p.add(e, hashed_value<T>(Stream::source, position(source_, e, p.feature)));
      }
    }
  }

  template <class Element>
  Table<Element> allocate(std::int64_t rows) const {
    const std::int64_t columns = shape_.features;
    return Table<Element>(Kokkos::view_alloc(exec_, Kokkos::WithoutInitializing, "vicinal::perf::array"),
                          shape_.layout_left ? Kokkos::LayoutStride(rows, 1, columns, rows)
                                             : Kokkos::LayoutStride(rows, columns, columns, 1));
  }

  template <class Element>
  static std::int64_t position(const Table<Element>& table, std::int64_t row, std::int64_t column) {
    return row * static_cast<std::int64_t>(table.stride(0)) + column * static_cast<std::int64_t>(table.stride(1));
  }

  template <class Element>
  static Element element(const Table<Element>& table, std::int64_t row, std::int64_t column) {
    Element value{};
    Kokkos::deep_copy(value, Kokkos::View<Element, Memory>(table.data() + position(table, row, column)));
    return value;
  }

  template <class... Views>
  static double bytes(const Views&... views) {
    return static_cast<double>(((views.size() * sizeof(typename Views::value_type)) + ...));
  }

  double result(const GroupProbe& probe) const { return element(by_group_, probe.group, probe.feature); }

  void time(const std::function<void()>& work, double floor_bytes) {
    time_work(*state_, exec_, work);
    state_->counters["floor_bytes"] = floor_bytes;
  }

  void check_sums() {
    for (const GroupProbe& p : probes_) expect_near(result(p), p.sum, std::sqrt(p.count));
  }

  void check_status(const Status& status) {
    if (const StatusReport report = status.read(exec_); !report.ok()) state_->SkipWithError(report.message().c_str());
  }

  /// `scale` is the size of a typical result, for one that happens to cancel.
  void expect_near(double found, double wanted, double scale) {
    expect(std::abs(found - wanted) <= tolerance * (std::abs(wanted) + scale));
  }

  void expect(bool right) {
    if (!right) state_->SkipWithError("the result differs from a plain loop");
  }

  Exec exec_;
  ScatterShape shape_;
  Integers index_, offsets_;
  Table<T> source_, by_entry_, by_group_;
  std::vector<GroupProbe> probes_;
  benchmark::State* state_ = nullptr;
  static constexpr double tolerance = sizeof(T) == 2 ? 1e-2 : 1e-4;
};

}  // namespace vicinal::perf
