#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <vicinal/geometry/detail/grid.hpp>

#include "domain.hpp"

namespace vicinal::detail {

/// What LocateOwned needs to know of this rank's subdomain, in the coordinates of Axes.
struct Region {
  Vector lower = {}, upper = {};  ///< What owned points must lie within, with an allowance for rounding.
  Vector centre = {};             ///< On periodic axes.
  double longest = 0;             ///< The length up to which the allowance holds.

  /// The widest zone of each axis, where most points lie.
  Vector core_lower = {}, core_upper = {};
  Shift core_zone = {};
};

/// Where one rank's points go as ghosts. A "target" is a periodic image of a subdomain, this rank's own included, that
/// lies within the ghost width.
///
/// Along each axis, the coordinates at which a target comes into range or goes out of it cut this rank's subdomain into
/// "zones". Each zone has a bit mask of the targets in range. A point's targets are the AND of the masks of its three
/// zones.
struct Routes {
  static constexpr int chunk = 32;          ///< Targets a mask.
  static constexpr double margin = 0x1p-8;  ///< For rounding, as a fraction of the ghost width.
  static constexpr std::size_t most_boxes = 1024;

  std::vector<int> neighbors;     ///< The other ranks in rising order, and then this one. The relation is symmetric.
  std::vector<int> first_target;  ///< By neighbour, and one more.
  std::vector<Shift> shifts;      ///< By target: what it adds to a point's image.
  std::vector<Subdomain> boxes;   ///< Of the first targets, moved to where they lie beside this rank's subdomain.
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
