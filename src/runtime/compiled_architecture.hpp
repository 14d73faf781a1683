#pragma once

#include <Kokkos_Core.hpp>

namespace vicinal::detail {

/// That of the oldest GPU that this build can use, such as 80 for sm_80. It is 0 without CUDA.
constexpr int compiled_architecture() {
#if !defined(KOKKOS_ENABLE_CUDA)
  return 0;
#elif defined(__CUDA_ARCH_LIST__)
  constexpr int architectures[] = {__CUDA_ARCH_LIST__};
  return architectures[0] / 10;
#else
  return KOKKOS_IMPL_ARCH_NVIDIA_GPU;
#endif
}

}  // namespace vicinal::detail
