#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/exact_images.hpp>

#include "row_piece.hpp"

namespace vicinal::detail {

/// Stores the rows of a list in pieces. Each row has a fixed range of the output, to which each tile of candidates
/// appends a piece, and the last one adds the padding.
class ListWriter {
 public:
  /// `starts` are those of the live rows of a packed list.
  ListWriter(const ListOutput& list, const std::int64_t* starts, const Status& status)
      : list_(list),
        starts_(starts),
        status_(status),
        i_(list.i, list),
        j_(list.j, list),
        shifts_(list.shifts, list),
        vectors_(list.vectors, list),
        distances_(list.distances, list) {}

 protected:
  /// The range of the output that a row's pairs may take.
  struct RowRoom {
    std::int64_t start, size;
  };

  VICINAL_INLINE bool is_padded() const { return list_.shape == ListShape::padded; }

  VICINAL_INLINE RowRoom room_of(int i) const {
    if (is_padded()) return {i * list_.capacity, Kokkos::min(list_.capacity, list_.max_neighbors)};
    const std::int64_t start = Kokkos::min(starts_[i], list_.capacity);
    return {start, Kokkos::min(starts_[i + 1], list_.capacity) - start};
  }

  /// The piece for so many `hits` of a row, which has `found` pairs before them.
  VICINAL_INLINE RowPiece piece_of(const RowRoom& room, std::int64_t found, int hits, bool is_last) const {
    const std::int64_t stored = Kokkos::min(found, room.size);
    const int pairs = static_cast<int>(Kokkos::min<std::int64_t>(hits, room.size - stored));
    return {room.start + stored, pairs, is_padded() && is_last ? static_cast<int>(list_.capacity - stored) : pairs};
  }

  template <class Part, class Indices>
  VICINAL_INLINE void store_indices(const RowPiece piece, int i, const Indices& index) const {
    if (i_.given()) i_.template store_own_index<Part>(piece, i);
    j_.template store_indices<Part>(piece, i, index);
  }

  /// `pairs` is a Row as exact_images.hpp describes it.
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

  /// Stores a row that no live point has.
  template <class Lanes, bool Geometry>
  VICINAL_INLINE void store_empty_row(std::int64_t i) const {
    if (!is_padded()) return;
    store_padding<Lanes, Geometry>(list_, i, 0, static_cast<int>(list_.capacity));
    if (Lanes::thread() == 0) list_.put_length(i, 0, status_);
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
