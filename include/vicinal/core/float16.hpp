#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

// 16-bit floats for storage. Kokkos's half_t and bhalf_t are float unless it was built for a GPU, while these have two
// bytes on every backend. They convert to float, and from float to the nearest value, with ties to even.
namespace vicinal {

/// IEEE binary16.
class Float16 {
 public:
  Float16() = default;

  KOKKOS_FUNCTION explicit Float16(float value) {
#ifdef __CUDA_ARCH__
    bits_ = __half_as_ushort(__float2half_rn(value));
#else
    const auto word = Kokkos::bit_cast<std::uint32_t>(value), size = word & 0x7fffffffU;
    const std::uint32_t normal = (size - (112U << 23) + 0xfffU + (size >> 13 & 1U)) >> 13;
    // Next to 0.5, floats are as far apart as the subnormal halves, so the addition does the rounding.
    const std::uint32_t subnormal = Kokkos::bit_cast<std::uint32_t>(Kokkos::fabs(value) + 0.5F) - 0x3f000000U;
    const std::uint32_t finite = size < (113U << 23) ? subnormal : normal;
    const std::uint32_t other = size > 0x7f800000U ? 0x7e00U : 0x7c00U;
    bits_ = static_cast<std::uint16_t>((word >> 16 & 0x8000U) | (size < (143U << 23) ? finite : other));
#endif
  }

  KOKKOS_FUNCTION operator float() const {
#ifdef __CUDA_ARCH__
    return __half2float(__ushort_as_half(bits_));
#else
    const std::uint32_t size = bits_ & 0x7fffU;
    const std::uint32_t normal = (size << 13) + (size < 0x7c00U ? 112U << 23 : 224U << 23);
    const auto subnormal = Kokkos::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
    return Kokkos::bit_cast<float>((bits_ & 0x8000U) << 16 | (size < 0x400U ? subnormal : normal));
#endif
  }

 private:
  std::uint16_t bits_;
};

/// The upper half of a float.
class BFloat16 {
 public:
  BFloat16() = default;

  KOKKOS_FUNCTION explicit BFloat16(float value) {
#ifdef __CUDA_ARCH__
    bits_ = __bfloat16_as_ushort(__float2bfloat16_rn(value));
#else
    const auto word = Kokkos::bit_cast<std::uint32_t>(value);
    const bool nan = (word & 0x7fffffffU) > 0x7f800000U;
    bits_ = static_cast<std::uint16_t>((nan ? word | 0x400000U : word + 0x7fffU + (word >> 16 & 1U)) >> 16);
#endif
  }

  KOKKOS_FUNCTION operator float() const {
    return Kokkos::Experimental::bit_cast_builtin<float>(std::uint32_t{bits_} << 16);
  }

 private:
  std::uint16_t bits_;
};

}  // namespace vicinal
