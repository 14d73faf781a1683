#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/pair_rules.hpp>
#include <vicinal/neighbors/detail/traversal.hpp>

namespace vicinal::detail {

/// The Limits of a sweep with a cutoff for each pair of types. Lane t of a row's pack holds the value for type t.
template <class Lanes, int Rows>
struct TypeLimits {
  const std::uint8_t* types;              ///< By slot.
  typename Lanes::Float shortfall[Rows];  ///< How far the squared cutoff lies below 1.

  VICINAL_INLINE typename Lanes::Int load(int at) const { return Lanes::load_bytes(types + at); }

  VICINAL_INLINE typename Lanes::Float narrow(int row, typename Lanes::Int type, typename Lanes::Float square) const {
    return square + Lanes::look_up(shortfall[row], type);
  }
};

/// The Filter for PairRules, and for half lists by global id. A table with no more types than there are lanes is
/// applied in the sweep, and exclusions by index right after it. Everything else takes each pair through accepts().
struct RuleFilter {
  template <class Lanes>
  struct Scratch {
    std::uint8_t types[Tile<Lanes>::capacity];
    std::uint8_t row_types[Group<Lanes>::capacity];
  };

  PairRules rules;
  Strided half_ids;

  VICINAL_INLINE bool any() const { return rules.any() || half_ids.given(); }

  template <class Lanes>
  VICINAL_INLINE bool judges_each_pair() const {
    const DistanceRules& d = rules.distances;
    return d.lower > 0 || d.row_radii.given() || d.type_count > Lanes::width || half_ids.given() ||
           rules.exclusions.ids.given();
  }

  VICINAL_INLINE bool drops_hits() const { return rules.exclusions.any() && !rules.exclusions.ids.given(); }

  template <class Lanes>
  VICINAL_INLINE void prepare(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    if (!sweeps_types<Lanes>()) return;
    const DistanceRules& d = rules.distances;
    each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) {
      scratch.row_types[row] = static_cast<std::uint8_t>(d.row_types.integer(visit.group.index(row)));
    });
    const auto copy = [&]<class T>(const T* types) {
      each_fetched<Lanes, 7>((visit.tile_size + Lanes::width - 1) & -Lanes::width,
                             [&](int slot) { return types[visit.tile[slot].j * d.types.stride[0]]; },
                             [&](int slot, T type) { scratch.types[slot] = static_cast<std::uint8_t>(type); });
    };
    d.types.wide() ? copy(d.types.at<std::int64_t>(0)) : copy(d.types.at<std::int32_t>(0));
    Lanes::sync();
  }

  template <int Rows, class Lanes, class Sweep>
  VICINAL_INLINE unsigned with_limits(const Visit<Lanes>& visit, const Scratch<Lanes>& scratch, int first_row,
                                      const Sweep& sweep) const {
    if (!sweeps_types<Lanes>()) return sweep(OneCutoff{});
    const DistanceRules& d = rules.distances;
    TypeLimits<Lanes, Rows> limits{scratch.types, {}};
    VICINAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const int row_type = scratch.row_types[Kokkos::min(first_row + r, visit.rows - 1)];
      limits.shortfall[r] = Lanes::tabulate(d.type_count, [&](int type) {
        const double limit = d.type_cutoff(row_type, type) * visit.grid.inverse_cutoff;
        return static_cast<float>(1 - limit * limit);
      });
    }
    return sweep(limits);
  }

  template <class Lanes>
  VICINAL_INLINE void drop_hits(const Visit<Lanes>& visit, int first_row, int rows, Hits<Lanes>& hits) const {
    using Part = typename Lanes::Part;
    static_assert(Part::parts <= Hits<Lanes>::rows);
    for (int first = 0; first < rows; first += Part::parts) {
      const int r = first + Part::part(), i = visit.group.index(first_row + Kokkos::min(r, rows - 1));
      ExclusionRules::Range range = rules.exclusions.range(i);
      int count = r < rows ? hits.count[r] : 0;
      while (Lanes::any_thread(range.begin < range.end)) {
        count = Lanes::any_thread(range.begin + 4 < range.end) ? drop_next<8>(visit, i, range, hits.slots[r], count)
                                                               : drop_next<4>(visit, i, range, hits.slots[r], count);
      }
      if (Part::thread() == 0) hits.count[r] = count;
    }
    Lanes::sync();
  }

  VICINAL_INLINE bool accepts(const SearchSpace& space, const Grid& grid, const Anchor& row, const Candidate& other,
                              double square) const {
    if (!rules.admit(row.i, other.j, square)) return false;
    if (!half_ids.given()) return true;
    const std::int64_t mine = half_ids.integer(row.i), theirs = half_ids.integer(other.j);
    if (mine != theirs) return mine < theirs;
    const int sign = leading_sign(space.shift(grid, row, other));
    return sign != 0 ? sign > 0 : row.i <= other.j;
  }

 private:
  template <class Lanes>
  VICINAL_INLINE bool sweeps_types() const {
    return rules.distances.table.given() && rules.distances.type_count <= Lanes::width;
  }

  /// Removes the hits that the next N exclusions of row i name, and takes those off the range.
  template <int N, class Lanes>
  VICINAL_INLINE int drop_next(const Visit<Lanes>& visit, int i, ExclusionRules::Range& range, std::uint16_t* slots,
                               int count) const {
    const Strided& entries = rules.exclusions.entries;
    const int left = static_cast<int>(Kokkos::clamp<std::int64_t>(range.end - range.begin, 0, N));
    int banned[N];
    const auto read = [&]<class T>(const T* next) {
      VICINAL_UNROLL
      for (int k = 0; k < N; ++k) banned[k] = static_cast<int>(next[Kokkos::min(k, left - 1) * entries.stride[1]]);
    };
    if (left > 0) {
      entries.wide() ? read(entries.at<std::int64_t>(i, range.begin)) : read(entries.at<std::int32_t>(i, range.begin));
    } else {
      VICINAL_UNROLL
      for (int& j : banned) j = -1;
    }
    range.begin += left;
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
