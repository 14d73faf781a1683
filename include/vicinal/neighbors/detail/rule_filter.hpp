#pragma once

#include <bit>
#include <cstdint>

#include <vicinal/neighbors/detail/id_filter.hpp>
#include <vicinal/neighbors/detail/rule_limits.hpp>
#include <vicinal/neighbors/detail/traversal.hpp>

namespace vicinal::detail {

/// The Filter for PairRules, and for half lists by global id. Type cutoffs and a row's first exclusions by index act in
/// the sweep, and its further exclusions right after. Everything else takes each pair through accepts().
///
/// `Known` fixes at compile time what a run has, since a GPU's instruction cache only just holds the traversal.
template <Rules Known = Rules::unknown>
struct RuleFilter : SearchRules {
  template <class Lanes>
  struct Scratch {
    alignas(16) int excluded[Hits<Lanes>::rows][swept_exclusions];
    std::uint8_t types[Tile<Lanes>::capacity];
    std::uint8_t row_types[Group<Lanes>::capacity];
  };

  template <class Lanes>
  VICINAL_INLINE bool tests_each_pair() const {
    return Known == Rules::unknown && has_others();
  }

  template <class Lanes>
  VICINAL_INLINE void prepare(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    if (sweeps_exclusions() && !rules.exclusions.offsets.given()) {
      const Strided& entries = rules.exclusions.entries;
      each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) {
        prefetch(entries.data, entries.offset(visit.group.index(row)) * entries.element_size);
      });
    }
    if (!sweeps_types()) return;
    const DistanceRules& d = rules.distances;
    // Types are below 256 here, so one byte of either width holds them.
    const auto type_of = [](const Strided& types, int point) {
      const int low_byte = std::endian::native == std::endian::little ? 0 : types.element_size - 1;
      return static_cast<const std::uint8_t*>(types.data)[point * (types.stride[0] * types.element_size) + low_byte];
    };
    const std::uint8_t first_row_type =
        type_of(d.row_types, visit.group.index(Kokkos::min(Lanes::thread(), visit.rows - 1)));
    each_fetched<Lanes, 5>((visit.tile_size + Lanes::width - 1) & -Lanes::width,
                           [&](int slot) { return type_of(d.types, visit.tile[slot].j); },
                           [&](int slot, std::uint8_t type) { scratch.types[slot] = type; });
    each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) {
      scratch.row_types[row] = row == Lanes::thread() ? first_row_type : type_of(d.row_types, visit.group.index(row));
    });
    Lanes::sync();
  }

  template <class Lanes>
  VICINAL_INLINE bool begin_rows(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int first_row, int rows) const {
    if (!sweeps_exclusions()) return false;
    constexpr int all = Hits<Lanes>::rows * swept_exclusions;
    bool more = false;
    each<Lanes, all>(all, [&](int at) {
      const int r = at / swept_exclusions, k = at % swept_exclusions;
      const int i = visit.group.index(first_row + Kokkos::min(r, rows - 1));
      const ExclusionRules::Range range = rules.exclusions.range(i);
      const bool listed = range.begin + k < range.end;
      scratch.excluded[r][k] = listed ? static_cast<int>(rules.exclusions.entries.integer(i, range.begin + k)) : -1;
      more |= range.begin + swept_exclusions < range.end;
    });
    Lanes::sync();
    return Lanes::any_thread(more);
  }

  template <class Lanes, class Sweep>
  VICINAL_INLINE unsigned with_limits(const Visit<Lanes>& visit, const Scratch<Lanes>& scratch, int first_row,
                                      const Sweep& sweep) const {
    if constexpr (Known != Rules::unknown) {
      constexpr TypeLookUp types = Known == Rules::exclusions ? TypeLookUp::none : TypeLookUp::in_lanes;
      return sweep(limits<types, Known != Rules::few_types>(visit, scratch, first_row));
    } else if (sweeps_types()) {
      return sweeps_exclusions() ? sweep(limits<TypeLookUp::in_memory, true>(visit, scratch, first_row))
                                 : sweep(limits<TypeLookUp::in_memory, false>(visit, scratch, first_row));
    } else {
      return sweeps_exclusions() ? sweep(limits<TypeLookUp::none, true>(visit, scratch, first_row)) : sweep(NoLimits{});
    }
  }

  template <class Lanes>
  VICINAL_INLINE void drop_hits(const Visit<Lanes>& visit, int first_row, int rows, Hits<Lanes>& hits) const {
    using Part = typename Lanes::Part;
    static_assert(Part::parts <= Hits<Lanes>::rows);
    for (int first = 0; first < rows; first += Part::parts) {
      const int r = first + Part::part(), i = visit.group.index(first_row + Kokkos::min(r, rows - 1));
      ExclusionRules::Range range = rules.exclusions.range(i);
      int count = r < rows ? hits.count[r] : 0;
      for (range.begin += swept_exclusions; Lanes::any_thread(range.begin < range.end);
           range.begin += dropped_together) {
        count = drop_next(visit, i, range, hits.slots[r], count);
      }
      if (Part::thread() == 0) hits.count[r] = count;
    }
    Lanes::sync();
  }

  VICINAL_INLINE bool accepts(const SearchSpace& space, const Grid& grid, const Anchor& row, const Candidate& other,
                              double square) const {
    if constexpr (Known != Rules::unknown) return rules.admit<false>(row.i, other.j, square);
    return rules.admit(row.i, other.j, square) && (!half_ids.given() || is_in_half(half_ids, space, grid, row, other));
  }

 private:
  static constexpr int dropped_together = 12;

  VICINAL_INLINE bool sweeps_types() const {
    return Known == Rules::unknown ? has_swept_types() : Known != Rules::exclusions;
  }
  VICINAL_INLINE bool sweeps_exclusions() const {
    return Known == Rules::unknown ? has_swept_exclusions() : Known != Rules::few_types;
  }

  template <TypeLookUp Types, bool Excludes, class Lanes>
  VICINAL_INLINE RuleLimits<Lanes, Types, Excludes> limits(const Visit<Lanes>& visit, const Scratch<Lanes>& scratch,
                                                           int first_row) const {
    const DistanceRules& d = rules.distances;
    RuleLimits<Lanes, Types, Excludes> made{scratch.types, d.type_count, {}, {}};
    VICINAL_UNROLL
    for (int r = 0; r < Hits<Lanes>::rows; ++r) {
      if constexpr (Types != TypeLookUp::none) {
        const float* const row =
            d.square_offsets + d.type_count * scratch.row_types[Kokkos::min(first_row + r, visit.rows - 1)];
        if constexpr (Types == TypeLookUp::in_lanes) {
          made.square_offsets[r] = row[Kokkos::min(Lanes::thread(), d.type_count - 1)];
        } else {
          made.square_offsets[r] = row;
        }
      }
      VICINAL_UNROLL
      for (int k = 0; k < (Excludes ? swept_exclusions : 0); ++k)
        made.excluded[r][k] = Lanes::splat(scratch.excluded[r][k]);
    }
    return made;
  }

  /// Removes the hits that the first exclusions of a range name.
  template <class Lanes>
  VICINAL_INLINE int drop_next(const Visit<Lanes>& visit, int i, const ExclusionRules::Range& range,
                               std::uint16_t* slots, int count) const {
    const Strided& entries = rules.exclusions.entries;
    const int left = static_cast<int>(Kokkos::clamp<std::int64_t>(range.end - range.begin, 0, +dropped_together));
    int banned[dropped_together];
    const auto read = [&]<class T>(const T* next) {
      VICINAL_UNROLL
      for (int k = 0; k < dropped_together; ++k)
        banned[k] = static_cast<int>(next[Kokkos::min(k, left - 1) * entries.stride[1]]);
    };
    if (left > 0) {
      entries.wide() ? read(entries.at<std::int64_t>(i, range.begin)) : read(entries.at<std::int32_t>(i, range.begin));
    } else {
      VICINAL_UNROLL
      for (int& j : banned) j = -1;
    }

    return keep_if<Lanes, typename Lanes::Part>(slots, count, [&](int slot) {
      const int j = visit.tile[slot].j;
      bool listed = false;
      VICINAL_UNROLL
      for (const int other : banned) listed |= other == j;
      return !listed;
    });
  }
};

}  // namespace vicinal::detail
