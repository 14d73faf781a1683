#pragma once

#include "tile.hpp"

namespace vicinal::detail::harmonics {

/// Accumulates a vector-Jacobian product for one pack of points: the gradient of a weighted sum of their harmonics with
/// respect to their vectors. It adds up solid gradients, and converts the total to a spherical one only once.
template <class Lanes, class R>
class Pullback {
  using Pack = typename Packs<Lanes, R>::Pack;

 public:
  VICINAL_INLINE void add(Pack weight, int l, Pack value, const Gradient<Pack>& solid) {
    radial_ += static_cast<R>(l) * value * weight;
    VICINAL_UNROLL
    for (int axis = 0; axis < 3; ++axis) solid_.of[axis] += weight * solid.of[axis];
  }

  /// Writes the pack that begins with `point` of the batch, as far as it lies before `end`.
  template <class T>
  VICINAL_INLINE void write(const Job& job, const Batch& batch, int point, int end, const Direction<Pack>& direction,
                            const Field& field) const {
    Gradient<Pack> gradient = solid_;
    if (!job.options.solid) gradient = spherical_gradient(solid_, radial_, direction);
    T* const vectors = batch.in<T>(field, point);
    VICINAL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      T* const to = vectors + given_axis(axis, job.options.polar_axis) * field.inner[0];
      // Adding 0 times the prefactor gives NaN for a vector that is not finite, even if no term depends on it.
      each_in_pack<Lanes, R>(gradient.of[axis] + R{0} * direction.prefactor, end - point,
                             [&](int k, R value) VICINAL_HOT {
                               to[k * field.entry] = point + k < batch.live ? static_cast<T>(value) : T{0};
                             });
    }
  }

 private:
  Gradient<Pack> solid_ = {};
  Pack radial_ = {};
};

}  // namespace vicinal::detail::harmonics
