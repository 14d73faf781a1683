#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/traversal.hpp>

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

/// The Filter for a half list by global id with no other rule. The sweep compares "orders", which are the ids clamped
/// to 32 bits. A row whose order ties with that of another candidate goes through accepts(). The filter removes
/// candidates from the tile, so its consumer must store nothing by slot.
struct IdFilter : NoFilter {
  template <class Lanes>
  struct Scratch {
    alignas(cache_line) int orders[Tile<Lanes>::room];
    int row_orders[Group<Lanes>::capacity];
  };

  template <class Lanes>
  struct Limits {
    using Int = typename Lanes::Int;

    const int* orders;
    Int row_order[Hits<Lanes>::rows];
    mutable Int ties[Hits<Lanes>::rows];

    VICINAL_INLINE Int load(int at) const { return Lanes::load(orders + at); }

    VICINAL_INLINE typename Lanes::Float narrow(int /*row*/, Int /*order*/, typename Lanes::Float square) const {
      return square;
    }

    VICINAL_INLINE typename Lanes::Mask allow(int row, Int order, Int /*key*/, typename Lanes::Mask hit) const {
      ties[row] = Lanes::increment_where(order == row_order[row], ties[row]);
      return Lanes::unless(hit, order < row_order[row]);
    }
  };

  Strided ids;

  template <class Lanes>
  VICINAL_INLINE void prepare(Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    ids.wide() ? read_orders<std::int64_t>(visit, scratch) : read_orders<std::int32_t>(visit, scratch);
    Lanes::sync();
    visit.tile_size = drop_lower(visit, scratch);
  }

  template <class Lanes, class Sweep>
  VICINAL_INLINE unsigned with_limits(const Visit<Lanes>& visit, const Scratch<Lanes>& scratch, int first_row,
                                      const Sweep& sweep) const {
    Limits<Lanes> limits{scratch.orders, {}, {}};
    VICINAL_UNROLL
    for (int r = 0; r < Hits<Lanes>::rows; ++r) {
      limits.row_order[r] = Lanes::splat(scratch.row_orders[Kokkos::min(first_row + r, visit.rows - 1)]);
    }
    unsigned doubts = sweep(limits);
    VICINAL_UNROLL
    for (int r = 0; r < Hits<Lanes>::rows; ++r) {
      if (Lanes::total(limits.ties[r]) > (visit.only_tile ? 1 : 0)) doubts |= 1U << r;
    }
    return doubts;
  }

  VICINAL_INLINE bool accepts(const SearchSpace& space, const Grid& grid, const Anchor& row, const Candidate& other,
                              double /*square*/) const {
    return is_in_half(ids, space, grid, row, other);
  }

 private:
  /// Removes the candidates that come before every row, which is half of them where ids follow space.
  template <class Lanes>
  VICINAL_INLINE static int drop_lower(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) {
    int lowest = INT32_MAX, size = 0;
    each<Lanes, Group<Lanes>::capacity>(visit.rows,
                                        [&](int row) { lowest = Kokkos::min(lowest, scratch.row_orders[row]); });
    const auto bar = Lanes::splat(Lanes::least(lowest));
    Tile<Lanes>& tile = visit.tile;
    each_pack<Lanes>(visit.tile_size, [&](int at) VICINAL_HOT {
      const auto x = Lanes::load(tile.position[0] + at), y = Lanes::load(tile.position[1] + at),
                 z = Lanes::load(tile.position[2] + at);
      const auto key = Lanes::load(tile.key + at), code = Lanes::load(tile.code + at),
                 order = Lanes::load(scratch.orders + at);
      const auto kept = Lanes::vote(order >= bar);
      Lanes::sync();
      Lanes::compress(kept, x, tile.position[0] + size);
      Lanes::compress(kept, y, tile.position[1] + size);
      Lanes::compress(kept, z, tile.position[2] + size);
      Lanes::compress(kept, key, tile.key + size);
      Lanes::compress(kept, code, tile.code + size);
      Lanes::compress(kept, order, scratch.orders + size);
      size += Lanes::count(kept);
    });
    Lanes::sync();
    tile.pad(size);
    each<Lanes, Lanes::width>(-size & (Lanes::width - 1), [&](int k) { scratch.orders[size + k] = INT32_MIN; });
    Lanes::sync();
    return size;
  }

  /// An order never falls as the id rises, and is exact within 2^31 of the group's first id.
  template <class Id, class Lanes>
  VICINAL_INLINE void read_orders(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    const Id* const all = ids.at<Id>(0);
    const std::int64_t stride = ids.stride[0];
    const std::int64_t base =
        Kokkos::clamp<std::int64_t>(all[visit.group.index(0) * stride], INT64_MIN / 2, INT64_MAX / 2);
    const auto order = [&](int point) {
      return static_cast<int>(Kokkos::clamp<std::int64_t>(all[point * stride], base + INT32_MIN, base + INT32_MAX) -
                              base);
    };
    each_fetched<Lanes, 5>((visit.tile_size + Lanes::width - 1) & -Lanes::width,
                           [&](int slot) { return order(visit.tile[slot].j); },
                           [&](int slot, int value) { scratch.orders[slot] = value; });
    each<Lanes, Group<Lanes>::capacity>(visit.rows,
                                        [&](int row) { scratch.row_orders[row] = order(visit.group.index(row)); });
  }
};

}  // namespace vicinal::detail
