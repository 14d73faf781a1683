#pragma once

#include <utility>

#include <vicinal/harmonics/detail/direction.hpp>

// Solid harmonics of one vector, a degree at a time and from the highest order down. The intermediate values are
// already normalised, so nothing underflows. They are homogeneous in (x, y, z), so no accuracy is lost near the poles.
//
// A degree or an order is either an int or a Fixed<N>. With the latter, the same code unrolls and its constants are
// computed at compile time.
namespace vicinal::detail::harmonics {

template <int N>
struct Fixed {
  static constexpr int value = N;
  VICINAL_INLINE constexpr operator int() const { return N; }
};

template <int First, int By, int... K, class F>
VICINAL_INLINE void each_fixed(std::integer_sequence<int, K...> /*steps*/, [[maybe_unused]] const F& f) {
  (f(Fixed<First + By * K>{}), ...);
}

/// Calls f(m) for m = l - 1 down to 0.
template <int L, class F>
VICINAL_INLINE void each_lower_order(Fixed<L> /*l*/, const F& f) {
  each_fixed<L - 1, -1>(std::make_integer_sequence<int, L>{}, f);
}

template <class F>
VICINAL_INLINE void each_lower_order(int l, const F& f) {
  for (int m = l - 1; m >= 0; --m) f(m);
}

/// Calls f(m) for m = -l up to l.
template <int L, class F>
VICINAL_INLINE void each_order(Fixed<L> /*l*/, const F& f) {
  each_fixed<-L, 1>(std::make_integer_sequence<int, 2 * L + 1>{}, f);
}

/// Calls f(l) for each degree up to l_max, which is at most Most.
template <int Most, int L = 0, class F>
VICINAL_INLINE void each_degree(int l_max, const F& f) {
  f(Fixed<L>{});
  if constexpr (L < Most) {
    if (L < l_max) each_degree<Most, L + 1>(l_max, f);
  }
}

/// The recursion's constants for compile-time degrees and orders.
template <class T>
struct FixedConstants {
  bool racah;

  template <int L>
  VICINAL_INLINE T highest_order(Fixed<L> /*l*/) const {
    constexpr T with = highest_order_of<T, ConstantRoots>(L, true),
                without = highest_order_of<T, ConstantRoots>(L, false);
    return racah ? with : without;
  }

  template <int L, int M>
  VICINAL_INLINE Step<T> step(Fixed<L> /*l*/, Fixed<M> /*m*/) const {
    constexpr Step<T> known = step_of<T, ConstantRoots>(L, M);
    return known;
  }

  /// The factor that converts GradientTerms from Racah's normalisation to the chosen one.
  template <int L>
  VICINAL_INLINE T gradient_ratio(Fixed<L> /*l*/) const {
    constexpr auto ratio = static_cast<T>(L == 0 ? 1 : constant_root((2.0 * L + 1) / (2.0 * L - 1)));
    return racah ? 1 : ratio;
  }
};

/// (x + iy)^m.
template <class V>
struct Power {
  V real, imaginary;
};

/// Calls put(m, value) for each order of degree l. `powers` must hold (x + iy)^m for 0 < m < l, and gains the l-th
/// power, so degrees must be taken in rising order.
template <class Degree, class V, class Constants, class Put>
VICINAL_INLINE void one_degree(Degree l, const Direction<V>& direction, const Constants& constants, Power<V>* powers,
                               const Put& put) {
  const V x = direction.axis[0], y = direction.axis[1], z = direction.axis[2];
  if (l == 1) powers[1] = {x, y};
  if (l > 1) {
    const Power<V> last = powers[l - 1];
    powers[l] = {x * last.real - y * last.imaginary, y * last.real + x * last.imaginary};
  }

  const V xy_squared = x * x + y * y;
  V near = constants.highest_order(l) * direction.prefactor, far = near;
  const auto put_both = [&](int m) VICINAL_HOT {
    if (m == 0) return put(0, near);
    const Power<V> power = powers[m];
    put(m, near * power.real);
    put(-m, near * power.imaginary);
  };
  put_both(l);
  each_lower_order(l, [&](auto m) VICINAL_HOT {
    const auto step = constants.step(l, m);
    V next = step.near * z * near;
    if (m + 1 < l) next -= step.far * xy_squared * far;
    far = near;
    near = next;
    put_both(m);
  });
}

}  // namespace vicinal::detail::harmonics
