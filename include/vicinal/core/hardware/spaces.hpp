#pragma once

#include <Kokkos_Core.hpp>

// VICINAL_FOR_EACH_SPACE(F) expands to F(Space) for each execution space of this Kokkos. The library's kernels are
// compiled for those, so that a user's source file does not compile them again.

#ifdef KOKKOS_ENABLE_SERIAL
#define VICINAL_SERIAL_SPACE(F) F(Kokkos::Serial)
#else
#define VICINAL_SERIAL_SPACE(F)
#endif

#if defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS) || defined(KOKKOS_ENABLE_HPX)
#define VICINAL_THREADED_SPACE(F) F(Kokkos::DefaultHostExecutionSpace)
#else
#define VICINAL_THREADED_SPACE(F)
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define VICINAL_DEVICE_SPACE(F) F(Kokkos::DefaultExecutionSpace)
#else
#define VICINAL_DEVICE_SPACE(F)
#endif

#define VICINAL_FOR_EACH_SPACE(F) VICINAL_DEVICE_SPACE(F) VICINAL_THREADED_SPACE(F) VICINAL_SERIAL_SPACE(F)
