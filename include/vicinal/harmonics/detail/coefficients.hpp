#pragma once

#include <vicinal/core/hardware/macros.hpp>
#include <vicinal/harmonics/options.hpp>

// The constants of the recursion and of the derivatives. Each is a product of square roots of small integers. The
// `Roots` parameter supplies those: ConstantRoots at compile time, or a table at run time.
namespace vicinal::detail::harmonics {

/// A square root for constant expressions, where std::sqrt is not allowed. Newton's iteration starts above the root and
/// stops when it no longer decreases.
VICINAL_INLINE constexpr double constant_root(double x) {
  if (x <= 0) return 0;
  double root = 1;
  while (root * root < x) root *= 2;
  for (double next = (root + x / root) / 2; next < root; next = (root + x / root) / 2) root = next;
  return root;
}

struct ConstantRoots {
  VICINAL_INLINE static constexpr double of(int k) { return constant_root(k); }
  VICINAL_INLINE static constexpr double inverse(int k) { return 1 / constant_root(k); }

  /// In Racah's normalisation, the harmonic (l, l) is this times Re (x + iy)^l.
  VICINAL_INLINE static constexpr double sectoral(int l) {
    double square = l == 0 ? 1 : 2;
    for (int k = 1; k <= l; ++k) square = square * (2 * k - 1) / (2 * k);
    return constant_root(square);
  }
};

/// The coefficients of one step of the recursion. The harmonics (l, m) and (l, -m) are the real and imaginary parts of
/// G(m) (x + iy)^m, with G(m) = near z G(m + 1) - far (x^2 + y^2) G(m + 2).
template <class T>
struct Step {
  T near, far;
};

template <class T, class Roots>
VICINAL_INLINE constexpr Step<T> step_of(int l, int m) {
  // Order 0 lacks the factor sqrt(2) of the pairs of sine and cosine.
  const double divisor = Roots::inverse(m == 0 ? 2 * l : l - m) * Roots::inverse(l + m + 1);
  return {static_cast<T>(2 * (m + 1) * divisor), static_cast<T>(Roots::of(l + m + 2) * Roots::of(l - m - 1) * divisor)};
}

/// The gradient of a solid harmonic of this `degree`, as five terms: term k is factor[k] times the harmonic of order[k]
/// in the degree below. Terms 0 and 1 add up to the derivative by x, 2 and 3 to that by y, and 4 is that by z. A term
/// that does not exist has the factor 0 and the order 0.
template <class T>
struct GradientTerms {
  T factor[5];
  int order[5];
  int degree;
};

/// `racah` is for HarmonicsNormalization::norm. In the other two, each degree has a further factor sqrt(2l + 1).
template <class T, class Roots>
VICINAL_INLINE constexpr GradientTerms<T> gradient_terms_of(int l, int m, bool racah) {
  GradientTerms<T> terms{{}, {}, l};
  if (l == 0) return terms;
  const int size = m < 0 ? -m : m, sign = m < 0 ? -1 : 1;
  const double ratio = racah ? 1 : Roots::of(2 * l + 1) * Roots::inverse(2 * l - 1);
  const auto set = [&](int term, int order, double factor) {
    terms.factor[term] = static_cast<T>(ratio * factor);
    terms.order[term] = order;
  };
  if (size > 0) {
    const double down = Roots::of(l + size) * Roots::of(l + size - 1) * (size == 1 ? Roots::inverse(2) : 0.5);
    if (m != -1) set(0, sign * (size - 1), down);
    if (m != 1) set(2, -sign * (size - 1), -sign * down);
  }
  if (size + 1 < l) {
    const double up = Roots::of(l - size) * Roots::of(l - size - 1) * (size == 0 ? Roots::inverse(2) : 0.5);
    set(1, sign * (size + 1), -up);
    set(3, -sign * (size + 1), -sign * up);
  }
  if (size < l) set(4, m, Roots::of(l + size) * Roots::of(l - size));
  return terms;
}

/// G(l), where the recursion of degree l starts, without common_factor.
template <class T, class Roots>
VICINAL_INLINE constexpr T highest_order_of(int l, bool racah) {
  return static_cast<T>(Roots::sectoral(l) * (racah ? 1 : Roots::of(2 * l + 1)));
}

/// The factor that all degrees share: 1 / sqrt(4 pi) for the integral normalisation, and else 1.
template <class T>
VICINAL_INLINE constexpr T common_factor(HarmonicsNormalization normalization) {
  return normalization == HarmonicsNormalization::integral ? static_cast<T>(0.28209479177387814347) : T{1};
}

}  // namespace vicinal::detail::harmonics
