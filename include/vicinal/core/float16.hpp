#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/float16_bits.hpp>

/// \file
/// 16-bit floats for storage. Kokkos's half_t and bhalf_t are float unless it was built for a GPU, while these have two
/// bytes on every backend. They convert to float, and from float to the nearest value, with ties to even.

namespace vicinal {

/// An IEEE binary16 number: 5 bits of exponent and 10 of fraction.
class Float16 {
 public:
  Float16() = default;

  /// Rounds to the nearest value, with ties to even.
  KOKKOS_FUNCTION explicit Float16(float value) { bits_ = detail::float16_bits(value); }

  /// Converts to float, which is exact.
  KOKKOS_FUNCTION operator float() const { return detail::float16_value(bits_); }

 private:
  std::uint16_t bits_;
};

/// A bfloat16 number, which is the upper half of a float.
class BFloat16 {
 public:
  BFloat16() = default;

  /// Rounds to the nearest value, with ties to even.
  KOKKOS_FUNCTION explicit BFloat16(float value) { bits_ = detail::bfloat16_bits(value); }

  /// Converts to float, which is exact.
  KOKKOS_FUNCTION operator float() const {
    return Kokkos::Experimental::bit_cast_builtin<float>(std::uint32_t{bits_} << 16);
  }

 private:
  std::uint16_t bits_;
};

}  // namespace vicinal
