#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/float16_bits.hpp>

// 16-bit floats for storage. Kokkos's half_t and bhalf_t are float unless it was built for a GPU, while these have two
// bytes on every backend. They convert to float, and from float to the nearest value, with ties to even.
namespace vicinal {

/// IEEE binary16.
class Float16 {
 public:
  Float16() = default;

  KOKKOS_FUNCTION explicit Float16(float value) { bits_ = detail::float16_bits(value); }

  KOKKOS_FUNCTION operator float() const { return detail::float16_value(bits_); }

 private:
  std::uint16_t bits_;
};

/// The upper half of a float.
class BFloat16 {
 public:
  BFloat16() = default;

  KOKKOS_FUNCTION explicit BFloat16(float value) { bits_ = detail::bfloat16_bits(value); }

  KOKKOS_FUNCTION operator float() const {
    return Kokkos::Experimental::bit_cast_builtin<float>(std::uint32_t{bits_} << 16);
  }

 private:
  std::uint16_t bits_;
};

}  // namespace vicinal
