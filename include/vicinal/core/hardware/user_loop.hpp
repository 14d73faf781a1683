#pragma once

#include <cstdint>

#include <vicinal/core/hardware/instruction_set.hpp>
#include <vicinal/core/hardware/macros.hpp>

// A loop that holds a user's function, and so is compiled in the user's file. Attributes compile it for each
// instruction set of the library's own kernels, and turn the vectoriser on, so the user needs no flags for either. They
// leave the floating-point flags alone, since g++ would then refuse to inline the function.
#if defined(__clang__)
#define VICINAL_USER_LOOP __attribute__((flatten, noinline))
#define VICINAL_USER_LANES _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#elif defined(__GNUC__)
#define VICINAL_USER_LOOP __attribute__((flatten, noinline, optimize("O3")))
#define VICINAL_USER_LANES VICINAL_INDEPENDENT VICINAL_AS_LOOP
#else
#define VICINAL_USER_LOOP
#define VICINAL_USER_LANES
#endif

namespace vicinal::detail {

/// Body::run(k, arguments...) for each k in [0, n), where the calls do not depend on each other. With SIMD lanes it
/// goes on to the end of a pack of Real.
template <class Real, class Body, class... Arguments>
class UserLoop {
 public:
  using Function = void (*)(int n, Arguments...);

  static Function for_this_cpu() {
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__CUDA_ARCH__)
    if (instruction_set() == InstructionSet::avx512) return with_avx512;
    if (instruction_set() == InstructionSet::avx2) return with_avx2;
#endif
    return plain;
  }

 private:
  VICINAL_USER_LOOP static void plain(int n, Arguments... arguments) {
    VICINAL_USER_LANES
    for (std::int64_t k = 0; k < n; ++k) Body::run(k, arguments...);
  }

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__CUDA_ARCH__)
// g++ takes a function's loops as that function's own flags have them, so each holds its own copy.
#define VICINAL_IN_PACKS(bytes)                                                     \
  constexpr int width = (bytes) / sizeof(Real);                                     \
  for (std::int64_t first = 0; first < n; first += width) {                         \
    VICINAL_USER_LANES                                                              \
    for (int lane = 0; lane < width; ++lane) Body::run(first + lane, arguments...); \
  }

#ifdef __clang__
  __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma"), min_vector_width(512)))
#else
  __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma,prefer-vector-width=512")))
#endif
  VICINAL_USER_LOOP static void with_avx512(int n, Arguments... arguments) {
    VICINAL_IN_PACKS(64)
  }

  __attribute__((target("avx2,fma"))) VICINAL_USER_LOOP static void with_avx2(int n, Arguments... arguments) {
    VICINAL_IN_PACKS(32)
  }
#undef VICINAL_IN_PACKS
#endif
};

}  // namespace vicinal::detail
