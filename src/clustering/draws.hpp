#pragma once

#include <cstdint>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/random.hpp>
#include <vicinal/core/detail/strided.hpp>

// What matching, random walks and the sampling of edges need to draw random numbers.
namespace vicinal::detail {

/// The caller's seed, which is a number on the host or an array of one.
struct GivenSeed {
  Strided on_device;
  std::int64_t on_host = 0;

  VICINAL_INLINE std::uint64_t operator()() const {
    return static_cast<std::uint64_t>(on_device.given() ? on_device.integer() : on_host);
  }
};

inline GivenSeed check_given_seed(const Device& device, const Count& seed) {
  check_optional_scalar(device, "options.seed", seed.array);
  return {seed.array, seed.on_host.value_or(0)};
}

/// Scales 64 random bits to [0, n), for n below 2^32.
VICINAL_INLINE std::int64_t scale_below(std::uint64_t bits, std::uint64_t n) {
  return static_cast<std::int64_t>(((bits >> 32) * n + ((bits & UINT32_MAX) * n >> 32)) >> 32);
}

}  // namespace vicinal::detail
