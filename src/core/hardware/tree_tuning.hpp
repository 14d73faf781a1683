#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/hardware/macros.hpp>
#include <vicinal/core/hardware/tuning.hpp>

// The constants of the trees, the kNN searches and sampling that were chosen by measurement. `warp` says whether a task
// runs on a warp.
namespace vicinal::detail {

/// The log2 of each size. A warp takes a leaf, or the children of a box, in one step.
struct TreeShape {
  int leaf_bits;  ///< Points a leaf.
  int fan_bits;   ///< Children a box.
  int tile_bits;  ///< Items that one task sorts.
  int task_bits;  ///< Points that one task takes in the other steps.

  VICINAL_INLINE static constexpr TreeShape of(bool warp) {
    return warp ? TreeShape{warp_bits, warp_bits, 9, 7} : TreeShape{5, 4, 11, 11};
  }

  /// The log2 of the points under one box of a level, where the leaves are level 0.
  VICINAL_INLINE constexpr int bits(int level) const { return leaf_bits + level * fan_bits; }

  /// The levels of a tree, whose top is up to 2^fan_bits boxes.
  VICINAL_INLINE constexpr int height(std::int64_t points) const {
    int levels = 1;
    while (points > std::int64_t{1} << bits(levels)) ++levels;
    return levels;
  }
};

/// A problem that does not fill a GPU takes as long as one task, so it gets shorter tasks.
constexpr int tree_task_bits(bool warp, int points) {
  return TreeShape::of(warp).task_bits - (warp && points <= 300000 ? 1 : 0);
}

inline constexpr int most_sampling_warps = 8;

/// The log2 of the warps in a team that samples. Small systems have too few leaves to share, and many systems fill a
/// GPU with one warp each.
constexpr int team_bits_for(bool warp, std::int64_t points, std::int64_t systems) {
  int bits = 0;
  while (warp && 1 << bits < most_sampling_warps && (systems << bits) < 1024 && points > (systems << (bits + 7)))
    ++bits;
  return bits;
}

namespace knn {

/// The log2 of the queries that a task of a GroupSearch takes, and how many such tasks should fit on a multiprocessor.
constexpr int group_task_bits(bool warp) { return warp ? warp_bits : 8; }
constexpr int group_resident(int keys) { return keys <= 8 ? 20 : 16; }

/// The candidates, periodic images and boxes after which a group gives up, and leaves its rows to a row search.
VICINAL_INLINE constexpr int group_tags(int keys) { return keys == 1 ? 256 : keys <= 8 ? 512 : 1024; }
inline constexpr int group_images = 64, group_boxes = 768;

/// The log2 of the queries that a task of LongRows takes. Short tasks keep a GPU busy. Long ones guess better, since
/// the first query of a task has no earlier one to guess its reach from.
constexpr int long_row_task_bits(bool warp, int queries) { return !warp ? 8 : queries <= 20000 ? 2 : 4; }

/// The tasks that share the rows that a GroupSearch left undecided.
constexpr int deferred_tasks(bool warp, int queries) {
  return std::min((queries >> group_task_bits(warp)) + 1, 4 * most_even_tasks(warp));
}

/// The log2 of the queries, and the packs of points, whose sums AllPairs holds. A CPU has registers for fewer.
VICINAL_INLINE constexpr int group_bits(bool warp) { return warp ? 3 : 2; }
VICINAL_INLINE constexpr int group_packs(bool warp) { return warp ? 4 : 1; }

}  // namespace knn
}  // namespace vicinal::detail
