#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "groups.hpp"

namespace vicinal::detail::scatter {

/// Searches sorted values for targets that only increase, such as the starts of the groups for one entry after another.
struct RisingSearch {
  Position passed = 0;  ///< How many values are at or below the target. For starts, that is one more than its group.
  Position next = 0;    ///< The first value above the target.

  /// Returns whether it had to search among value(0) to value(size - 1). The first search bisects them all, and later
  /// ones gallop from the last place. Even if they are out of order, `passed` does not exceed `size`.
  template <class Values>
  VICINAL_INLINE bool move_to(Position target, Position size, const Values& value) {
    if (target < next) return false;
    Position most = size, stride = most;
    if (next != 0) ++passed, stride = 0;
    next = no_position;
    VICINAL_ROLLED
    for (; passed < most; stride |= 2 * stride + 1) {
      const Position probe = passed + Kokkos::min(stride, (most - passed) / 2);
      const std::int64_t probed = value(probe);
      if (probed <= target) {
        passed = probe + 1;
      } else {
        most = probe;
        next = static_cast<Position>(Kokkos::min<std::int64_t>(probed, no_position));
      }
    }
    return true;
  }
};

}  // namespace vicinal::detail::scatter
