#pragma once

#include <Kokkos_Core.hpp>

#include <vicinal/core/hardware/macros.hpp>

namespace vicinal::detail {

template <class T>
struct Triple {
  T part[3];

  VICINAL_INLINE T& operator[](int axis) { return part[axis]; }
  VICINAL_INLINE const T& operator[](int axis) const { return part[axis]; }
  VICINAL_INLINE bool is_zero() const { return part[0] == 0 && part[1] == 0 && part[2] == 0; }
};

template <class T>
VICINAL_INLINE Triple<T> operator+(const Triple<T>& a, const Triple<T>& b) {
  return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
}

template <class T>
VICINAL_INLINE Triple<T> operator-(const Triple<T>& a, const Triple<T>& b) {
  return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
}

using Vector = Triple<double>;
using Shift = Triple<int>;
using Matrix = Triple<Vector>;

VICINAL_INLINE Vector operator*(const Vector& v, double factor) {
  return {{v[0] * factor, v[1] * factor, v[2] * factor}};
}

VICINAL_INLINE Vector cross(const Vector& a, const Vector& b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

/// `v` holds whole numbers that fit.
VICINAL_INLINE Shift as_shift(const Vector& v) { return {{int(v[0]), int(v[1]), int(v[2])}}; }

template <class T>
VICINAL_INLINE Vector as_vector(const Triple<T>& t) {
  return {{double(t[0]), double(t[1]), double(t[2])}};
}

// Every rounding in these two is spelled out, so that no compiler can contract them in a way of its own.

VICINAL_INLINE double dot(const Vector& a, const Vector& b) {
  return Kokkos::fma(a[2], b[2], Kokkos::fma(a[1], b[1], a[0] * b[0]));
}

/// The sum of the rows, each times its weight.
template <class T, class Row>
VICINAL_INLINE Vector combine(const Triple<T>& weights, const Triple<Row>& rows) {
  const Vector w = as_vector(weights);
  const auto column = [&](int a) { return Vector{{double(rows[0][a]), double(rows[1][a]), double(rows[2][a])}}; };
  return {{dot(w, column(0)), dot(w, column(1)), dot(w, column(2))}};
}

VICINAL_INLINE double length(const Vector& v) { return Kokkos::sqrt(dot(v, v)); }

/// The largest magnitude among the parts, none of which is NaN.
VICINAL_INLINE double magnitude(const Vector& v) {
  const auto max = [](double a, double b) { return a > b ? a : b; };
  return max(Kokkos::fabs(v[0]), max(Kokkos::fabs(v[1]), Kokkos::fabs(v[2])));
}

VICINAL_INLINE bool is_finite(const Vector& v) {
  return Kokkos::isfinite(v[0]) && Kokkos::isfinite(v[1]) && Kokkos::isfinite(v[2]);
}

/// The sign of the first part that is not zero.
VICINAL_INLINE int leading_sign(const Shift& s) {
  const int first = s[0] != 0 ? s[0] : s[1] != 0 ? s[1] : s[2];
  return first > 0 ? 1 : first < 0 ? -1 : 0;
}

}  // namespace vicinal::detail
