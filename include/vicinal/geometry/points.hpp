#pragma once

#include <limits>

#include <vicinal/core/array.hpp>

namespace vicinal {

/// Which of a pair's two rows has it in a half list by global id.
enum class HalfRule {
  lower_id,  ///< The row of the point with the lower id.
  /// A hash of the two ids decides. Each row keeps about half of its pairs, however the points are numbered.
  balanced,
};

/// A set of points, or a batch of them. Only `positions` is required, and a bare View of positions stands for that.
/// Every View here is read on the device at each run or replay.
struct Points {
  /// (n, d), or (n) for d = 1. They need not lie inside the cell. Only kNN, sampling and feature searches take d > 3.
  RealsIn positions = {};

  /// How many of the n are live. The rest are never looked at, and their rows are empty.
  Count count = {};

  /// Only the first `owned` points get a row; the rest are ghosts.
  Count owned = {};

  /// (systems + 1): system s is the points [offsets(s), offsets(s + 1)). Points past the last offset are not live.
  IntegersIn offsets = {};

  /// (n): the system of each point, in rising order. An alternative to `offsets`.
  IntegersIn batch = {};

  /// (n, d): point k stands at positions(k) + images(k) H, and the search adds no periodic images of its own. A pair's
  /// shift is then images(j) - images(i), and its test is bit for bit that of a periodic search on the same positions.
  IntegersIn images = {};

  /// (n): global ids, which take the place of indices in the rule for half lists, and in exclusions.
  IntegersIn ids = {};

  /// (n): counted from 0, for PairFilter::type_cutoffs.
  IntegersIn types = {};

  /// (n): a pair must be closer than the cutoff that PairFilter::radius_rule makes of these.
  RealsIn radii = {};

  /// For a part of a larger system: how far from the owned points the ghosts are complete. A search that reaches
  /// further would miss pairs, and is refused.
  double ghost_width = std::numeric_limits<double>::infinity();

  /// Which of its two rows keeps a pair, in a half list with `ids`.
  HalfRule half_rule = HalfRule::lower_id;
};

/// Points, or a View of positions.
template <class T>
concept PointSet = std::same_as<T, Points> || RealView<T>;

namespace detail {

template <PointSet Set>
Points points_of(const Set& set) {
  if constexpr (std::same_as<Set, Points>) {
    return set;
  } else {
    return {.positions = set};
  }
}

}  // namespace detail
}  // namespace vicinal
