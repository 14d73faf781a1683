#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <vicinal/geometry/detail/grid.hpp>

#include "domain.hpp"

namespace vicinal::detail {

/// A rank's subdomain, as its points are placed in it.
struct Region {
  Vector lower = {}, upper = {};  ///< What owned points must lie within, with an allowance for rounding.
  Vector centre = {};             ///< On periodic axes.
  double longest = 0;             ///< The length up to which the allowance holds.

  /// The widest zone of each axis, where most points lie.
  Vector core_lower = {}, core_upper = {};
  Shift core_zone = {};
};

/// Where one rank's points go as ghosts. A target is a periodic image of a subdomain that lies within reach.
///
/// The planes at which a target's reach begins or ends cut each axis of the own subdomain into zones. A zone has a bit
/// for each target that it is near to, so a point's targets are what its three zones have in common.
struct Routes {
  static constexpr int chunk = 32;  ///< Targets a mask.

  std::vector<int> neighbors;     ///< Ranks in rising order, and then the own. Each has this rank among its own.
  std::vector<int> first_target;  ///< By neighbour, and one more.
  std::vector<Shift> shifts;      ///< By target: what it adds to a point's image.
  std::array<std::vector<double>, 3> boundaries;
  std::array<std::vector<std::uint32_t>, 3> masks;  ///< By zone and then chunk.

  Region region;
  std::optional<BoundingBox> bounds;  ///< Of the owned points and the ghosts, in their images, if no axis is open.

  Routes() = default;

  /// Throws InvalidArgument if the width spans too many images.
  Routes(const Domain& domain, int rank, double width);

  int chunks() const { return (static_cast<int>(shifts.size()) + chunk - 1) / chunk; }
};

}  // namespace vicinal::detail
