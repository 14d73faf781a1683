#pragma once

// What the examples of silicon, water and spheres share: vectors, and their way to the device and back.

#include <Kokkos_Core.hpp>
#include <random>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::Array<double, 3>;
using Vectors = Kokkos::View<double* [3], Kokkos::LayoutRight>;

KOKKOS_INLINE_FUNCTION Vector operator+(const Vector& a, const Vector& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
KOKKOS_INLINE_FUNCTION Vector operator*(double s, const Vector& a) { return {s * a[0], s * a[1], s * a[2]}; }
KOKKOS_INLINE_FUNCTION Vector operator-(const Vector& a, const Vector& b) { return a + -1.0 * b; }
KOKKOS_INLINE_FUNCTION double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
KOKKOS_INLINE_FUNCTION double norm(const Vector& a) { return Kokkos::sqrt(dot(a, a)); }
KOKKOS_INLINE_FUNCTION Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
KOKKOS_INLINE_FUNCTION Vector row(const Vectors& view, int i) { return {view(i, 0), view(i, 1), view(i, 2)}; }

/// A force and an energy, as a term of a reduction.
struct ForceAndEnergy {
  Vector force = {};
  double energy = 0;

  KOKKOS_FUNCTION void operator+=(const ForceAndEnergy& other) { *this = {force + other.force, energy + other.energy}; }
};

/// Adds each atom's sum to its force and energy.
struct Totals {
  Vectors forces;
  Kokkos::View<double*> energies;

  explicit Totals(std::size_t n) : forces("forces", n), energies("energies", n) {}

  KOKKOS_FUNCTION void operator()(int i, const ForceAndEnergy& sum) const {
    for (int a = 0; a < 3; ++a) forces(i, a) += sum.force[a];
    energies(i) += sum.energy;
  }

  double energy() const {
    const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), energies);
    double sum = 0;
    for (std::size_t i = 0; i < on_host.size(); ++i) sum += on_host(i);
    return sum;
  }
};

/// Each component lies between -1 and 1. The draws are the same with any standard library.
inline Vector random_vector(std::mt19937& engine) {
  Vector v;
  for (int a = 0; a < 3; ++a) v[a] = static_cast<double>(engine()) * 0x1p-31 - 1;
  return v;
}

/// Site k of a cubic lattice with spacing 1 and `side` sites along each axis.
inline Vector lattice_site(int k, int side) {
  const int x = k % side, y = k / side % side, z = k / side / side;
  return {static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
}

inline Vectors upload(const std::vector<Vector>& values) {
  const Vectors view("vectors", values.size());
  const auto on_host = Kokkos::create_mirror_view(view);
  for (std::size_t k = 0; k < view.size(); ++k) on_host(k / 3, k % 3) = values[k / 3][k % 3];
  Kokkos::deep_copy(view, on_host);
  return view;
}
