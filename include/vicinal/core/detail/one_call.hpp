#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include <vicinal/core/detail/strided.hpp>

// What the allocating forms need beside a plan.
namespace vicinal::detail {

template <class View, class Exec, class... Extents>
View uninitialized(const Exec& exec, const char* label, Extents... extents) {
  return View(Kokkos::view_alloc(exec, std::string(label), Kokkos::WithoutInitializing), extents...);
}

/// Copies one value from the device. Synchronises `exec`.
template <class Exec, class T>
T read_value(const Exec& exec, const T* address) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  T value{};
  Kokkos::deep_copy(exec, Kokkos::View<T, Kokkos::HostSpace, Unmanaged>(&value),
                    Kokkos::View<const T, typename Exec::memory_space, Unmanaged>(address));
  exec.fence("vicinal::one_call::read");
  return value;
}

template <class Exec>
std::int64_t read_integer(const Exec& exec, const Strided& array, std::int64_t index) {
  return array.wide() ? read_value(exec, array.at<std::int64_t>(index))
                      : read_value(exec, array.at<std::int32_t>(index));
}

}  // namespace vicinal::detail
