#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/pair_rules.hpp>
#include <vicinal/neighbors/detail/sweep.hpp>

// Which of a search's rules act inside the sweep, and how.
namespace vicinal::detail {

enum class Rules { unknown, few_types, exclusions, few_types_and_exclusions };

struct SearchRules {
  PairRules rules;
  Strided half_ids;

  bool any() const { return rules.any() || half_ids.given(); }

  VICINAL_INLINE bool has_swept_types() const { return rules.distances.square_offsets != nullptr; }
  VICINAL_INLINE bool has_swept_exclusions() const { return rules.exclusions.any() && !rules.exclusions.ids.given(); }

  VICINAL_INLINE bool has_others() const {
    const DistanceRules& d = rules.distances;
    return d.lower > 0 || d.row_radii.given() || (d.table.given() && !has_swept_types()) || half_ids.given() ||
           rules.exclusions.ids.given();
  }

  /// For rules that are not empty, on a warp.
  Rules known() const {
    if (has_others() || rules.distances.type_count > WarpShape::width) return Rules::unknown;
    if (!has_swept_types()) return Rules::exclusions;
    return has_swept_exclusions() ? Rules::few_types_and_exclusions : Rules::few_types;
  }
};

/// How many of a row's exclusions its sweep applies.
inline constexpr int swept_exclusions = 4;

enum class TypeLookUp {
  none,
  in_lanes,  ///< A row of the table fits one pack.
  in_memory,
};

/// The Limits of a sweep with type cutoffs, exclusions, or both.
template <class Lanes, TypeLookUp Types, bool Excludes>
struct RuleLimits {
  using Int = typename Lanes::Int;
  static constexpr int rows = Hits<Lanes>::rows;

  const std::uint8_t* types;  ///< By slot.
  int type_count;
  std::conditional_t<Types == TypeLookUp::in_lanes, typename Lanes::Float, const float*> square_offsets[rows];
  Int excluded[rows][swept_exclusions];

  VICINAL_INLINE Int load(int at) const {
    return Types == TypeLookUp::none ? Lanes::splat(0) : Lanes::load_bytes(types + at);
  }

  VICINAL_INLINE typename Lanes::Float narrow(int row, Int type, typename Lanes::Float square) const {
    if constexpr (Types == TypeLookUp::in_lanes) return square + Lanes::permute(square_offsets[row], type);
    if constexpr (Types == TypeLookUp::in_memory) return square + Lanes::look_up(square_offsets[row], type_count, type);
    return square;
  }

  VICINAL_INLINE typename Lanes::Mask allow(int row, Int /*type*/, Int key, typename Lanes::Mask hit) const {
    VICINAL_UNROLL
    for (int k = 0; k < (Excludes ? swept_exclusions : 0); ++k)
      hit = Lanes::unless(hit, (key >> 1) == excluded[row][k]);
    return hit;
  }
};

}  // namespace vicinal::detail
