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
                             : Form::narrow),
        streams_(list.bytes() >= least_streamed_list_bytes) {}

  VICINAL_INLINE bool given() const { return form_ != Form::absent; }

  /// Asks for the start of a piece. Rows lie too far apart for a CPU to foresee them.
  template <class Lanes>
  VICINAL_INLINE void prefetch_piece(const RowPiece& piece) const {
    if (form_ != Form::narrow && form_ != Form::wide) return;
    const std::int64_t first = piece.first * entry_bytes(), bytes = piece.entries * entry_bytes();
    if (is_streamed<Lanes>(piece)) {  // It shares only its first and last lines with other pieces.
      prefetch(array_.data, first);
      return prefetch(array_.data, first + bytes - 1);
    }
    for (std::int64_t done = 0; done < Kokkos::min<std::int64_t>(bytes, 2048); done += cache_line)
      prefetch(array_.data, first + done);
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

  /// Lets other threads see what this one has stored in any array of the list.
  template <class Lanes>
  VICINAL_INLINE void finish() const {
    if constexpr (can_stream<Lanes>) {
      if (streams_) Lanes::finish_streams();
    }
  }

 private:
  enum class Form { absent, narrow, wide, strided };

  VICINAL_INLINE std::int64_t entry_bytes() const { return std::int64_t{Width} * array_.element_size; }

  template <class Lanes>
  VICINAL_INLINE bool is_streamed(const RowPiece& piece) const {
    return can_stream<Lanes> && streams_ && piece.entries * entry_bytes() >= least_streamed_piece_bytes &&
           piece.entries <= Tuning<Lanes>::tile;
  }

  /// Has store_at(place) write the piece in its place, or else in a buffer from which it is streamed there.
  template <class Lanes, class T, class StoreAt>
  VICINAL_INLINE void store_dense(const RowPiece& piece, const StoreAt& store_at) const {
    T* const to = static_cast<T*>(array_.data) + Width * piece.first;
    if constexpr (can_stream<Lanes>) {
      constexpr int line = cache_line / sizeof(T);
      alignas(cache_line) T buffer[Width * Tuning<Lanes>::tile + line];
      T* const place = is_streamed<Lanes>(piece) ? buffer + misalignment<line>(to) : to;
      store_at(place);
      if (place == to) return;
      constexpr int entry_words = Width * sizeof(T) / sizeof(int);
      Lanes::stream(reinterpret_cast<int*>(to), reinterpret_cast<int*>(place), piece.entries * entry_words);
    } else {
      store_at(to);
    }
  }

  template <class Lanes, class Along, class StoreAt>
  VICINAL_INLINE void store(const RowPiece& piece, int i, const Along& along, Narrow padding,
                            const StoreAt& store_at) const {
    if (form_ == Form::narrow) return store_dense<Lanes, Narrow>(piece, store_at);
    if (form_ == Form::wide) return store_dense<Lanes, Wide>(piece, store_at);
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
  bool streams_;
};

}  // namespace vicinal::detail
