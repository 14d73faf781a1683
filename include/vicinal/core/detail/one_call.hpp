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

/// Copies one integer from the device. Synchronises `exec`.
template <class Exec>
std::int64_t read_integer(const Exec& exec, const Strided& array, std::int64_t index) {
  const auto read = [&]<class T>(T value) -> std::int64_t {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    Kokkos::deep_copy(exec, Kokkos::View<T, Kokkos::HostSpace, Unmanaged>(&value),
                      Kokkos::View<T, typename Exec::memory_space, Unmanaged>(array.at<T>(index)));
    exec.fence("vicinal::one_call::read");
    return value;
  };
  return array.wide() ? read(std::int64_t{}) : read(std::int32_t{});
}

}  // namespace vicinal::detail
