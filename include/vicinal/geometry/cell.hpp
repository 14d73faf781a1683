#pragma once

#include <cstddef>
#include <tuple>

#include <vicinal/core/hardware/host_device.hpp>

namespace vicinal {

/// A simulation cell. The default is open space.
///
/// The vector of an open axis is ignored. Points in d < 3 dimensions use the leading d x d block and the first d flags.
/// A Cell is trivially copyable, so a View can hold it.
struct Cell {
  double vectors[3][3] = {};  ///< One cell vector a row.

  /// Left out of an initialiser, as in Cell{.vectors = ...}, each vector that is not zero is periodic.
  bool periodic[3] = {vectors[0][0] != 0 || vectors[0][1] != 0 || vectors[0][2] != 0,
                      vectors[1][0] != 0 || vectors[1][1] != 0 || vectors[1][2] != 0,
                      vectors[2][0] != 0 || vectors[2][1] != 0 || vectors[2][2] != 0};

  /// Whether the cell was made without vectors. Do not set it. If such a cell is later given vectors but no periodic
  /// axis, the flags were probably forgotten, so operations refuse it.
  bool began_empty = vectors[0][0] == 0 && vectors[0][1] == 0 && vectors[0][2] == 0 && vectors[1][0] == 0 &&
                     vectors[1][1] == 0 && vectors[1][2] == 0 && vectors[2][0] == 0 && vectors[2][1] == 0 &&
                     vectors[2][2] == 0;

  /// A box with the given sides, periodic along all three.
  static constexpr Cell orthogonal(double a, double b, double c) {
    return {{{a, 0, 0}, {0, b, 0}, {0, 0, c}}, {true, true, true}};
  }

  /// A periodic cube.
  static constexpr Cell cubic(double side) { return orthogonal(side, side, side); }

  /// A structured binding gives the vectors and the flags.
  template <std::size_t Part>
  constexpr auto& get() {
    return std::get<Part>(std::tie(vectors, periodic));
  }
  /// The same for a const cell.
  template <std::size_t Part>
  constexpr auto& get() const {
    return std::get<Part>(std::tie(vectors, periodic));
  }
};

namespace detail {

VICINAL_HOST_DEVICE constexpr bool may_lack_flags(const Cell& cell) {
  bool has_vectors = false;
  for (int k = 0; k < 9; ++k) has_vectors = has_vectors || cell.vectors[k / 3][k % 3] != 0;
  return cell.began_empty && has_vectors && !cell.periodic[0] && !cell.periodic[1] && !cell.periodic[2];
}

}  // namespace detail

}  // namespace vicinal

template <>
struct std::tuple_size<vicinal::Cell> : std::integral_constant<std::size_t, 2> {};
template <std::size_t Part>
struct std::tuple_element<Part, vicinal::Cell> : std::tuple_element<Part, std::tuple<double[3][3], bool[3]>> {};
