#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <vicinal/neighbors.hpp>

#include "device_workload.hpp"
#include "search_cases.hpp"

namespace vicinal::perf {

/// The arguments of a case's search, and the device memory that they refer to.
template <class Exec>
class SearchInputs {
 public:
  Points points;
  Cells cells;
  RadiusOptions options;

  /// Rounds the workload's positions to Scalar.
  template <class Scalar>
  SearchInputs(const SearchCase& spec, Workload& workload, Scalar /*precision*/)
      : cells(workload.cell), options(spec.options) {
    options.cutoff = workload.cutoff;
    points.positions = hold(upload_positions<Exec, Scalar>(workload));
    if (!workload.offsets.empty()) points.offsets = upload(workload.offsets);
    if (!workload.cells.empty()) cells = upload(workload.cells);
    if (!workload.radii.empty()) points.radii = upload(workload.radii);
    if (!workload.types.empty()) {
      const std::int64_t types = std::ssize(workload.type_cutoffs);
      points.types = upload(workload.types);
      options.filter.type_cutoffs =
          table<double>(types, types, [&](auto a, auto b) { return workload.type_cutoffs[a][b]; });
    }
    add(spec.filters, std::ssize(workload.positions));
  }

 private:
  void add(const Filters& filters, std::int64_t n) {
    const double cutoff = options.cutoff;
    PairFilter& filter = options.filter;
    filter.lower_cutoff = filters.lower_cutoff;
    if (filters.ids) points.ids = column<std::int64_t>(n, [&](auto i) { return filters.id(i, n); });
    if (filters.radii) points.radii = column<double>(n, [&](auto i) { return cutoff * Filters::radius(i); });
    if (filters.types > 0) {
      points.types = column<int>(n, [&](auto i) { return filters.type(i); });
      filter.type_cutoffs = table<double>(filters.types, filters.types,
                                          [&](auto a, auto b) { return cutoff * Filters::type_cutoff(a, b); });
    }
    if (filters.exclusions > 0) {
      filter.exclusions.neighbors = table<int>(n, filters.exclusions, [&](auto i, auto k) {
        const std::int64_t j = k % 2 == 0 ? i + 1 + k / 2 : i - 1 - k / 2;
        return j >= 0 && j < n ? filters.id(j, n) : -1;
      });
    }
  }

  template <class Any>
  Any hold(const Any& view) {
    views_.push_back(std::make_shared<Any>(view));
    return view;
  }

  template <class T>
  View<Exec, T*> upload(const std::vector<T>& values) {
    const View<Exec, T*> view("vicinal::perf::input", values.size());
    Kokkos::deep_copy(view,
                      Kokkos::View<const T*, Kokkos::LayoutRight, Kokkos::HostSpace>(values.data(), values.size()));
    return hold(view);
  }

  template <class T, class Value>
  View<Exec, T*> column(std::int64_t n, const Value& value) {
    std::vector<T> values(n);
    for (std::int64_t i = 0; i < n; ++i) values[i] = static_cast<T>(value(i));
    return upload(values);
  }

  template <class T, class Value>
  View<Exec, T**> table(std::int64_t rows, std::int64_t columns, const Value& value) {
    return hold(tabulate<Exec, T>(rows, columns, value));
  }

  std::vector<std::shared_ptr<void>> views_;
};

}  // namespace vicinal::perf
