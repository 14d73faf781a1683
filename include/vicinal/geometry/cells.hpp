#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <vicinal/core/array.hpp>
#include <vicinal/geometry/cell.hpp>

namespace vicinal {

/// A View of Cell, of rank 0 or 1.
template <class V>
concept CellView = Kokkos::is_view_v<V> && std::same_as<typename V::non_const_value_type, Cell> && (V::rank <= 1);

namespace detail {

struct CellArrays {
  Cell on_host;              ///< Stands in for whichever of the two arrays was not passed.
  Array vectors;             ///< (d, d) or (systems, d, d)
  Array periodic;            ///< (d) or (systems, d)
  bool are_structs = false;  ///< Whether the arrays are the fields of a View of Cell.
};

}  // namespace detail

/// The cell argument of an operation: one cell for all systems, or one for each. The default is open space.
/// A Cell passed by value is frozen into a captured graph, while Views are read at each replay.
class Cells {
 public:
  Cells() = default;

  /// One cell for all systems. It is copied.
  Cells(const Cell& cell) { arrays_.on_host = cell; }

  /// One Cell, or one for each system.
  template <CellView View>
  Cells(const View& cells) {
    const detail::Array whole = detail::array_of(cells);
    const auto field = [&](std::size_t offset, int element_size, int rank) {
      detail::Array array = whole;
      array.data = whole.given() ? whole.data + offset : nullptr;
      array.element_size = element_size;
      array.rank = rank;
      array.extent[1] = array.extent[rank - 1] = 3;
      array.byte_stride[1] = 3 * std::int64_t{element_size};
      array.byte_stride[rank - 1] = element_size;
      return array;
    };
    arrays_.vectors = field(offsetof(Cell, vectors), sizeof(double), 3);
    arrays_.periodic = field(offsetof(Cell, periodic), sizeof(bool), 2);
    arrays_.are_structs = true;
  }

  /// Cell vectors of shape (d, d) or (systems, d, d), one a row, with the same periodic axes in every system.
  Cells(const RealsIn& vectors, const std::array<bool, 3>& periodic) {
    arrays_.vectors = vectors.array;
    std::copy(periodic.begin(), periodic.end(), arrays_.on_host.periodic);
  }

  /// The same, with periodic flags of shape (d) or (systems, d).
  Cells(const RealsIn& vectors, const FlagsIn& periodic) {
    arrays_.vectors = vectors.array;
    arrays_.periodic = periodic.array;
  }

  friend const detail::CellArrays& arrays_of(const Cells& cells) { return cells.arrays_; }

 private:
  detail::CellArrays arrays_;
};

}  // namespace vicinal
