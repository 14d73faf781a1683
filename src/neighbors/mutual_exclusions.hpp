#pragma once

#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>

// Checks that each exclusion is listed in both of its rows. Otherwise a full list would lack the pair in one direction
// only, and a half list would depend on the order of the points. Looking up each reverse takes time quadratic in the
// length of a row. So the entries are first added into a checksum in which each cancels its reverse, and the look-ups
// only run if that is not zero.
namespace vicinal::detail {

/// Changes its sign when i and j swap.
VICINAL_INLINE std::uint64_t signed_hash(std::int64_t i, std::int64_t j) {
  const auto sum = static_cast<std::uint64_t>(i) + static_cast<std::uint64_t>(j);
  const std::uint64_t mixed = (sum ^ 0x243f6a8885a308d3U) * 0x9e3779b97f4a7c15U;
  return ((mixed ^ mixed >> 32) | 1) * (static_cast<std::uint64_t>(j) - static_cast<std::uint64_t>(i));
}

/// The look-ups. A duplicate entry also upsets the checksum, but is no fault. This kernel nearly always returns at
/// once, so it is launched with few threads, which take the rows in turn.
struct FindOneSided {
  ExclusionRules exclusions;
  Gate outer;
  std::int64_t threads;

  VICINAL_INLINE void operator()(std::int64_t thread) const {
    const int rows = outer.open() ? *exclusions.rows : 0;
    for (auto i = static_cast<int>(thread); i < rows; i += static_cast<int>(threads)) {
      const ExclusionRules::Range range = exclusions.range(i);
      for (std::int64_t k = range.begin; k < range.end; ++k) {
        const std::int64_t j = exclusions.entries.integer(i, k);
        if (j < 0 || j >= rows || exclusions.lists(static_cast<int>(j), i)) continue;
        exclusions.status.record_offender(Fault::one_sided_exclusion, i);
      }
    }
  }
};

}  // namespace vicinal::detail
