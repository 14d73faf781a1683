#pragma once

#include <vicinal/harmonics/detail/recursion.hpp>

// The derivatives of a solid harmonic are sums of the harmonics of the degree below, and those of a spherical one
// follow from them by homogeneity. Neither divides by anything that vanishes at a pole.
namespace vicinal::detail::harmonics {

template <class V, int N>
struct Components {
  V of[N];
};

template <class V>
using Gradient = Components<V, 3>;

/// Row by row.
template <class V>
using Hessian = Components<V, 9>;

/// The derivative of a solid harmonic by `axis`, where lower(order) is a harmonic of the degree below. If lower gives a
/// derivative of that instead, the result is a second derivative. With Known, `terms` is a compile-time constant, and
/// those that do not exist cost nothing.
template <class V, bool Known, class T, class Lower>
VICINAL_INLINE V derivative(const GradientTerms<T>& terms, int axis, const Lower& lower) {
  const auto term = [&](int k) VICINAL_HOT -> V {
    if (Known && terms.factor[k] == 0) return -V{};
    return terms.factor[k] * lower(terms.order[k]);
  };
  if (axis == 2) return term(4);
  return term(2 * axis) + term(2 * axis + 1);
}

template <class V, bool Known, class T, class Lower>
VICINAL_INLINE Gradient<V> solid_gradient(const GradientTerms<T>& terms, const Lower& lower) {
  return {{derivative<V, Known>(terms, 0, lower), derivative<V, Known>(terms, 1, lower),
           derivative<V, Known>(terms, 2, lower)}};
}

/// lower(order, axis) is a derivative of the degree below.
template <class V, bool Known, class T, class Lower>
VICINAL_INLINE Hessian<V> solid_hessian(const GradientTerms<T>& terms, const Lower& lower) {
  const auto by = [&](int a, int b) VICINAL_HOT {
    return derivative<V, Known>(terms, a, [&](int order) VICINAL_HOT { return lower(order, b); });
  };
  const V xy = by(0, 1), xz = by(2, 0), yz = by(2, 1);
  return {{by(0, 0), xy, xz, xy, by(1, 1), yz, xz, yz, by(2, 2)}};
}

/// The gradient of a spherical harmonic, from the solid gradient at the unit vector and from `radial`, which is l times
/// the value. It is linear in both, so they may be sums over several harmonics.
template <class V>
VICINAL_INLINE Gradient<V> spherical_gradient(const Gradient<V>& solid, V radial, const Direction<V>& u) {
  return {{u.over_r(solid.of[0] - radial * u.axis[0]), u.over_r(solid.of[1] - radial * u.axis[1]),
           u.over_r(solid.of[2] - radial * u.axis[2])}};
}

template <class V, class T>
VICINAL_INLINE Hessian<V> spherical_hessian(const Hessian<V>& solid, const Gradient<V>& gradient, V value, T l,
                                            const Direction<V>& u) {
  const auto by = [&](int a, int b) VICINAL_HOT {
    V radial = u.axis[a] * gradient.of[b] + gradient.of[a] * u.axis[b] - (l + 2) * value * u.axis[a] * u.axis[b];
    if (a == b) radial += value;
    return u.over_r(u.over_r(solid.of[3 * a + b] - l * radial));
  };
  const V xy = by(0, 1), xz = by(0, 2), yz = by(1, 2);
  return {{by(0, 0), xy, xz, xy, by(1, 1), yz, xz, yz, by(2, 2)}};
}

/// The GradientTerms of a compile-time degree and order, in Racah's normalisation.
template <class T, int L, int M>
VICINAL_INLINE GradientTerms<T> fixed_gradient_terms(Fixed<L> /*l*/, Fixed<M> /*m*/) {
  constexpr GradientTerms<T> known = gradient_terms_of<T, ConstantRoots>(L, M, true);
  return known;
}

}  // namespace vicinal::detail::harmonics
