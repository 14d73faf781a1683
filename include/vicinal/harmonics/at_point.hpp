#pragma once

#include <concepts>

#include <vicinal/harmonics/detail/derivatives.hpp>
#include <vicinal/harmonics/options.hpp>

namespace vicinal {
namespace detail::harmonics {

/// Works in the recursion's axes, and on the unit vector for spherical harmonics.
template <int LMax, class T>
class AtPoint {
  static_assert(LMax >= 0 && LMax <= 32, "harmonics_at is unrolled, and takes degrees from 0 to 32; use Harmonics");
  static_assert(std::same_as<T, float> || std::same_as<T, double>, "harmonics_at takes float or double");

 public:
  using Row = T[harmonic_count(LMax)];

  VICINAL_INLINE AtPoint(T x, T y, T z, const HarmonicsOptions& options)
      : constants_{options.normalization == HarmonicsNormalization::norm},
        solid_(options.solid),
        turned_(options.polar_axis == PolarAxis::y),
        direction_(direction_of(turned_ ? z : x, turned_ ? x : y, turned_ ? y : z,
                                common_factor<T>(options.normalization), solid_)) {}

  VICINAL_INLINE void find_values(Row& values) const {
    Power<T> powers[LMax + 2];
    each_degree<LMax>(LMax, [&](auto l) VICINAL_HOT {
      one_degree(l, direction_, constants_, powers,
                 [&](int m, T value) VICINAL_HOT { values[harmonic_slot(l, m)] = value; });
    });
  }

  VICINAL_INLINE void find_solid_gradients(const Row& values, Row (&gradients)[3]) const {
    each_harmonic([&](int slot, int below, const GradientTerms<T>& terms, T ratio) VICINAL_HOT {
      const auto lower = [&](int order) VICINAL_HOT { return ratio * values[below + order]; };
      const Gradient<T> gradient = solid_gradient<T, true>(terms, lower);
      each_axis([&](int a) VICINAL_HOT { gradients[a][slot] = gradient.of[a]; });
    });
  }

  VICINAL_INLINE void find_hessians(const Row& values, const Row (&gradients)[3], Row (&hessians)[3][3]) const {
    each_harmonic([&](int slot, int below, const GradientTerms<T>& terms, T ratio) VICINAL_HOT {
      const auto lower = [&](int order, int axis) VICINAL_HOT { return ratio * gradients[axis][below + order]; };
      Hessian<T> hessian = solid_hessian<T, true>(terms, lower);
      if (!solid_) {
        const auto l = static_cast<T>(terms.degree);
        hessian = spherical_hessian(hessian, column(gradients, slot), values[slot], l, direction_);
      }
      each_axis([&](int a) VICINAL_HOT {
        each_axis([&](int b) VICINAL_HOT {
          hessians[a][b][slot] = turned_ ? hessian.of[3 * ((a + 1) % 3) + (b + 1) % 3] : hessian.of[3 * a + b];
        });
      });
    });
  }

  /// Turns solid gradients into the caller's.
  VICINAL_INLINE void finish(const Row& values, Row (&gradients)[3]) const {
    each_harmonic([&](int slot, int /*below*/, const GradientTerms<T>& terms, T /*ratio*/) VICINAL_HOT {
      Gradient<T> gradient = column(gradients, slot);
      if (!solid_) gradient = spherical_gradient(gradient, static_cast<T>(terms.degree) * values[slot], direction_);
      each_axis([&](int a) VICINAL_HOT { gradients[a][slot] = turned_ ? gradient.of[(a + 1) % 3] : gradient.of[a]; });
    });
  }

 private:
  /// Calls f(slot, the slot of order 0 in the degree below, terms, what to multiply their factors by).
  template <class F>
  VICINAL_INLINE void each_harmonic(const F& f) const {
    each_degree<LMax>(LMax, [&](auto l) VICINAL_HOT {
      each_order(l, [&](auto m) VICINAL_HOT {
        f(harmonic_slot(l, m), l * (l - 1), fixed_gradient_terms<T>(l, m), constants_.gradient_ratio(l));
      });
    });
  }

  template <class F>
  VICINAL_INLINE static void each_axis(const F& f) {
    f(0);
    f(1);
    f(2);
  }

  VICINAL_INLINE static Gradient<T> column(const Row (&gradients)[3], int slot) {
    return {{gradients[0][slot], gradients[1][slot], gradients[2][slot]}};
  }

  FixedConstants<T> constants_;
  bool solid_, turned_;
  Direction<T> direction_;
};

}  // namespace detail::harmonics

/// The harmonics of one vector, for use inside a kernel or on the host. LMax is at most 32. The code is unrolled, so
/// the arrays can stay in registers, what is not read is not computed, and constant options cost nothing.
template <int LMax, std::floating_point T>
VICINAL_INLINE void harmonics_at(T x, T y, T z, T (&values)[harmonic_count(LMax)],
                                 const HarmonicsOptions& options = {}) {
  detail::harmonics::AtPoint<LMax, T>(x, y, z, options).find_values(values);
}

/// The same with the gradients: `gradients[a][k]` is the derivative of harmonic k by component a of (x, y, z).
template <int LMax, std::floating_point T>
VICINAL_INLINE void harmonics_at(T x, T y, T z, T (&values)[harmonic_count(LMax)],
                                 T (&gradients)[3][harmonic_count(LMax)], const HarmonicsOptions& options = {}) {
  const detail::harmonics::AtPoint<LMax, T> point(x, y, z, options);
  point.find_values(values);
  point.find_solid_gradients(values, gradients);
  point.finish(values, gradients);
}

/// The same with the Hessians too: `hessians[a][b][k]` is the second derivative of harmonic k by components a and b.
template <int LMax, std::floating_point T>
VICINAL_INLINE void harmonics_at(T x, T y, T z, T (&values)[harmonic_count(LMax)],
                                 T (&gradients)[3][harmonic_count(LMax)], T (&hessians)[3][3][harmonic_count(LMax)],
                                 const HarmonicsOptions& options = {}) {
  const detail::harmonics::AtPoint<LMax, T> point(x, y, z, options);
  point.find_values(values);
  point.find_solid_gradients(values, gradients);
  point.find_hessians(values, gradients, hessians);
  point.finish(values, gradients);
}

}  // namespace vicinal
