#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/instruction_set.hpp>
#include <vicinal/core/hardware/lanes_portable.hpp>

// How a kernel runs on a CPU. The library compiles it for a few instruction sets, and picks one at run time.
// VICINAL_HAS_SIMD is defined for the library's own sources, unless it is built with VICINAL_CPU=baseline.

#if defined(VICINAL_HAS_SIMD) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && \
    !defined(__SYCL_DEVICE_ONLY__)
#include <vicinal/core/hardware/simd.hpp>
#ifdef __x86_64__
#define VICINAL_HAS_X86_LANES
#else
#define VICINAL_HAS_NEON_LANES
#endif
#endif

namespace vicinal::detail {

/// The name of instruction_set()'s lanes.
const char* cpu_lanes_name();

/// Returns f(Lanes{}) for the lanes that run a kernel on this CPU. A kernel is compiled for AVX-512 only if it states
/// that it `gains_from_wide_lanes`. The others wait for memory, or hold too little work for 16 lanes.
template <class Kernel, class F>
auto with_cpu_lanes(const F& f) {
#if defined(VICINAL_HAS_X86_LANES)
  const InstructionSet chosen = instruction_set();
  if constexpr (requires { requires Kernel::gains_from_wide_lanes; }) {
    if (chosen == InstructionSet::avx512) return f(N_AVX3_DL::SimdLanes{});
  }
#ifndef __AVX2__
  if (chosen == InstructionSet::baseline) return f(PortableLanes{});
#endif
  return f(N_AVX2::SimdLanes{});
#elif defined(VICINAL_HAS_NEON_LANES)
  return f(HWY_NAMESPACE::SimdLanes{});
#else
  return f(PortableLanes{});
#endif
}

/// The tasks of one launch. They are called through a pointer, so Kokkos's loop is compiled once and not for each
/// kernel, and all host spaces share a kernel's code.
struct CpuTasks {
  std::int64_t count;
  bool even;  ///< Whether each thread should take a fixed share, rather than the next task that is free.
  void (*run)(const void* kernel, std::int64_t task);
  const void* kernel;
};

/// Returns when all tasks have finished.
template <class Exec>
void run_on_cpu(const Exec& exec, const char* label, const CpuTasks& tasks);

}  // namespace vicinal::detail
