#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/exact_images.hpp>

#include "row_piece.hpp"

// The consumer that stores the pairs in the order of their tiles. Each row has a fixed range of the output, to which
// each tile appends a piece, and the last tile adds the padding. Each half of a warp writes a row of its own.
namespace vicinal::detail {

/// `Geometry` adds shifts, vectors and distances.
template <bool Geometry>
class WriteRows {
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

  /// `starts` are those of the live rows of a packed list.
  WriteRows(const ListOutput& list, const std::int64_t* starts, const Status& status)
      : list_(list),
        starts_(starts),
        status_(status),
        i_(list.i, list),
        j_(list.j, list),
        shifts_(list.shifts, list),
        vectors_(list.vectors, list),
        distances_(list.distances, list) {}

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& visit, NoScratch& /*scratch*/) const {
    if (list_.shape == ListShape::padded) return;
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
    if (list_.shape != ListShape::padded) return;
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
    if (list_.shape != ListShape::padded) return;
    store_padding<Lanes, Geometry>(list_, i, 0, static_cast<int>(list_.capacity));
    if (Lanes::thread() == 0) list_.put_length(i, 0, status_);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE RowPiece piece_of(const Visit<Lanes>& visit, int row, int hits, bool is_last) const {
    const int i = visit.group.index(row);
    const bool padded = list_.shape == ListShape::padded;
    const std::int64_t start = padded ? i * list_.capacity : Kokkos::min(starts_[i], list_.capacity);
    const std::int64_t room =
        padded ? Kokkos::min(list_.capacity, list_.max_neighbors) : Kokkos::min(starts_[i + 1], list_.capacity) - start;
    const std::int64_t stored = Kokkos::min(visit.group.found[row], room);
    const int pairs = static_cast<int>(Kokkos::min<std::int64_t>(hits, room - stored));
    return {start + stored, pairs, padded && is_last ? static_cast<int>(list_.capacity - stored) : pairs};
  }

  template <class Lanes, class... Writers>
  VICINAL_INLINE static void prefetch_next(const Visit<Lanes>& visit, const Spare<Lanes>& spare, int row,
                                           const Writers&... writers) {
    if (Lanes::threads == 1 && row + 1 < visit.rows)
      (writers.template prefetch_piece<Lanes>(spare.pieces[row + 1]), ...);
  }

  template <class Part, class Indices>
  VICINAL_INLINE void store_indices(const RowPiece piece, int i, const Indices& index) const {
    if (i_.given()) i_.template store_own_index<Part>(piece, i);
    j_.template store_indices<Part>(piece, i, index);
  }

  template <class Part, class RowImages>
  VICINAL_INLINE void store_geometry(const RowPiece piece, int i, const RowImages& pairs) const {
    if (shifts_.given()) {
      // Where all shifts are zero, they are stored as padding is.
      const RowPiece shifted = {piece.first, pairs.has_shifts() ? piece.pairs : 0, piece.entries};
      pairs.with_shifts([&](const auto& along)
                            VICINAL_HOT { shifts_.template store_triples<Part>(shifted, i, along); });
    }
    if (!vectors_.given() && !distances_.given()) return;
    pairs.with_vectors([&](const auto& along) VICINAL_HOT {
      if (vectors_.given()) vectors_.template store_triples<Part>(piece, i, along);
      if (!distances_.given()) return;
      distances_.template store_reals<Part>(
          piece, i, [vector = all_axes(along)](auto k) VICINAL_HOT { return length(vector(k)); });
    });
  }

  ListOutput list_;
  const std::int64_t* starts_;
  Status status_;
  PieceWriter<std::int32_t, std::int64_t, 1> i_, j_;
  PieceWriter<std::int32_t, std::int64_t, 3> shifts_;
  PieceWriter<float, double, 3> vectors_;
  PieceWriter<float, double, 1> distances_;
};

}  // namespace vicinal::detail
