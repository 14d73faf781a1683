#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/arithmetic.hpp>

namespace vicinal::detail {

/// The first k in [0, n) for which before(k) is false, or n. It stays within [0, n] even if the order is broken.
template <class Before>
VICINAL_INLINE std::int64_t bisect(std::int64_t n, const Before& before) {
  std::int64_t low = 0;
  while (low < n) {
    const std::int64_t middle = (low + n) / 2;
    if (before(middle)) {
      low = middle + 1;
    } else {
      n = middle;
    }
  }
  return low;
}

/// Narrows the sorted positions [begin, end), of which there is at least one, to those that are not before a part and
/// not after it. The two bisections go in step, so that their loads overlap.
template <class IsBefore, class IsAfter>
VICINAL_INLINE void bisect_range(int& begin, int& end, const IsBefore& is_before, const IsAfter& is_after) {
  int left = end - begin;
  VICINAL_ROLLED
  for (end = begin; left > 1; left -= left / 2) {
    begin += choose(is_before(begin + left / 2 - 1), left / 2, 0);
    end += choose(is_after(end + left / 2 - 1), 0, left / 2);
  }
  begin += is_before(begin) ? 1 : 0;
  end += is_after(end) ? 0 : 1;
}

}  // namespace vicinal::detail
