#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/attributes.hpp>
#include <vicinal/neighbors/detail/sweep.hpp>

// Half lists by global id. The sweep compares "orders", which are the ids as floats, counted from that of the group's
// first row. An order never falls as the id rises, and where two of them tie, the review decides.
namespace vicinal::detail {

/// Whether a half list by global id has a pair in this row.
VICINAL_INLINE bool is_in_half(const Strided& ids, const SearchSpace& space, const Grid& grid, const Anchor& row,
                               const Candidate& other) {
  const std::int64_t mine = ids.integer(row.i), theirs = ids.integer(other.j);
  if (mine != theirs) [[likely]] {
    return mine < theirs;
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

  VICINAL_INLINE Loaded load(int slot) const { return {orders.reals(slot), Lanes::load(visit.tile.key + slot)}; }
  VICINAL_INLINE Row begin(int row, float scale) const {
    return {-scale - 1, Lanes::splat(orders.real_of_row(row)), Lanes::splat(visit.group.entry[row] & ~1),
            Lanes::bits(Lanes::splat(visit.space.self ? -4.0F : 4.0F))};
  }
  /// Orders are multiples of 4, so only a tie is in doubt.
  VICINAL_INLINE Int excess(const Row& row, const Loaded& other, const Float& square) const {
    const Float by_order = (row.order - other.order) - Lanes::splat(1.0F);
    return Lanes::where(other.key == row.key, row.own_excess, Lanes::bits(Lanes::max(square, by_order)));
  }
};

template <class Lanes>
VICINAL_INLINE void read_orders(const Visit<Lanes>& visit, const Strided& ids, Attributes<Lanes>& orders) {
  const auto read = [&]<class Id>(const Id* all) VICINAL_HOT {
    const std::int64_t stride = ids.stride[0];
    const auto base = static_cast<double>(all[visit.group.index(0) * stride]);
    const auto order = [=](int point) {
      return 4 * static_cast<float>(static_cast<double>(all[point * stride]) - base);
    };
    orders.read(visit, order, order);
  };
  ids.wide() ? read(ids.at<std::int64_t>(0)) : read(ids.at<std::int32_t>(0));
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
