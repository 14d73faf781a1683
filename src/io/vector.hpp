#pragma once

#include <array>

namespace vicinal::io::detail {

/// A point or a direction, as Frame stores it.
using Vector = std::array<double, 3>;

/// The cross product.
constexpr Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The scalar product.
constexpr double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

}  // namespace vicinal::io::detail
