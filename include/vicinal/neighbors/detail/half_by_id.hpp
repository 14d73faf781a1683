#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/attributes.hpp>
#include <vicinal/neighbors/detail/sweep.hpp>

// Half lists by global id. The sweep compares "orders", which are floats. A row keeps the pairs whose other order is
// ahead of its own, and where two of them tie, the review decides.
//
// For HalfRule::lower_id, an order is the id counted from that of the group's first row. For HalfRule::balanced it is
// the id's phase, and half of a circle lies ahead of each.
namespace vicinal::detail {

/// Positive if `mine` is ahead of `theirs`, 0 for a tie, and otherwise at least 4 in size.
template <class Lanes, class Float>
VICINAL_INLINE Float lead_of(const Float& mine, const Float& theirs, const Float& half_circle) {
  return (mine - theirs) * (half_circle - Lanes::abs(mine - theirs));
}

/// The ids of a half list, and its rule.
struct HalfIds {
  Strided ids;
  bool balanced = false;

  VICINAL_INLINE bool given() const { return ids.given(); }

  /// No two orders of the lower id's rule are that far apart.
  VICINAL_INLINE float half_circle() const { return balanced ? phase_circle / 2 : 0x1p70F; }

  /// For two different ids.
  VICINAL_INLINE bool keeps(std::int64_t mine, std::int64_t theirs) const {
    const float lead = balanced ? lead_of<PortableLanes>(phase_of(mine), phase_of(theirs), half_circle()) : 0;
    return lead != 0 ? lead < 0 : mine < theirs;
  }
};

/// Whether a half list by global id has a pair in this row.
VICINAL_INLINE bool is_in_half(const HalfIds& half, const SearchSpace& space, const Grid& grid, const Anchor& row,
                               const Candidate& other) {
  const std::int64_t mine = half.ids.integer(row.i), theirs = half.ids.integer(other.j);
  if (mine != theirs) [[likely]] {
    return half.keeps(mine, theirs);
  }
  const int sign = leading_sign(space.shift(grid, row, other));
  if (sign != 0) return sign > 0;
  // A ghost with the row's own id and no shift has shifted coordinates. Of two opposite ones, the direction keeps one.
  // No lattice vector is at right angles to this one, so rounding never decides.
  const bool is_ghost = other.j >= space.bins.state->rows;
  const double along =
      is_ghost ? dot(space.vector(grid, row, other), Vector{{1, 0.36787944117144233, 0.10132118364233778}}) : 0;
  return along != 0 ? along > 0 : row.i <= other.j;
}

/// The Test for the pairs within the cutoff that such a list has.
template <class Lanes>
struct ByOrder {
  using Float = typename Lanes::Float;
  using Int = typename Lanes::Int;
  struct Loaded {
    Float order;
    Int key;
  };
  struct Row {
    float offset;
    Float order;
    Int key, own_excess;
  };

  const Visit<Lanes>& visit;
  const Attributes<Lanes>& orders;
  Float half_circle;

  VICINAL_INLINE Loaded load(int slot) const { return {orders.reals(slot), Lanes::load(visit.tile.key + slot)}; }
  VICINAL_INLINE Row begin(int row, float scale) const {
    return {-scale - 1, Lanes::splat(orders.real_of_row(row)), Lanes::splat(visit.group.entry[row] & ~1),
            Lanes::bits(Lanes::splat(visit.space.self ? -4.0F : 4.0F))};
  }
  /// Only a tie is in doubt.
  VICINAL_INLINE Int excess(const Row& row, const Loaded& other, const Float& square) const {
    const Float by_order = lead_of<Lanes>(row.order, other.order, half_circle) - Lanes::splat(1.0F);
    return Lanes::where(other.key == row.key, row.own_excess, Lanes::bits(Lanes::max(square, by_order)));
  }
};

template <class Lanes>
VICINAL_INLINE void read_orders(const Visit<Lanes>& visit, const HalfIds& half, Attributes<Lanes>& orders) {
  const auto read = [&]<class Id>(const Id* all) VICINAL_HOT {
    const std::int64_t stride = half.ids.stride[0];
    const auto base = static_cast<double>(all[visit.group.index(0) * stride]);
    const auto order = [=, balanced = half.balanced](int point) {
      const Id id = all[point * stride];
      return balanced ? phase_of(id) : 4 * static_cast<float>(static_cast<double>(id) - base);
    };
    orders.read(visit, order, order);
  };
  half.ids.wide() ? read(half.ids.at<std::int64_t>(0)) : read(half.ids.at<std::int32_t>(0));
}

/// Removes the candidates that come before every row, which is half of them where ids follow space.
template <class Lanes>
VICINAL_INLINE void drop_lower_orders(Visit<Lanes>& visit, Attributes<Lanes>& orders) {
  float lowest = 0;
  each<Lanes, Group<Lanes>::capacity>(visit.rows,
                                      [&](int row) { lowest = Kokkos::min(lowest, orders.real_of_row(row)); });
  const auto bar = Lanes::splat(Lanes::least(lowest));
  Tile<Lanes>& tile = visit.tile;
  auto& axis = visit.coordinates.axis;
  const int before = visit.tile_size;
  int size = 0;
  each_pack<Lanes>(before, [&](int at) VICINAL_HOT {
    const auto x = Lanes::load(axis[0] + at), y = Lanes::load(axis[1] + at), z = Lanes::load(axis[2] + at);
    const auto key = Lanes::load(tile.key + at), code = Lanes::load(tile.code + at),
               order = Lanes::load(orders.by_slot + at);
    const auto kept =
        Lanes::vote(Lanes::both(Lanes::first(before - (at - Lanes::thread())), Lanes::from_bits(order) >= bar));
    Lanes::sync();
    Lanes::compress(kept, x, axis[0] + size);
    Lanes::compress(kept, y, axis[1] + size);
    Lanes::compress(kept, z, axis[2] + size);
    Lanes::compress(kept, key, tile.key + size);
    Lanes::compress(kept, code, tile.code + size);
    Lanes::compress(kept, order, orders.by_slot + size);
    size += Lanes::count(kept);
  });
  Lanes::sync();
  visit.tile_size = size;
  visit.pad_tile();
  orders.pad(size);
}

}  // namespace vicinal::detail
