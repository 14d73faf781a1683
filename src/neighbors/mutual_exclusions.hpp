#pragma once

#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>

// A pair that is excluded in only one of its two rows would be missing from a full list in one direction, and from a
// half list or not, as the order of its points has it. Looking up the reverse of each entry takes time quadratic in
// the length of a row, so the entries are first added up in a checksum in which each cancels its reverse.
namespace vicinal::detail {

/// Changes its sign when i and j swap.
VICINAL_INLINE std::uint64_t signed_hash(std::int64_t i, std::int64_t j) {
  const auto sum = static_cast<std::uint64_t>(i) + static_cast<std::uint64_t>(j);
  const std::uint64_t mixed = (sum ^ 0x243f6a8885a308d3U) * 0x9e3779b97f4a7c15U;
  return ((mixed ^ mixed >> 32) | 1) * (static_cast<std::uint64_t>(j) - static_cast<std::uint64_t>(i));
}

/// Runs behind the checksum as its gate. An entry that stands twice in a row upsets that too, and is no fault.
/// It is nearly always shut, so it has few threads, which take the rows in turn.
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
