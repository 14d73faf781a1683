#pragma once

// The physics that both engines of lj_md share.

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>
#include <vector>

#include <vicinal/vicinal.hpp>

#include "lj_md_setup.hpp"

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::Array<double, 3>;
using Vectors = Kokkos::View<double* [3], Kokkos::LayoutRight>;

struct Force {
  KOKKOS_FUNCTION Vector operator()(int /*i*/, int /*j*/, const Vector& r, double square) const {
    const double r2 = 1 / square, r6 = r2 * r2 * r2, pull = r2 * r6 * (24 - 48 * r6);
    return {pull * r[0], pull * r[1], pull * r[2]};
  }
};

/// For a half list on one thread, where nothing races: each pair acts on its other atom too.
struct ForceOnBoth {
  Vectors reactions;

  KOKKOS_FUNCTION Vector operator()(int i, int j, const Vector& r, double square) const {
    const Vector force = Force{}(i, j, r, square);
    for (int a = 0; a < 3; ++a) reactions(j, a) -= force[a];
    return force;
  }
};

struct EnergyAndVirial {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(int /*i*/, int /*j*/, const Vector& /*r*/, double square) const {
    const double r6 = 1 / (square * square * square);
    return {4 * r6 * (r6 - 1), 24 * r6 * (2 * r6 - 1)};
  }
};

/// Kicks and drifts an atom once its force is known. It may move at once, since the list has its own copy of positions.
struct Advance {
  Vectors x, v;
  double kick, drift;

  KOKKOS_FUNCTION void operator()(int i, const Vector& force) const {
    for (int a = 0; a < 3; ++a) {
      v(i, a) += kick * force[a];
      x(i, a) += drift * v(i, a);
    }
  }
};

/// Advances an atom by its own row's force plus its reactions, and clears those.
template <class Move>
struct AdvanceBoth {
  Vectors forces, reactions;
  Move advance;

  KOKKOS_FUNCTION void operator()(int i) const {
    Vector force;
    for (int a = 0; a < 3; ++a) {
      force[a] = forces(i, a) + reactions(i, a);
      reactions(i, a) = 0;
    }
    advance(i, force);
  }
};

inline Vectors upload(const std::vector<std::array<double, 3>>& values) {
  using OnHost = Kokkos::View<const double* [3], Kokkos::LayoutRight, Kokkos::HostSpace>;
  const Vectors view("vectors", values.size());
  if (!values.empty()) Kokkos::deep_copy(view, OnHost(values[0].data(), values.size()));
  return view;
}

/// Of the first `atoms` rows of an updated list.
inline Thermo thermo_of(const Exec& exec, const vicinal::VerletList<Exec>& list, vicinal::ListKind kind,
                        const Vectors& velocities, std::int64_t atoms) {
  const Kokkos::View<double* [2]> by_atom("by atom", velocities.extent(0));
  vicinal::reduce_neighbors(exec, list, EnergyAndVirial{}, by_atom);
  const auto sums = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), by_atom);
  const auto v = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), velocities);
  const double share = kind == vicinal::ListKind::half ? 1 : 0.5;
  Thermo thermo;
  for (std::int64_t i = 0; i < atoms; ++i) {
    thermo.potential += share * sums(i, 0);
    thermo.virial += share * sums(i, 1);
    for (int a = 0; a < 3; ++a) thermo.kinetic += v(i, a) * v(i, a) / 2;
  }
  return thermo;
}
