#pragma once

#include <cmath>
#include <cstdint>

#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/hardware/device.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/geometry/points.hpp>
#include <vicinal/neighbors/filter.hpp>

// A PairFilter after the host has checked it, in the form that kernels read. These functions decide in double. A fast
// path decides in float only where the outcome is the same.
namespace vicinal::detail {

/// The conditions on a pair's distance.
struct DistanceRules {
  Strided row_types, types, table, row_radii, radii;
  int type_count = 0;
  RadiusRule radius_rule = RadiusRule::sum;
  double lower = 0;
  bool symmetric = false;  ///< Whether the table has to be.
  double skin = 0;         ///< Added to the table's and the radii's cutoffs.

  /// By entry of the table: ((entry + skin) / (cutoff + skin))^2, for the sweep. Null if the plan has no room for it.
  float* squares = nullptr;

  VICINAL_INLINE bool any() const { return lower > 0 || table.given() || row_radii.given(); }

  /// Stays within the table, even if the type has changed since it was checked.
  VICINAL_INLINE int type_in(const Strided& array, int point) const {
    return static_cast<int>(Kokkos::min<std::uint64_t>(array.integer(point), type_count - 1));
  }

  VICINAL_INLINE double type_cutoff(int row_type, int type) const { return table.real(row_type, type) + skin; }

  /// The distance that a pair must stay below, besides the cutoff.
  VICINAL_INLINE double upper(int i, int j) const {
    double limit = table.given() ? type_cutoff(type_in(row_types, i), type_in(types, j)) : HUGE_VAL;
    if (row_radii.given()) {
      const double mine = row_radii.real(i), theirs = radius_rule == RadiusRule::row ? 0 : radii.real(j);
      const double reach = (radius_rule == RadiusRule::sum ? mine + theirs : Kokkos::max(mine, theirs)) + skin;
      limit = reach < limit ? reach : limit;
    }
    return limit;
  }

  VICINAL_INLINE bool admit(int i, int j, double distance) const { return distance >= lower && distance < upper(i, j); }

  /// The largest radius that a search with this cutoff serves.
  VICINAL_INLINE double largest_radius(double cutoff) const {
    return radius_rule == RadiusRule::sum ? cutoff / 2 : cutoff;
  }
};

/// Exclusions, indexed (row, entry). Where rows are packed, the stride between them is 0.
struct ExclusionRules {
  struct Range {
    std::int64_t begin, end;
  };

  Strided entries, offsets;
  Strided ids;              ///< If given, entries are these rather than indices.
  std::int64_t extent = 0;  ///< Of a padded row, or of all packed rows.

  const int* rows = nullptr;  ///< How many points have a row, if their exclusions must be mutual.
  Status status = {};

  VICINAL_INLINE bool any() const { return entries.given(); }

  VICINAL_INLINE Range range(int i) const {
    return offsets.given() ? Range{offsets.integer(i), offsets.integer(i + 1)} : Range{0, extent};
  }

  /// For a pair of a stored list, which may lack its reverse. Exclusions by id are checked here for theirs.
  VICINAL_INLINE bool exclude(int i, int j) const {
    const bool listed = lists(i, j);
    if (ids.given() && rows != nullptr) [[unlikely]] {
      if (j < *rows && listed != lists(j, i)) status.record_offender(Fault::one_sided_exclusion, listed ? i : j);
    }
    return listed;
  }

  VICINAL_INLINE bool lists(int i, int j) const {
    const std::int64_t name = ids.given() ? ids.integer(j) : j;
    const Range row = range(i);
    bool listed = false;
    VICINAL_ROLLED
    for (std::int64_t k = row.begin; k < row.end; ++k) listed |= entries.integer(i, k) == name;
    return listed && name != -1;
  }
};

struct PairRules {
  DistanceRules distances;
  ExclusionRules exclusions;

  VICINAL_INLINE bool any() const { return distances.any() || exclusions.any(); }

  /// `square` is the squared distance, which is known to be within the cutoff.
  VICINAL_INLINE bool admit(int i, int j, double square) const {
    return (!distances.any() || distances.admit(i, j, Kokkos::sqrt(square))) &&
           (!exclusions.any() || !exclusions.exclude(i, j));
  }
};

}  // namespace vicinal::detail
