#pragma once

#include <cmath>

// Forward differentiation to second order in three variables.
namespace vicinal::test::harmonic {

struct Jet {
  long double value = 0, gradient[3] = {};
  long double hessian[6] = {};  ///< The lower triangle, by rows.

  long double second(int a, int b) const { return a < b ? hessian[b * (b + 1) / 2 + a] : hessian[a * (a + 1) / 2 + b]; }
};

inline long double value_of(long double number) { return number; }
inline long double value_of(const Jet& jet) { return jet.value; }

inline Jet operator+(Jet f, const Jet& g) {
  f.value += g.value;
  for (int a = 0; a < 3; ++a) f.gradient[a] += g.gradient[a];
  for (int k = 0; k < 6; ++k) f.hessian[k] += g.hessian[k];
  return f;
}

inline Jet operator*(long double factor, Jet f) {
  f.value *= factor;
  for (long double& part : f.gradient) part *= factor;
  for (long double& part : f.hessian) part *= factor;
  return f;
}

inline Jet operator*(const Jet& f, const Jet& g) {
  Jet product{f.value * g.value};
  for (int a = 0, k = 0; a < 3; ++a) {
    product.gradient[a] = f.gradient[a] * g.value + f.value * g.gradient[a];
    for (int b = 0; b <= a; ++b, ++k) {
      product.hessian[k] = f.hessian[k] * g.value + f.value * g.hessian[k] + f.gradient[a] * g.gradient[b] +
                           f.gradient[b] * g.gradient[a];
    }
  }
  return product;
}

inline long double inverse_root(long double number) { return 1 / std::sqrt(number); }

inline Jet inverse_root(const Jet& f) {
  const long double root = inverse_root(f.value), slope = -root / (2 * f.value), curve = -3 * slope / (2 * f.value);
  Jet result = slope * f;
  result.value = root;
  for (int a = 0, k = 0; a < 3; ++a) {
    for (int b = 0; b <= a; ++b, ++k) result.hessian[k] += curve * f.gradient[a] * f.gradient[b];
  }
  return result;
}

}  // namespace vicinal::test::harmonic
