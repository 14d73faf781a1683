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

struct LennardJones {
  template <class Real>
  KOKKOS_FUNCTION vicinal::CentralTerm<Real> operator()(int /*i*/, int /*j*/, Real square) const {
    const Real r2 = 1 / square, r6 = r2 * r2 * r2;
    return {.energy = 4 * r6 * (r6 - 1), .force = r2 * r6 * (48 * r6 - 24)};
  }
};

/// Enqueues the forces of an updated list. `outputs` are those of vicinal::central_forces.
template <class... Outputs>
void lj_forces(const Exec& exec, const vicinal::VerletList<Exec>& list, bool mixed, const Outputs&... outputs) {
  if (mixed) return vicinal::central_forces(exec, list, vicinal::MixedPrecision{LennardJones{}}, outputs...);
  vicinal::central_forces(exec, list, LennardJones{}, outputs...);
}

/// Kicks and drifts an atom once its force is known. It may move at once, since the list has its own copy of positions.
struct Advance {
  Vectors x, v;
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

inline Vectors upload(const std::vector<std::array<double, 3>>& values) {
  using OnHost = Kokkos::View<const double* [3], Kokkos::LayoutRight, Kokkos::HostSpace>;
  const Vectors view("vectors", values.size());
  if (!values.empty()) Kokkos::deep_copy(view, OnHost(values[0].data(), values.size()));
  return view;
}

/// Of the first `atoms` rows of an updated list.
inline Thermo thermo_of(const Exec& exec, const vicinal::VerletList<Exec>& list, bool mixed, const Vectors& velocities,
                        std::int64_t atoms) {
  const Kokkos::View<double> energy("energy");
  const Kokkos::View<double[3][3]> virial("virial");
  lj_forces(exec, list, mixed, Vectors("forces", velocities.extent(0)), vicinal::ForceTotals{energy, virial});
  const auto on_host = [](const auto& view) { return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view); };
  const auto w = on_host(virial);
  const auto v = on_host(velocities);
  Thermo thermo = {.potential = on_host(energy)(), .virial = w(0, 0) + w(1, 1) + w(2, 2)};
  for (std::int64_t i = 0; i < atoms; ++i) {
    for (int a = 0; a < 3; ++a) thermo.kinetic += v(i, a) * v(i, a) / 2;
  }
  return thermo;
}
