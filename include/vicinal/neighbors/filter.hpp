#pragma once

#include <vicinal/core/array.hpp>

namespace vicinal {

/// How Points::radii make the cutoff of a pair (i, j).
enum class RadiusRule {
  sum,     ///< radii(i) + radii(j). No radius may pass half the cutoff.
  larger,  ///< The larger of the two. No radius may pass the cutoff.
  row,     ///< radii(i) alone, so that a pair may lack its reverse. No radius may pass the cutoff. Not for half lists.
};

/// For each row, the points that it never pairs with, in any image. They are indices or, where Points::ids is given,
/// ids. In one set, a pair whose points both have a row must be listed in both, or it is Fault::one_sided_exclusion.
struct Exclusions {
  IntegersIn neighbors = {};  ///< (rows, width), or (entries) with `offsets`. -1 is padding.
  IntegersIn offsets = {};    ///< (rows + 1)
};

/// Further conditions on a pair within the cutoff. A pair is kept if it meets all that are given. Points::radii, where
/// given, are one more.
struct PairFilter {
  /// Leaves out the pairs that are closer than this.
  double lower_cutoff = 0;

  /// (types, types): a pair must be closer than the entry (types(i), types(j)). Needs Points::types. No entry may pass
  /// the cutoff, and for a half list the table must be symmetric.
  RealsIn type_cutoffs = {};

  RadiusRule radius_rule = RadiusRule::sum;  ///< How Points::radii make the cutoff of a pair.
  Exclusions exclusions = {};                ///< Pairs to leave out at any distance, such as bonded atoms.
};

}  // namespace vicinal
