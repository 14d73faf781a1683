#pragma once

#include <vicinal/core/array.hpp>

/// \file
/// The arrays of one call are all float or all double, in any layout. In their shapes, M is the number of harmonics,
/// and `entries` stands for n, or for the two extents (rows, width) of a padded list.

namespace vicinal {

/// Vectors, and which of them are live. edge_vectors(list) makes one from a neighbour list. The outputs of an entry
/// that is not live are all 0, and its inputs may hold anything.
struct EdgeVectors {
  RealsIn vectors = {};  ///< (entries, 3). Required.

  /// For (n, 3): the first so many are live. By default up to the last offset, or else all.
  Count count = {};

  /// For (n, 3), the rows of a sum: (rows + 1). Row i is the entries [offsets(i), offsets(i + 1)).
  IntegersIn offsets = {};

  /// For (rows, width, 3): (rows), how many of each row are live. By default all.
  IntegersIn lengths = {};
};

/// An output of float or double whose rank may pass 3.
struct DerivativesOut : detail::ArrayArgument {
  DerivativesOut() = default;
  /// Refers to the View, without copying it or keeping it alive.
  template <RealView View>
    requires WritableView<View>
  DerivativesOut(const View& derivatives) : ArrayArgument{detail::array_of_any_rank(derivatives)} {}
};

/// The outputs of Harmonics. Give at least one. Derivatives are by the components of the vector as it is given.
struct HarmonicsOutput {
  RealsOut values = {};           ///< (entries, M)
  DerivativesOut gradients = {};  ///< (entries, 3, M)
  DerivativesOut hessians = {};   ///< (entries, 3, 3, M)
};

/// The gradients by the inputs of a backward. Either or both.
struct HarmonicsSecondGradients {
  RealsOut vectors = {};      ///< (entries, 3): the sum over m of values_gradient(m) times Hessian(m) times direction.
  RealsOut directional = {};  ///< (entries, M): by values_gradient. It is the derivative of the values along direction.
};

/// The gradients by the inputs of a sum. Either or both.
struct HarmonicsSumGradients {
  RealsOut vectors = {};  ///< (entries, 3)
  RealsOut weights = {};  ///< In the shape of the weights.
};

}  // namespace vicinal
