#pragma once

#include <cstdint>

#include "write.hpp"

// Copies a tile's part of a caller's array (points, slots) into its table, for the backward kernel. A warp reads a
// dense array with neighbouring threads on neighbouring elements. A CPU transposes four slots at a time in registers.
namespace vicinal::detail::harmonics {

template <class Lanes, class P, class T>
VICINAL_INLINE void read_by_threads(const Tile<Lanes, P>& tile, int slots, const TileView<const T, 1>& source) {
  if (Lanes::threads > 1 && source.dense) {
    const TablePlaces places(slots, tile.pitch());
    const int count = tile.size * slots;
    for (int k = Lanes::thread(); k < count; k += Lanes::threads) start_copy(tile.row(0) + places(k), source.data + k);
  } else {
    tile.each_pack([&](int point) VICINAL_HOT {
      const T* const from = source.data + point * source.point;
      for (int slot = 0; slot < slots; ++slot) start_copy(tile.row(point) + slot, from + slot * source.slot);
    });
  }
}

template <class Lanes, class P, class T>
VICINAL_INLINE void read_by_packs(const Tile<Lanes, P>& tile, int slots, const TileView<const T, 1>& source) {
  using Ops = Packs<Lanes, T>;
  tile.each_pack([&](int point) VICINAL_HOT {
    const T* const rows = source.data + point * source.point;
    T* to = tile.row(point);
    int slot = 0;
    if (point + Ops::width <= tile.size && source.slot == 1) {
      for (; slot + 4 <= slots; slot += 4) {
        typename Ops::Pack packs[4];
        Ops::load_rows([&](int lane) VICINAL_HOT { return rows + slot + lane * source.point; }, packs);
        VICINAL_UNROLL
        for (int k = 0; k < 4; ++k, to += Ops::width) Ops::store(to, packs[k]);
      }
    }
    for (; slot < slots; ++slot, to += Ops::width) {
      for (int k = 0; k < Ops::width; ++k) {
        to[k] = point + k < tile.size ? rows[k * source.point + slot * source.slot] : T{0};
      }
    }
  });
}

/// The table is ready after finish_copies.
template <class Lanes, class P, class T>
VICINAL_INLINE void start_reading(const Tile<Lanes, P>& tile, int slots, const TileView<const T, 1>& source) {
  Lanes::sync();
  if constexpr (Tile<Lanes, P>::width > 1) {
    read_by_packs(tile, slots, source);
  } else {
    read_by_threads(tile, slots, source);
  }
}

}  // namespace vicinal::detail::harmonics
