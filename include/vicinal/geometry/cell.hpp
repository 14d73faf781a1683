#pragma once

namespace vicinal {

/// A simulation cell. The default is open space.
///
/// The vector of an open axis is ignored. Points in d < 3 dimensions use the leading d x d block and the first d flags.
/// A Cell is trivially copyable, so a View can hold it.
struct Cell {
  double vectors[3][3] = {};  ///< One cell vector a row.
  bool periodic[3] = {};

  /// A box with the given sides, periodic along all three.
  static constexpr Cell orthogonal(double a, double b, double c) {
    return {{{a, 0, 0}, {0, b, 0}, {0, 0, c}}, {true, true, true}};
  }

  /// A periodic cube.
  static constexpr Cell cubic(double side) { return orthogonal(side, side, side); }
};

}  // namespace vicinal
