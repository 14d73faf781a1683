#pragma once

// The device functions of the melt: Lennard-Jones forces and leapfrog integration, in double and in reduced units.

#include <Kokkos_Core.hpp>

#include <vicinal/neighbors/central_forces.hpp>

namespace vicinal::perf {

inline constexpr double cutoff = 2.5, skin = 0.3, time_step = 0.005;

using Vector = Kokkos::Array<double, 3>;

template <class Exec, class T>
using View = Kokkos::View<T, Kokkos::LayoutRight, typename Exec::memory_space>;

template <class Exec>
using Vectors = View<Exec, double* [3]>;

struct LennardJones {
  KOKKOS_FUNCTION CentralTerm<double> operator()(int /*i*/, int /*j*/, double square) const {
    const double r2 = 1 / square, r6 = r2 * r2 * r2;
    return {.energy = 4 * r6 * (r6 - 1), .force = r2 * r6 * (48 * r6 - 24)};
  }
};

/// Kicks and drifts an atom once its force is known. It may move at once, since the list has its own copy of positions.
template <class Exec>
struct Advance {
  Vectors<Exec> x, v;
  double kick, drift;

  KOKKOS_FUNCTION void operator()(int i, const Vector& force) const {
    Vector position, velocity;  // All loads come before any store, so that they wait for memory together.
    for (int a = 0; a < 3; ++a) {
      velocity[a] = v(i, a) + kick * force[a];
      position[a] = x(i, a) + drift * velocity[a];
    }
    for (int a = 0; a < 3; ++a) {
      v(i, a) = velocity[a];
      x(i, a) = position[a];
    }
  }
};

/// Adds the force of a pair of a half list to both its atoms, of which the second may be a ghost.
template <class Exec>
struct AddPairForce {
  Vectors<Exec> forces;
  bool is_concurrent;  ///< One thread needs no atomics, which would cost it more than the force does.

  KOKKOS_FUNCTION void operator()(int i, int j, const Vector& vector, double square) const {
    const double force = LennardJones{}(i, j, square).force;
    for (int a = 0; a < 3; ++a) {
      add(forces(i, a), -force * vector[a]);
      add(forces(j, a), force * vector[a]);
    }
  }

  KOKKOS_FUNCTION void add(double& sum, double term) const {
    if (is_concurrent) {
      Kokkos::atomic_add(&sum, term);
    } else {
      sum += term;
    }
  }
};

template <class Exec>
struct AdvanceByStoredForce {
  Advance<Exec> advance;
  Vectors<Exec> forces;

  KOKKOS_FUNCTION void operator()(int i) const { advance(i, Vector{forces(i, 0), forces(i, 1), forces(i, 2)}); }
};

}  // namespace vicinal::perf
