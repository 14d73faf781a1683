#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <vicinal/core/array.hpp>
#include <vicinal/geometry/points.hpp>

namespace vicinal {

/// The Views that describe a rank's points. The points that it owns come first. The rows behind them are room for
/// arrivals and ghosts, and are overwritten. A row keeps its coordinates as they were given, wrapped or not.
struct RankPoints {
  RealsOut positions = {};  ///< (room, d), or (room) for d = 1. Required.
  IntegersOut ids = {};     ///< (room): global ids, no two the same on any ranks. Required.
  IntegersOut types = {};   ///< (room): as in Points.
  RealsOut radii = {};      ///< (room): as in Points.

  /// For a half list. With the lower id's rule, ranks that own low ids get all the pairs across their borders.
  HalfRule half_rule = HalfRule::balanced;
};

/// A View with a row for each point, of any rank from 1 on, and of any values that can be copied as bytes.
template <class V>
concept FieldView = WritableView<V> && (V::rank >= 1) && std::is_trivially_copy_constructible_v<typename V::value_type>;

}  // namespace vicinal
