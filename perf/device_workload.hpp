#pragma once

#include <Kokkos_Core.hpp>

#include "workloads.hpp"

namespace vicinal::perf {

template <class Exec, class T>
using View = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

template <class Any>
auto on_host(const Any& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// A View of shape (rows, columns) that holds value(row, column).
template <class Exec, class T, class Value>
View<Exec, T**> tabulate(std::int64_t rows, std::int64_t columns, const Value& value) {
  const View<Exec, T**> view("vicinal::perf::table", rows, columns);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t k = 0; k < columns; ++k) host(i, k) = static_cast<T>(value(i, k));
  }
  Kokkos::deep_copy(view, host);
  return view;
}

/// The positions on the device. The workload's own are rounded alike, for the checks.
template <class Exec, class Scalar>
View<Exec, Scalar**> upload_positions(Workload& workload) {
  return tabulate<Exec, Scalar>(std::ssize(workload.positions), 3, [&](std::int64_t i, std::int64_t a) {
    const volatile auto rounded = static_cast<Scalar>(workload.positions[i][a]);
    return workload.positions[i][a] = rounded;
  });
}

}  // namespace vicinal::perf
