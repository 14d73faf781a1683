#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/neighbors/verlet_options.hpp>

namespace vicinal::detail {

/// The room that a capacity gives a Verlet list: `width` entries for each point, to be shared in any way, and a pool
/// for their tiles.
///
/// An entry takes a byte, and a slot four. The rows of a group share most of their slots, so in a liquid those take
/// less than the entries do. The pool also allows for rows that share none: those of small systems in a batch, and
/// those of a small input, which is cut into small groups for a GPU.
class PoolRoom {
 public:
  PoolRoom(const VerletCapacity& capacity, bool warp)
      : points_(capacity.points),
        width_(capacity.width),
        small_input_(std::min<std::int64_t>(points_, most_points_in_small_groups(warp))),
        small_systems_(std::min<std::int64_t>(points_, 16 * capacity.systems)) {}

  /// An address has 32 bits, so a very large pool has larger units.
  int unit_bits() const { return std::max<int>(std::bit_width(static_cast<std::uint64_t>(bytes(width_))) - 31, 4); }

  std::int64_t units() const { return bytes(width_) >> unit_bits(); }

  /// The least width for so many entries and bytes, or 0 if they fit this one.
  VICINAL_INLINE std::int64_t needed_width(std::int64_t entries, std::int64_t pool_bytes) const {
    if (entries <= points_ * width_ && pool_bytes <= bytes(width_)) return 0;
    std::int64_t low = blocks_of(entries, points_), high = low + pool_bytes / points_ + 1;
    while (low < high) {
      const std::int64_t middle = (low + high) / 2;
      if (bytes(middle) < pool_bytes) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  VICINAL_INLINE std::int64_t bytes(std::int64_t width) const {
    const std::int64_t unshared_row = 112 + 5 * width, usual = points_ * (32 + width + width / 2);
    return Kokkos::max(usual, small_input_ * unshared_row) + small_systems_ * unshared_row;
  }

  std::int64_t points_, width_, small_input_, small_systems_;
};

}  // namespace vicinal::detail
