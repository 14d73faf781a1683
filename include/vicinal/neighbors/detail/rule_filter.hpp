#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/drop_excluded.hpp>
#include <vicinal/neighbors/detail/half_by_id.hpp>

// The Filter for PairRules, and for half lists by global id. Each rule on distances is a sweep of its own, which takes
// the place of the plain one. So one rule costs little more than none, and no combination needs a kernel of its own.
namespace vicinal::detail {

/// The Test for radii. The limit is max(own + factor * other, other), which is each of the rules for some choice of
/// the three. Only the limit is squared here, so the radii are in units of the square root of the error bound.
template <class Lanes>
struct WithinRadii {
  using Float = typename Lanes::Float;
  struct Row {
    float offset;
    Float radius;
  };

  const Attributes<Lanes>& radii;
  Float factor;

  VICINAL_INLINE Float load(int slot) const { return radii.reals(slot); }
  VICINAL_INLINE Row begin(int row, float /*scale*/) const { return {-1, Lanes::splat(radii.real_of_row(row))}; }
  VICINAL_INLINE auto excess(const Row& row, const Float& other, const Float& square) const {
    const Float limit = Lanes::max(Lanes::multiply_add(other, factor, row.radius), other);
    return Lanes::bits(Lanes::multiply_add(-limit, limit, square));
  }
};

/// The Test for a table of cutoffs by type. With `InLanes`, a row of the table fits one pack of a warp.
template <class Lanes, bool InLanes>
struct WithinTypeCutoffs {
  using Float = typename Lanes::Float;
  using Int = typename Lanes::Int;
  struct Row {
    float offset;
    Float minus_scale;
    std::conditional_t<InLanes, Float, const float*> squares;
  };

  const Attributes<Lanes>& types;
  const float* squares;
  int type_count;

  VICINAL_INLINE Int load(int slot) const { return Lanes::load(types.by_slot + slot); }
  VICINAL_INLINE Row begin(int row, float scale) const {
    const float* const line = squares + type_count * types.by_row[row];
    if constexpr (InLanes) {
      return {-1, -scale, line[Kokkos::min(Lanes::thread(), type_count - 1)]};
    } else {
      return {-1, Lanes::splat(-scale), line};
    }
  }
  VICINAL_INLINE auto excess(const Row& row, const Int& type, const Float& square) const {
    if constexpr (InLanes) {
      return Lanes::bits(Lanes::multiply_add(Lanes::permute(row.squares, type), row.minus_scale, square));
    } else {
      return Lanes::bits(Lanes::multiply_add(Lanes::look_up(row.squares, type_count, type), row.minus_scale, square));
    }
  }
};

struct RuleFilter {
  template <class Lanes>
  using Scratch = Attributes<Lanes>;
  template <class Lanes>
  using Spare = Overlay<Lanes, HitLists<Lanes>, NameTable<Lanes>>;

  PairRules rules;
  HalfIds half_ids;

  bool any() const { return rules.any() || half_ids.given(); }

  template <class Lanes>
  VICINAL_INLINE void mark(Visit<Lanes>& visit, Attributes<Lanes>& attributes, Spare<Lanes>& spare) const {
    Lanes::call([&]() VICINAL_HOT {
      const SearchSpace& space = visit.space;
      const DistanceRules& d = rules.distances;
      Sweeps<Lanes> sweeps{visit, visit.all_rows(), visit.marks};
      if (half_ids.given()) {
        read_orders(visit, half_ids, attributes);
        // A row must meet the points that it excludes, to see whether they exclude it too.
        if (!half_ids.balanced && !rules.exclusions.any()) drop_lower_orders(visit, attributes);
        sweeps(ByOrder<Lanes>{visit, attributes, Lanes::splat(half_ids.half_circle())});
      }
      if (d.row_radii.given()) sweep_radii(sweeps, attributes);
      if (d.squares != nullptr) sweep_types(sweeps, attributes);
      if (d.lower > 0) {
        sweeps(Between<Lanes, SameLimit, SameLimit>{{static_cast<float>(d.lower * visit.grid.inverse_cutoff)}, {1}});
      }
      sweeps.keep_plain_pairs(true);
      if (d.table.given() && d.squares == nullptr) sweeps.doubts = visit.all_rows();
      const bool has_phases = half_ids.balanced && !d.row_radii.given() && d.squares == nullptr;
      if (rules.exclusions.any()) drop_excluded(visit, rules.exclusions, attributes, has_phases, spare.second);

      sweeps.review(spare.first,
                    [&](int /*row*/, const Anchor& row, const Candidate& other, double square) VICINAL_HOT {
                      return within_cutoff(square, space.cutoff) && d.admit(row.i, other.j, Kokkos::sqrt(square)) &&
                             (!half_ids.given() || is_in_half(half_ids, space, visit.grid, row, other));
                    });
    });
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void sweep_radii(Sweeps<Lanes>& sweeps, Attributes<Lanes>& radii) const {
    const DistanceRules& d = rules.distances;
    const bool sums = d.radius_rule == RadiusRule::sum, reads_other = d.radius_rule != RadiusRule::row;
    const double unit = sweeps.visit.grid.inverse_cutoff / Kokkos::sqrtf(sweeps.visit.error);
    const double skin = d.skin, own_skin = sums ? 0 : skin;
    radii.read(
        sweeps.visit, [&](int j) { return reads_other ? static_cast<float>((d.radii.real(j) + skin) * unit) : 0.0F; },
        [&](int i) { return static_cast<float>((d.row_radii.real(i) + own_skin) * unit); });
    sweeps(WithinRadii<Lanes>{radii, Lanes::splat(sums ? 1.0F : 0.0F)});
  }

  template <class Lanes>
  VICINAL_INLINE void sweep_types(Sweeps<Lanes>& sweeps, Attributes<Lanes>& types) const {
    const DistanceRules& d = rules.distances;
    types.read(
        sweeps.visit, [&](int j) { return d.type_in(d.types, j); }, [&](int i) { return d.type_in(d.row_types, i); });
    if constexpr (Lanes::threads > 1) {
      if (d.type_count <= Lanes::width) return sweeps(WithinTypeCutoffs<Lanes, true>{types, d.squares, d.type_count});
    }
    sweeps(WithinTypeCutoffs<Lanes, false>{types, d.squares, d.type_count});
  }
};

}  // namespace vicinal::detail
