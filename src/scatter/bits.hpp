#pragma once

#include <bit>
#include <cstdint>

namespace vicinal::detail::scatter {

/// The least b for which 2^b is at least `count`, which is positive.
constexpr int bits_to_cover(std::int64_t count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

}  // namespace vicinal::detail::scatter
