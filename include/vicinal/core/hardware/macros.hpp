#pragma once

#include <Kokkos_Macros.hpp>

// Kernels are built from many small functions, which must all be inlined. On a GPU, one that stayed a call would move
// the kernel's arguments from constant memory to the stack. On a CPU, it would be compiled without the SIMD
// instructions.
//
// g++ inlines everything into a function that is VICINAL_FLATTENED. It compiles sooner if nothing else is forced, and
// up to version 13 a forced function on the way can even stop it. Other compilers need each function forced.
// VICINAL_HOT does that for a lambda, after its parameters.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define VICINAL_INLINE KOKKOS_INLINE_FUNCTION
#define VICINAL_HOT
#elif defined(__GNUC__) && defined(__OPTIMIZE__)
#define VICINAL_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define VICINAL_HOT __attribute__((always_inline))
#else
#define VICINAL_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define VICINAL_HOT
#endif

#if defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define VICINAL_FLATTENED __attribute__((flatten, noinline))
#else
#define VICINAL_FLATTENED
#endif

// For short loops that index arrays held in registers, and for such loops of up to 32 steps.
#if defined(__CUDA_ARCH__)
#define VICINAL_UNROLL _Pragma("unroll")
#define VICINAL_UNROLL_ALL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define VICINAL_UNROLL _Pragma("GCC unroll 4")
#define VICINAL_UNROLL_ALL _Pragma("GCC unroll 32")
#else
#define VICINAL_UNROLL
#define VICINAL_UNROLL_ALL
#endif

// For loops that run a few times on a GPU, where unrolling only adds a prologue.
#if defined(__CUDA_ARCH__)
#define VICINAL_ROLLED _Pragma("unroll 1")
#else
#define VICINAL_ROLLED
#endif

// For a CPU's vectoriser: a short loop that it must see as a loop, and one whose iterations do not depend on each
// other.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__) && defined(__OPTIMIZE__)
#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // It passes on the pragmas that it does not know.
#endif
#define VICINAL_AS_LOOP _Pragma("GCC unroll 1")
#define VICINAL_INDEPENDENT _Pragma("GCC ivdep")
#else
#define VICINAL_AS_LOOP
#define VICINAL_INDEPENDENT
#endif

// For a function that many kernels share.
#if defined(__GNUC__)
#define VICINAL_OUT_OF_LINE KOKKOS_FUNCTION __attribute__((noinline))
#else
#define VICINAL_OUT_OF_LINE KOKKOS_FUNCTION
#endif

// For a kernel on PortableLanes. Beside SIMD lanes they serve only very old CPUs, so there it is compiled for size,
// which takes a third of the time.
#if defined(VICINAL_HAS_SIMD) && !defined(__SANITIZE_ADDRESS__)
#define VICINAL_PORTABLE_CALL KOKKOS_FUNCTION __attribute__((flatten, noinline, cold))
#else
#define VICINAL_PORTABLE_CALL KOKKOS_FUNCTION VICINAL_FLATTENED
#endif

// Whether some space does not run its kernels on plain CPU threads. Only then does a user's file compile a search.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL) || \
    defined(VICINAL_EMULATED_WARP)
#define VICINAL_HAS_DEVICE_KERNELS
#endif
