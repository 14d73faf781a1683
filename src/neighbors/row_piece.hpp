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
        form_(!array.given() ? Form::absent : !is_dense() ? Form::strided : array.wide() ? Form::wide : Form::narrow) {}

  VICINAL_INLINE bool given() const { return form_ != Form::absent; }

  /// Stores value(Width k + axis) for the pairs k of a piece of row i. `Gathers` is for values that are looked up.
  template <class Lanes, bool Gathers = false, class Value>
  VICINAL_INLINE void store(const RowPiece& piece, int i, const Value& value, Narrow padding) const {
    const auto store_dense = [&]<class T>(T* data) VICINAL_HOT {
      T* const to = data + Width * piece.first;
      if constexpr (Gathers) {
        gather_and_fill<Lanes, T>(to, piece.pairs, value, piece.entries, padding);
      } else {
        store_run<Lanes, T>(to, Width * piece.pairs, value, Width * piece.entries, padding);
      }
    };
    if (form_ == Form::narrow) return store_dense(static_cast<Narrow*>(array_.data));
    if (form_ == Form::wide) return store_dense(static_cast<Wide*>(array_.data));
    if (form_ == Form::absent) return;
    VICINAL_ROLLED
    for (int a = 0; a < axes_; ++a) {
      each<Lanes>(piece.entries, [&](int k) VICINAL_HOT {
        const Wide entry = k < piece.pairs ? static_cast<Wide>(value(Width * k + a)) : padding;
        array_.set<Narrow, Wide>(entry, i, piece.first - i * row_size_ + k, a);
      });
    }
  }

 private:
  enum class Form { absent, narrow, wide, strided };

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
