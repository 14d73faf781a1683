#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>

#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/neighbors/options.hpp>

// What the allocating forms read off their arguments, to size a plan and its outputs.
namespace vicinal::detail {

/// That of a bare View of positions. The positions of Points have no static type, so those give double.
template <class Set>
struct ScalarOf {
  using Type = double;
};
template <RealView Set>
struct ScalarOf<Set> {
  using Type = typename Set::non_const_value_type;
};

/// `queries` is null if there is one set.
template <class Exec>
SearchCapacity capacity_for(const Exec& exec, const Points* queries, const Points& points, const Cells& cells) {
  return {points.positions.array.extent[0], queries != nullptr ? queries->positions.array.extent[0] : 0,
          count_systems(exec, queries, points, cells)};
}

/// How many points get a row, as far as the host can tell.
inline std::int64_t rows_of(const Points& set) {
  const std::int64_t extent = set.positions.array.extent[0];
  return std::clamp<std::int64_t>(set.owned.on_host.value_or(extent), 0, extent);
}

}  // namespace vicinal::detail
