#pragma once

#include <vicinal/neighbors/detail/search_space.hpp>

namespace vicinal::detail {

/// The filter that makes a half list by global ids. Without ids it is inactive.
struct HalfById {
  Strided ids;

  VICINAL_INLINE bool active() const { return ids.given(); }

  VICINAL_INLINE bool accepts(const SearchSpace& space, const Grid& grid, const Anchor& row,
                              const Candidate& other) const {
    const std::int64_t mine = ids.integer(row.i), theirs = ids.integer(other.j);
    if (mine != theirs) return mine < theirs;
    const int sign = leading_sign(space.shift(grid, row, other));
    return sign != 0 ? sign > 0 : row.i <= other.j;
  }
};

}  // namespace vicinal::detail
