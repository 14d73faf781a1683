#pragma once

#include <Kokkos_Core.hpp>

namespace vicinal::detail {

/// What the argument checks need to know of an execution-space instance.
struct Device {
  const char* space = "";
  bool is_host = true;
  int ordinal = -1;  ///< Of a CUDA device; -1 on other backends.
};

template <class Exec>
inline constexpr bool runs_on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

#ifdef KOKKOS_ENABLE_CUDA
template <class Exec>
inline constexpr bool is_cuda = std::is_same_v<Exec, Kokkos::Cuda>;

/// Throws BackendError, which names `what` was being done, unless `result` is success.
void check_cuda(cudaError_t result, const char* what);
#else
template <class Exec>
inline constexpr bool is_cuda = false;
#endif

template <class Exec>
Device device_of([[maybe_unused]] const Exec& exec) {
  Device device{Exec::name(), runs_on_host<Exec>};
  if constexpr (is_cuda<Exec>) device.ordinal = exec.cuda_device();
  return device;
}

}  // namespace vicinal::detail
