#pragma once

#include <cstdint>

#include "list_output.hpp"

// Stores a piece of a row in each array of a list. Most lists have "dense" arrays, whose entries follow each other in
// memory from row to row. One offset then finds the piece in all of them, and each is written in whole cache lines.
namespace vicinal::detail {

struct alignas(16) RowPiece {
  std::int64_t first;  ///< Counted through all rows.
  int pairs;
  int entries;  ///< The pairs, and any padding after them.
};

/// One array of a list, with `Width` numbers for each entry. `Narrow` and `Wide` are its possible types.
template <class Narrow, class Wide, int Width>
class PieceWriter {
 public:
  PieceWriter(const Strided& array, const ListOutput& list)
      : array_(array),
        row_size_(list.shape == ListShape::padded ? list.capacity : 0),
        axes_(Width == 1 ? 1 : list.dimensions),
        form_(!array.given() ? Form::absent
              : !is_dense()  ? Form::strided
              : array.wide() ? Form::wide
                             : Form::narrow) {}

  VICINAL_INLINE bool given() const { return form_ != Form::absent; }

  /// Asks for the start of a piece. Rows lie too far apart for a CPU to foresee them.
  VICINAL_INLINE void prefetch_piece(const RowPiece& piece) const {
    if (form_ != Form::narrow && form_ != Form::wide) return;
    const std::int64_t entry_bytes = std::int64_t{Width} * array_.element_size;
    const std::int64_t bytes = Kokkos::min<std::int64_t>(piece.entries * entry_bytes, 2048);
    for (std::int64_t done = 0; done < bytes; done += cache_line)
      prefetch(array_.data, piece.first * entry_bytes + done);
  }

  /// Stores index(k) for the pairs k of a piece of row i.
  template <class Lanes, class Index>
  VICINAL_INLINE void store_indices(const RowPiece& piece, int i, const Index& index) const {
    store<Lanes>(
        piece, i, [&](int /*axis*/) { return index; }, -1,
        [&]<class T>(T* to) VICINAL_HOT { store_run<Lanes>(to, piece.pairs, index, piece.entries, T{-1}); });
  }

  /// The same for a value that is the same for all pairs.
  template <class Lanes>
  VICINAL_INLINE void store_own_index(const RowPiece& piece, int i) const {
    store<Lanes>(
        piece, i, [i](int /*axis*/) { return [i](int /*k*/) { return i; }; }, -1,
        [&]<class T>(T* to) VICINAL_HOT {
          fill_run<Lanes, T>(to, piece.pairs, i);
          fill_run<Lanes, T>(to + piece.pairs, piece.entries - piece.pairs, -1);
        });
  }

  template <class Lanes, class Value>
  VICINAL_INLINE void store_reals(const RowPiece& piece, int i, const Value& value) const {
    store<Lanes>(
        piece, i, [&](int /*axis*/) { return value; }, 0,
        [&]<class T>(T* to) VICINAL_HOT { store_run<Lanes, 2, T>(to, piece.pairs, value, piece.entries, 0); });
  }

  /// Stores along(axis)(k).
  template <class Lanes, class Along>
  VICINAL_INLINE void store_triples(const RowPiece& piece, int i, const Along& along) const {
    store<Lanes>(piece, i, along, 0,
                 [&](auto* to) VICINAL_HOT { store_triple_run<Lanes>(to, piece.pairs, along, piece.entries); });
  }

 private:
  enum class Form { absent, narrow, wide, strided };

  template <class Lanes, class Along, class StoreDense>
  VICINAL_INLINE void store(const RowPiece& piece, int i, const Along& along, Narrow padding,
                            const StoreDense& store_dense) const {
    if (form_ == Form::narrow) return store_dense(static_cast<Narrow*>(array_.data) + Width * piece.first);
    if (form_ == Form::wide) return store_dense(static_cast<Wide*>(array_.data) + Width * piece.first);
    VICINAL_ROLLED
    for (int a = 0; a < axes_; ++a) {
      const auto value = along(a);
      each<Lanes>(piece.entries, [&](int k) VICINAL_HOT {
        const Wide entry = k < piece.pairs ? static_cast<Wide>(value(k)) : padding;
        array_.set<Narrow, Wide>(entry, i, piece.first - i * row_size_ + k, a);
      });
    }
  }

  bool is_dense() const {
    return axes_ == Width && array_.stride[0] == Width * row_size_ && array_.stride[1] == Width &&
           (Width == 1 || array_.stride[2] == 1);
  }

  Strided array_;
  std::int64_t row_size_;
  int axes_;
  Form form_;
};

}  // namespace vicinal::detail
