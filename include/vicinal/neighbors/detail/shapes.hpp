#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/neighbors/options.hpp>

// What the allocating forms read off their arguments, to size a plan and its outputs.
namespace vicinal::detail {

/// That of a bare View of positions. The positions of Points have no static type, so those give double.
template <class Set>
struct ScalarOf {
  using Type = double;
};
template <RealView Set>
struct ScalarOf<Set> {
  using Type = typename Set::non_const_value_type;
};

/// Copies one value from the device. Synchronises `exec`.
template <class Exec, class T>
T fetch(const Exec& exec, const T* address) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  T value{};
  Kokkos::deep_copy(exec, Kokkos::View<T, Kokkos::HostSpace, Unmanaged>(&value),
                    Kokkos::View<const T, typename Exec::memory_space, Unmanaged>(address));
  exec.fence("vicinal::plan::fetch");
  return value;
}

template <class Exec>
std::int64_t fetch_integer(const Exec& exec, const Strided& array, std::int64_t index) {
  return array.wide() ? fetch(exec, array.at<std::int64_t>(index)) : fetch(exec, array.at<std::int32_t>(index));
}

/// One more than the last live entry of a batch vector. Whatever is wrong with it is left for the search to report.
template <class Exec>
std::int64_t systems_in_batch(const Exec& exec, const Points& set) {
  const Array& batch = set.batch.array;
  if (!batch.given()) return 1;
  check_placement(device_of(exec), "batch", batch);
  check_optional_scalar(device_of(exec), "count", set.count.array);
  const std::int64_t count =
      set.count.array.given() ? fetch_integer(exec, set.count.array, 0) : set.count.on_host.value_or(batch.extent[0]);
  if (count < 1 || count > batch.extent[0]) return 1;
  return std::clamp<std::int64_t>(fetch_integer(exec, batch, count - 1), 0, INT32_MAX) + 1;
}

/// `queries` is null if there is one set.
template <class Exec>
SearchCapacity capacity_for(const Exec& exec, const Points* queries, const Points& points, const Cells& cells) {
  std::int64_t systems = systems_implied(queries, points, cells);
  if (systems < 0) {
    systems = std::max(systems_in_batch(exec, points), queries != nullptr ? systems_in_batch(exec, *queries) : 1);
  }
  return {points.positions.array.extent[0], queries != nullptr ? queries->positions.array.extent[0] : 0, systems};
}

/// How many points get a row, as far as the host can tell.
inline std::int64_t rows_of(const Points& set) {
  const std::int64_t extent = set.positions.array.extent[0];
  return std::clamp<std::int64_t>(set.owned.on_host.value_or(extent), 0, extent);
}

}  // namespace vicinal::detail
