#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/exact_images.hpp>

#include "row_piece.hpp"

// The consumer that stores the pairs in the order of their tiles. Each row has a fixed range of the output, to which each
// tile appends a piece, and the last tile adds the padding. Indices alone are written by half a warp for each row. With
// geometry, all lanes take one row: they compute its shifts or vectors into fast memory, and then copy those out.
namespace vicinal::detail {

/// `Geometry` adds shifts, vectors and distances.
template <bool Geometry>
class WriteRows {
  template <class Lanes>
  struct IndexSpare {
    RowPiece pieces[Group<Lanes>::capacity];
    HitLists<Lanes, int> lists;
  };

  template <class Lanes>
  struct GeometrySpare {
    static constexpr int stage_size = Tuning<Lanes>::stage;

    RowPiece pieces[Group<Lanes>::capacity];
    HitLists<Lanes> lists;
    typename TileImages<Lanes>::Memory images;
    Overlay<Lanes, int[3 * stage_size], double[3 * stage_size]> stage;
  };

 public:
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using Spare = std::conditional_t<Geometry, GeometrySpare<Lanes>, IndexSpare<Lanes>>;

  /// `starts` are those of the live rows of a packed list.
  WriteRows(const ListOutput& list, const std::int64_t* starts, const Status& status)
      : list_(list), starts_(starts), status_(status), i_(list.i, list), j_(list.j, list), shifts_(list.shifts, list),
        vectors_(list.vectors, list), distances_(list.distances, list) {}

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
      if constexpr (Geometry) {
        const TileImages<Lanes> images(visit, spare.images, vectors_.given() || distances_.given());
        visit.marks.template each_row<Lanes>(
            visit.tile_size, visit.all_rows(), spare.lists, SlotLabel{}, [&](int row, const auto& slots) VICINAL_HOT {
              const RowPiece piece = spare.pieces[row];
              const Anchor anchor = visit.space.anchor(visit.group.entry[row], vectors_.given() || distances_.given());
              store_indices<Lanes>(piece, anchor.i, [&](auto k) VICINAL_HOT { return index_in(slots[k]); });
              store_geometry(piece, anchor, slots, images, spare);
            });
      } else {
        using Half = typename Lanes::Half;
        visit.marks.template each_row<Half>(visit.tile_size, visit.all_rows(), spare.lists, index_in,
                                            [&](int row, const auto& indices) VICINAL_HOT {
          store_indices<Half>(spare.pieces[row], visit.group.index(row), [&](auto k) VICINAL_HOT { return indices[k]; });
        });
      }
    });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, NoScratch& /*scratch*/) const {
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
    const std::int64_t room = padded ? Kokkos::min(list_.capacity, list_.max_neighbors)
                                     : Kokkos::min(starts_[i + 1], list_.capacity) - start;
    const std::int64_t stored = Kokkos::min(visit.group.found[row], room);
    const int pairs = static_cast<int>(Kokkos::min<std::int64_t>(hits, room - stored));
    return {start + stored, pairs, padded && is_last ? static_cast<int>(list_.capacity - stored) : pairs};
  }

  template <class Part, class Indices>
  VICINAL_INLINE void store_indices(const RowPiece piece, int i, const Indices& index) const {
    if (i_.given()) i_.template store<Part>(piece, i, [i](int /*k*/) { return i; }, -1);
    j_.template store<Part, true>(piece, i, index, -1);
  }

  template <class Lanes, class Slots>
  VICINAL_INLINE void store_geometry(const RowPiece& whole, const Anchor& anchor, const Slots& slots,
                                     const TileImages<Lanes>& images, GeometrySpare<Lanes>& spare) const {
    constexpr int stage_size = GeometrySpare<Lanes>::stage_size;
    const auto put_in = [](auto* stage) VICINAL_HOT {
      return [stage](int k, const auto& triple) VICINAL_HOT {
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) stage[3 * k + a] = triple[a];
      };
    };
    VICINAL_ROLLED
    for (int done = 0, is_last = 0; is_last == 0; done += stage_size) {
      is_last = whole.pairs - done <= stage_size ? 1 : 0;
      const RowPiece piece = {whole.first + done, is_last != 0 ? whole.pairs - done : stage_size,
                              is_last != 0 ? whole.entries - done : stage_size};
      const auto slot = [&](int k) VICINAL_HOT { return slots[done + k]; };
      if (shifts_.given()) {
        int* const stage = spare.stage.first;
        const int staged = images.has_shifts(anchor) ? piece.pairs : 0;  // Padding is all zeros too.
        if (staged > 0) images.each_shift(anchor, slot, staged, put_in(stage));
        Lanes::sync();
        shifts_.template store<Lanes>({piece.first, staged, piece.entries}, anchor.i, [=](int k) { return stage[k]; }, 0);
        Lanes::sync();
      }
      if (vectors_.given() || distances_.given()) {
        double* const stage = spare.stage.second;
        images.each_vector(anchor, slot, piece.pairs, put_in(stage));
        Lanes::sync();
        vectors_.template store<Lanes>(piece, anchor.i, [=](int k) { return stage[k]; }, 0);
        distances_.template store<Lanes>(
            piece, anchor.i, [=](int k) VICINAL_HOT { return length({{stage[3 * k], stage[3 * k + 1], stage[3 * k + 2]}}); }, 0);
        Lanes::sync();
      }
    }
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
