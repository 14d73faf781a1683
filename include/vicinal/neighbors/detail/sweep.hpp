#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/visit.hpp>

// The hot loop of the search: all rows of a group against a whole tile, in float. The squared distance is expanded, so
// that it takes three multiply-adds and an add. It is measured in units of the tile's error bound, and a test gives its
// "excess": the squared distance, less the squared limit, less 1. So a pair is certainly within the limit if the excess
// is at most -2, and certainly beyond it if that is not negative. The few in between are reviewed in double.
//
// A Test has
//   load(slot)                   what it needs to know of a pack of candidates
//   begin(row, scale)            the same of a row; `offset` is added to the squared distance at no cost
//   excess(row, loaded, square)  the bits of the excess, where `square` is the squared distance plus the offset
namespace vicinal::detail {

/// The Test for pairs closer than limit(row), which is in cutoffs.
template <class Lanes, class Limit>
struct Within {
  struct Row {
    float offset;
  };
  Limit limit;

  VICINAL_INLINE NoScratch load(int /*slot*/) const { return {}; }
  VICINAL_INLINE Row begin(int row, float scale) const { return {-scale * limit(row) * limit(row) - 1}; }
  VICINAL_INLINE auto excess(const Row& /*row*/, NoScratch /*loaded*/, const typename Lanes::Float& square) const {
    return Lanes::bits(square);
  }
};

/// The same limit for every row.
struct SameLimit {
  float limit;
  VICINAL_INLINE float operator()(int /*row*/) const { return limit; }
};

/// The Test for pairs between two limits.
template <class Lanes, class Lower, class Upper>
struct Between {
  using Float = typename Lanes::Float;
  struct Row {
    float offset;
    Float lower, upper;
  };
  Lower lower;
  Upper upper;

  VICINAL_INLINE NoScratch load(int /*slot*/) const { return {}; }
  VICINAL_INLINE Row begin(int row, float scale) const {
    return {0, Lanes::splat(scale * lower(row) * lower(row) - 1), Lanes::splat(scale * upper(row) * upper(row) + 1)};
  }
  VICINAL_INLINE auto excess(const Row& row, NoScratch /*loaded*/, const Float& square) const {
    return Lanes::bits(Lanes::max(square - row.upper, row.lower - square));
  }
};

/// The Test for the pairs within the cutoff that a half list by index has, or else a full list. See Tile.
template <class Lanes, bool Half>
struct ByKey {
  using Int = typename Lanes::Int;
  struct Row {
    float offset;
    Int key;
  };
  const Visit<Lanes>& visit;

  VICINAL_INLINE Int load(int slot) const { return Lanes::load(visit.tile.key + slot); }
  VICINAL_INLINE Row begin(int row, float scale) const {
    return {-scale - 1, Lanes::splat(visit.group.entry[row] & ~1)};
  }
  VICINAL_INLINE Int excess(const Row& row, const Int& key, const typename Lanes::Float& square) const {
    const Int negative_if_wanted = Half ? row.key - key : Lanes::splat(0) - (row.key ^ key);
    return Lanes::bits(square) & (negative_if_wanted | Lanes::splat(INT32_MAX));
  }
};

/// Marks the pairs of some rows that pass each of a series of tests.
template <class Lanes>
struct Sweeps {
  const Visit<Lanes>& visit;
  RowBits<Lanes> rows;
  Marks<Lanes>& marks;
  const Marks<Lanes>* within = nullptr;  ///< The pairs that have passed so far, or null before the first test.
  RowBits<Lanes> doubts = 0;             ///< The rows with marks that float cannot decide.

  template <class Test>
  VICINAL_INLINE void operator()(const Test& test) {
    using Float = typename Lanes::Float;
    struct Held {
      Float position[3], square;
      decltype(test.load(0)) loaded;
    };
    struct Row {
      Float slope[3], offset;
      typename Test::Row own;
    };
    doubts |= Lanes::call([&]() VICINAL_HOT {
      const float scale = 1 / visit.error;
      const auto load = [&](int slot) VICINAL_HOT {
        const auto& axis = visit.coordinates.axis;
        const Float x = Lanes::load(axis[0] + slot), y = Lanes::load(axis[1] + slot), z = Lanes::load(axis[2] + slot);
        const Float factor = Lanes::splat(scale), sx = x * factor, sy = y * factor, sz = z * factor;
        return Held{{sx, sy, sz}, Lanes::multiply_add(z, sz, Lanes::multiply_add(y, sy, x * sx)), test.load(slot)};
      };
      const auto begin = [&](int row) VICINAL_HOT {
        const Probe probe = visit.group.probe[row];
        const typename Test::Row own = test.begin(row, scale);
        return Row{{Lanes::splat(probe.slope[0]), Lanes::splat(probe.slope[1]), Lanes::splat(probe.slope[2])},
                   Lanes::splat(probe.square * scale + own.offset),
                   own};
      };
      return marks.mark(visit.tile_size, rows, within, load, begin, [&](const Row& row, const Held& held) VICINAL_HOT {
        Float square = held.square + row.offset;
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) square = Lanes::multiply_add(held.position[a], row.slope[a], square);
        return test.excess(row.own, held.loaded, square);
      });
    });
    within = &marks;
  }

  /// Leaves the pairs that a search without a filter has. If other tests came first, they must imply the cutoff.
  VICINAL_INLINE void keep_plain_pairs(bool may_need_keys) {
    const SearchSpace& space = visit.space;
    if (space.half) {
      (*this)(ByKey<Lanes, true>{visit});
    } else if (may_need_keys && space.drops_own_point() && !visit.rows_lead) {
      (*this)(ByKey<Lanes, false>{visit});
    } else if (within == nullptr) {
      (*this)(Within<Lanes, SameLimit>{{1}});
    }
    if (visit.rows_lead && visit.first_tile) {
      each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) { marks.drop(visit.tile_size, row, row); });
      Lanes::sync();
    }
  }

  /// Drops the marks in doubt for which accepts(row, anchor, candidate, square) fails, with the exact squared distance.
  template <class Accepts>
  VICINAL_INLINE void review(HitLists<Lanes>& lists, const Accepts& accepts) {
    if (visit.grid.folded()) doubts = rows;
    if (doubts == 0) [[likely]] {
      return;
    }
    Lanes::call([&]() VICINAL_HOT {
      marks.count(visit.tile_size, doubts);
      marks.template each_row<Lanes>(visit.tile_size, doubts, lists, SlotLabel{},
                                     [&](int row, const std::uint16_t* hits) VICINAL_HOT {
                                       const Anchor anchor = visit.space.anchor(visit.group.entry[row]);
                                       each_in_step<Lanes>(marks.sizes[row], [&](int k) VICINAL_HOT {
                                         const Candidate candidate = visit.tile[hits[k]];
                                         const Vector vector = visit.space.vector(visit.grid, anchor, candidate);
                                         if (!accepts(row, anchor, candidate, dot(vector, vector)))
                                           marks.drop(visit.tile_size, row, hits[k]);
                                       });
                                     });
    });
  }
};

}  // namespace vicinal::detail
