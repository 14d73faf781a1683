#pragma once

#include <array>
#include <cmath>
#include <cstdlib>
#include <numbers>

// Spherical harmonics from angles, one at a time, to check what the benchmarks time.
namespace vicinal::perf::reference {

using Vector = std::array<double, 3>;

inline double length(const Vector& v) { return std::hypot(v[0], v[1], v[2]); }

inline double harmonic(int slot, const Vector& v) {
  const int l = static_cast<int>(std::sqrt(slot)), order = slot - l * (l + 1), m = std::abs(order);
  const double cosine = v[2] / length(v), sine = std::hypot(v[0], v[1]) / length(v), phi = std::atan2(v[1], v[0]);

  double legendre = 1, below = 0, square = (2 * l + 1) / ((m == 0 ? 4 : 2) * std::numbers::pi);
  for (int k = 1; k <= m; ++k) legendre *= (2 * k - 1) * sine;
  for (int k = m + 1; k <= l; ++k) {
    const double next = ((2 * k - 1) * cosine * legendre - (k + m - 1) * below) / (k - m);
    below = legendre;
    legendre = next;
  }
  for (int k = l - m + 1; k <= l + m; ++k) square /= k;
  return std::sqrt(square) * legendre * (order < 0 ? std::sin(m * phi) : std::cos(m * phi));
}

/// The derivative of `function` along an axis, as a function, by central differences.
template <class Function>
auto derivative(int axis, Function function) {
  return [axis, function](int slot, const Vector& v) {
    const double step = 1e-4 * length(v);
    Vector ahead = v, behind = v;
    ahead[axis] += step;
    behind[axis] -= step;
    return (function(slot, ahead) - function(slot, behind)) / (2 * step);
  };
}

}  // namespace vicinal::perf::reference
