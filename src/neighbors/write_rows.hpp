#pragma once

#include <cstdint>
#include <type_traits>

#include "list_writer.hpp"

// The consumer that stores the pairs in the order of their tiles. Each half of a warp writes a row of its own.
namespace vicinal::detail {

/// `Geometry` adds shifts, vectors and distances.
template <bool Geometry>
class WriteRows : ListWriter {
  template <class Lanes>
  struct ForGeometry {
    HitLists<Lanes> slots;
    typename TileImages<Lanes>::Memory images;
  };

 public:
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  struct Spare {
    RowPiece pieces[Group<Lanes>::capacity];
    Overlay<Lanes, HitLists<Lanes, int>, std::conditional_t<Geometry, ForGeometry<Lanes>, NoScratch>> lists;
  };

  using ListWriter::ListWriter;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& visit, NoScratch& /*scratch*/) const {
    if (is_padded()) return;
    each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) { prefetch(starts_ + visit.group.index(row)); });
  }

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, NoScratch& /*scratch*/, Spare<Lanes>& spare) const {
    const auto index_in = [&tile = visit.tile](int slot) VICINAL_HOT { return tile[slot].j; };
    Lanes::call([&]() VICINAL_HOT {
      each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) VICINAL_HOT {
        spare.pieces[row] = piece_of(visit, row, visit.marks.sizes[row], visit.last_tile);
      });
      Lanes::sync();
      // A warp looks up the indices in its list of slots, if it has one. A CPU is quicker to list them apart.
      using Half = typename Lanes::Half;
      constexpr bool lists_once = Lanes::threads > 1;
      const bool has_geometry = Geometry && list_.has_geometry();
      if (!has_geometry || !lists_once) {
        visit.marks.template each_row<Half>(visit.tile_size, visit.all_rows(), spare.lists.first, index_in,
                                            [&](int row, const int* indices) VICINAL_HOT {
                                              prefetch_next(visit, spare, row, i_, j_);
                                              store_indices<Half>(spare.pieces[row], visit.group.index(row),
                                                                  [=](auto k) VICINAL_HOT { return indices[k]; });
                                            });
      }
      if constexpr (Geometry) {
        if (!has_geometry) return;
        TileImages<Lanes> images(visit, spare.lists.second.images, vectors_.given() || distances_.given());
        visit.marks.template each_row<Half>(visit.tile_size, visit.all_rows(), spare.lists.second.slots, SlotLabel{},
                                            [&](int row, const std::uint16_t* slots) VICINAL_HOT {
                                              prefetch_next(visit, spare, row, shifts_, vectors_, distances_);
                                              const RowPiece piece = spare.pieces[row];
                                              const int i = visit.group.index(row);
                                              if constexpr (lists_once)
                                                store_indices<Half>(
                                                    piece, i, [&](auto k) VICINAL_HOT { return index_in(slots[k]); });
                                              store_geometry<Half>(piece, i, images.of(row, slots, piece.pairs));
                                            });
      }
    });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, NoScratch& /*scratch*/) const {
    j_.template finish<Lanes>();
    if (!is_padded()) return;
    each<Lanes, Group<Lanes>::capacity>(
        visit.rows, [&](int row) { list_.put_length(visit.group.index(row), visit.group.found[row], status_); });
    // A traversal that stops early never comes to the last tile.
    for (int row = 0; !visit.last_tile && row < visit.rows; ++row) {
      const int padding = piece_of(visit, row, 0, true).entries;
      store_padding<Lanes, Geometry>(list_, visit.group.index(row), list_.capacity - padding, padding);
    }
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    store_empty_row<Lanes, Geometry>(i);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE RowPiece piece_of(const Visit<Lanes>& visit, int row, int hits, bool is_last) const {
    return ListWriter::piece_of(room_of(visit.group.index(row)), visit.group.found[row], hits, is_last);
  }

  template <class Lanes, class... Writers>
  VICINAL_INLINE static void prefetch_next(const Visit<Lanes>& visit, const Spare<Lanes>& spare, int row,
                                           const Writers&... writers) {
    if (Lanes::threads == 1 && row + 1 < visit.rows)
      (writers.template prefetch_piece<Lanes>(spare.pieces[row + 1]), ...);
  }
};

}  // namespace vicinal::detail
