#pragma once

#include <cstdint>

#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/neighbors/filter.hpp>

// Ghosts for points of mixed sizes. The routes offer each point to every target within the longest cutoff, and the
// tests here drop the copies that no pair needs.
//
// Each rank sorts its points near other subdomains into size classes. It tells its neighbours the places of the few in
// the largest classes, and the "common" radius that none of the others passes. A point is then copied to a target if it
// can pair with a point of the common radius there, or with one of the large ones. So a large sphere draws only the
// small ones around itself.
namespace vicinal::detail {

/// The radius of each point, such that no pair reaches further than the rule makes of two radii.
struct PointRadii {
  Strided radii, types;
  double* by_type = nullptr;  ///< Stands in for radii where a table of cutoffs is given.
  int type_count = 0;
  RadiusRule rule = RadiusRule::sum;
  double cutoff = 0;

  VICINAL_INLINE bool given() const { return radii.given() || types.given(); }

  /// Bad values count as the largest, and are for the search to report.
  VICINAL_INLINE double operator[](std::int64_t point) const {
    const double radius =
        radii.given() ? radii.real(point) : by_type[Kokkos::min<std::uint64_t>(types.integer(point), type_count - 1)];
    return radius >= 0 && radius < cutoff ? radius + 0.0 : cutoff;
  }

  VICINAL_INLINE double reach(double row, double other) const {
    return rule == RadiusRule::sum ? row + other : rule == RadiusRule::larger ? Kokkos::max(row, other) : row;
  }
};

/// A thread for each type finds a radius whose sum with that of any other type covers their cutoff. The larger of two
/// types makes up for what the smaller lacks, so that a few ions with a long reach leave the solvent small.
struct FindTypeRadii {
  Strided table;
  int type_count;
  double* radii;

  VICINAL_INLINE void operator()(std::int64_t type) const {
    double radius = 0;
    for (int other = 0; other < type_count; ++other) {
      if (table.real(other, other) > table.real(type, type)) continue;
      const double cutoff = Kokkos::max(table.real(type, other), table.real(other, type));
      radius = Kokkos::max(radius, cutoff - table.real(other, other) / 2);
    }
    radii[type] = radius;
  }
};

struct LargePoint {
  Vector position;  ///< In the image that its rank has.
  double radius;
};

/// What a rank tells its neighbours.
struct SizeReport {
  static constexpr int most_large = 255;

  double common_radius;  ///< Negative if all points near other subdomains are listed.
  int count;
  LargePoint large[most_large];
};

/// Class c holds the radii up to the cutoff over 2^(c / 2), and the last one all that are smaller.
struct SizeCensus {
  static constexpr int classes = 32;

  int points[classes];            ///< Exact up to SizeReport::most_large.
  std::int64_t largest[classes];  ///< The bits of a double, which are ordered as it is.

  VICINAL_INLINE static int class_of(double radius, double cutoff) {
    const double ratio = radius / cutoff;
    const auto exponent = static_cast<int>(Kokkos::bit_cast<std::int64_t>(ratio * ratio) >> 52);
    return Kokkos::clamp(1022 - exponent, 0, classes - 1);
  }
};

/// A target as the sizes of its rank's points make it, moved to where it lies beside this rank's subdomain.
struct SizedTarget {
  Vector lower, upper;  ///< In the coordinates of Axes.
  double common_radius;
  int first_large, last_large;
};

struct GhostSizes {
  PointRadii radii;
  Positions positions;
  const Shift* images = nullptr;
  Matrix cell = {};
  Matrix duals = {};  ///< These three give the coordinates of Axes, and their lengths.
  Vector offset = {}, unit = {};
  double least_reach = 0;  ///< Within this, all points are ghosts.
  double extra = 0;        ///< The skin, and a margin for rounding.
  const SizedTarget* targets = nullptr;
  const LargePoint* large = nullptr;

  VICINAL_INLINE Vector place_of(std::int64_t point) const {
    return images[point].is_zero() ? positions[point] : positions[point] + combine(images[point], cell);
  }

  /// A lower bound on the distance from a place to a box.
  VICINAL_INLINE double gap(const Vector& x, const Vector& lower, const Vector& upper) const {
    double widest = 0;
    for (int a = 0; a < 3; ++a) {
      const double u = dot(duals[a], x) - offset[a];
      widest = Kokkos::max(widest, Kokkos::max(lower[a] - u, u - upper[a]) * unit[a]);
    }
    return widest;
  }

  /// Those of the targets in a mask, whose bit 0 is `first_target`, that need the point.
  VICINAL_INLINE std::uint32_t needed_by(std::int64_t point, int first_target, std::uint32_t mask) const {
    const Vector x = place_of(point);
    const double radius = radii[point];
    for (std::uint32_t rest = mask; rest != 0; rest &= rest - 1) {
      const int bit = static_cast<int>(Kokkos::Experimental::countr_zero_builtin(rest));
      if (!needs(targets[first_target + bit], x, radius)) mask &= ~(1U << bit);
    }
    return mask;
  }

 private:
  VICINAL_INLINE bool needs(const SizedTarget& target, const Vector& x, double radius) const {
    const double common = target.common_radius < 0 ? 0 : radii.reach(target.common_radius, radius);
    if (gap(x, target.lower, target.upper) <= Kokkos::max(common, least_reach) + extra) return true;
    for (int k = target.first_large; k < target.last_large; ++k) {
      // In units of the reach, whose square could overflow.
      const Vector v = (large[k].position - x) * (1 / (radii.reach(large[k].radius, radius) + extra));
      if (dot(v, v) <= 1) return true;
    }
    return false;
  }
};

}  // namespace vicinal::detail
