#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/macros.hpp>

namespace vicinal::detail {

/// Stands for a sequence of values, to tell when one of them changes.
class Fingerprint {
 public:
  template <class... Values>
  VICINAL_INLINE Fingerprint& add(Values... values) {
    (mix(bits_of(values)), ...);
    return *this;
  }

  VICINAL_INLINE std::uint64_t value() const { return state_; }

  /// Puts the value in `place`, and returns whether that changed it.
  VICINAL_INLINE bool replaces(std::uint64_t& place) const {
    const bool differs = place != state_;
    place = state_;
    return differs;
  }

 private:
  VICINAL_INLINE static std::uint64_t bits_of(double value) {
    return Kokkos::Experimental::bit_cast_builtin<std::uint64_t>(value);
  }
  template <class T>
  VICINAL_INLINE static std::uint64_t bits_of(T value) {
    return static_cast<std::uint64_t>(value);
  }

  // Each step is one to one, so a change of a single value always shows.
  VICINAL_INLINE void mix(std::uint64_t bits) {
    state_ = (state_ ^ bits) * 0x9e3779b97f4a7c15U;
    state_ = (state_ ^ state_ >> 32) * 0xda942042e4dd58b5U;
    state_ ^= state_ >> 29;
  }

  std::uint64_t state_ = 0x243f6a8885a308d3U;
};

}  // namespace vicinal::detail
