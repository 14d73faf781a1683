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
    Position most = size;
    const auto is_past = [&](Position probe) VICINAL_HOT { return value(probe) > std::int64_t{target}; };
    if (next != 0) {
      Position step = 1;
      VICINAL_ROLLED
      for (++passed; step <= size - passed && !is_past(passed + step - 1); step *= 2) passed += step;
      most = passed + Kokkos::min(step - 1, size - passed);
    }
    VICINAL_ROLLED
    while (passed < most) {
      const Position middle = passed + (most - passed) / 2;
      if (is_past(middle)) {
        most = middle;
      } else {
        passed = middle + 1;
      }
    }
    next = passed < size ? static_cast<Position>(Kokkos::min<std::int64_t>(value(passed), no_position)) : no_position;
    return true;
  }
};

}  // namespace vicinal::detail::scatter
