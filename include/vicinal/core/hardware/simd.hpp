#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <vicinal/core/hardware/lanes_portable.hpp>

// Compiles SimdLanes for each instruction set of this CPU family. Only the library's own sources include this file, so
// its users do not need Highway.

namespace vicinal::detail {

/// For each byte, the numbers of its set bits in rising order.
struct SetBitTable {
  alignas(16) std::uint16_t numbers[256][8] = {};

  constexpr SetBitTable() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0, found = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) numbers[byte][found++] = static_cast<std::uint16_t>(bit);
      }
    }
  }
};
inline constexpr SetBitTable set_bit_table;

}  // namespace vicinal::detail

// Highway's assertions are all that would need its compiled library.
#define HWY_IS_DEBUG_BUILD 0
#define HWY_DISABLE_PCLMUL_AES

#include <hwy/base.h>

// For g++, Highway 1.3 folds constant vectors with casts that nvcc cannot parse. It leaves those out of a debug build.
#ifdef __NVCC__
#undef HWY_IS_DEBUG_BUILD
#define HWY_IS_DEBUG_BUILD 1
#endif

// From Clang 18 on it asks for the target feature evex512, which Clang 22 no longer knows.
#if HWY_COMPILER_CLANG >= 2200
#undef HWY_COMPILER_CLANG
#define HWY_COMPILER_CLANG 1700
#endif

// Highway compiles its baseline and all better targets that are not disabled. Its baseline here is the first target
// with fused multiply-add, whatever the compiler's flags are. Older CPUs get PortableLanes.
#ifdef __x86_64__
#define HWY_BASELINE_TARGETS HWY_AVX2
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_AVX3_DL))
#define HWY_WANT_AVX3_DL
#define HWY_TARGET_INCLUDE "vicinal/core/hardware/lanes_simd.hpp"
#include <hwy/foreach_target.h>
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

#include <vicinal/core/hardware/lanes_simd.hpp>
