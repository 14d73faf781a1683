#pragma once

#include <cstdint>

#include <vicinal/core/hardware/macros.hpp>

// Random numbers without a state, so that they do not depend on which thread draws them.
namespace vicinal::detail {

/// A bijection in which each bit changes about half of the result's. The constants are David Stafford's "Mix13".
VICINAL_INLINE std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Number `counter` of the sequence of a seed. No number repeats within a sequence.
VICINAL_INLINE std::uint64_t random_bits(std::uint64_t seed, std::uint64_t counter) {
  return mix_bits(mix_bits(seed) + (counter + 1) * 0x9e3779b97f4a7c15);
}

}  // namespace vicinal::detail
