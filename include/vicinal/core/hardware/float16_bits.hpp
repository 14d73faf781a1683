#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

// The conversions behind Float16 and BFloat16. A GPU has instructions for them. A CPU's forms have no branches, so that
// its compiler can vectorise them.
namespace vicinal::detail {

KOKKOS_INLINE_FUNCTION std::uint16_t float16_bits(float value) {
#ifdef __CUDA_ARCH__
  return __half_as_ushort(__float2half_rn(value));
#else
  const auto word = Kokkos::bit_cast<std::uint32_t>(value), size = word & 0x7fffffffU;
  const std::uint32_t normal = (size - (112U << 23) + 0xfffU + (size >> 13 & 1U)) >> 13;
  // Next to 0.5, floats are as far apart as the subnormal halves, so the addition does the rounding.
  const std::uint32_t subnormal = Kokkos::bit_cast<std::uint32_t>(Kokkos::fabs(value) + 0.5F) - 0x3f000000U;
  const std::uint32_t finite = size < (113U << 23) ? subnormal : normal;
  const std::uint32_t other = size > 0x7f800000U ? 0x7e00U : 0x7c00U;
  return static_cast<std::uint16_t>((word >> 16 & 0x8000U) | (size < (143U << 23) ? finite : other));
#endif
}

KOKKOS_INLINE_FUNCTION float float16_value(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(bits));
#else
  const std::uint32_t size = bits & 0x7fffU;
  const std::uint32_t normal = (size << 13) + (size < 0x7c00U ? 112U << 23 : 224U << 23);
  const auto subnormal = Kokkos::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
  return Kokkos::bit_cast<float>((bits & 0x8000U) << 16 | (size < 0x400U ? subnormal : normal));
#endif
}

KOKKOS_INLINE_FUNCTION std::uint16_t bfloat16_bits(float value) {
#ifdef __CUDA_ARCH__
  return __bfloat16_as_ushort(__float2bfloat16_rn(value));
#else
  const auto word = Kokkos::bit_cast<std::uint32_t>(value);
  const bool nan = (word & 0x7fffffffU) > 0x7f800000U;
  return static_cast<std::uint16_t>((nan ? word | 0x400000U : word + 0x7fffU + (word >> 16 & 1U)) >> 16);
#endif
}

}  // namespace vicinal::detail
