#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/macros.hpp>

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

}  // namespace vicinal::detail
