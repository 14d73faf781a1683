// The energy and forces of shaken silicon under the Stillinger-Weber potential, which has a term for each bond angle.
// An angle pushes all three of its atoms. Each atom collects its own shares, so there are no atomics, and the forces
// have the same bits in every run. Units are eV and angstroms.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/neighbors.hpp>

#include "force_fields.hpp"
#ifdef WITH_LAMMPS
#include "force_fields_lammps.hpp"
#endif

using Entry = vicinal::VerletRows::Entry;

constexpr double epsilon = 2.1683, sigma = 2.0951, cutoff = 1.8 * sigma;

struct Bond {
  KOKKOS_FUNCTION ForceAndEnergy operator()(int /*i*/, int /*j*/, const Vector& vector, double square) const {
    const double r = Kokkos::sqrt(square), gap = r - cutoff, s2 = sigma * sigma / square;
    const double core = 0.6022245584 * s2 * s2, fade = 7.049556277 * epsilon * Kokkos::exp(sigma / gap);
    const double energy = (core - 1) * fade, slope = -4 * core / r * fade - energy * sigma / (gap * gap);
    return {slope / r * vector, energy / 2};  // A full list has each bond twice.
  }
};

struct Angle {
  static constexpr double strength = 21 * epsilon, range = 1.2 * sigma;

  KOKKOS_FUNCTION vicinal::TripletShares<ForceAndEnergy> operator()(int /*i*/, const Entry& j, const Entry& k) const {
    const double rj = Kokkos::sqrt(j.square), rk = Kokkos::sqrt(k.square);
    const double cosine = dot(j.vector, k.vector) / (rj * rk), bend = cosine + 1.0 / 3;
    const double fade = strength * Kokkos::exp(range / (rj - cutoff) + range / (rk - cutoff));
    const double energy = fade * bend * bend;
    const auto force_on = [&](const Vector& end, double r, const Vector& other) {
      const Vector cosine_gradient = 1 / (rj * rk) * other - cosine / (r * r) * end;
      return energy * range / ((r - cutoff) * (r - cutoff) * r) * end - 2 * fade * bend * cosine_gradient;
    };
    const Vector on_j = force_on(j.vector, rj, k.vector), on_k = force_on(k.vector, rk, j.vector);
    return {.i = {-1.0 * (on_j + on_k), energy}, .j = {on_j}, .k = {on_k}};
  }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;

  // The diamond structure: every other site of a cubic lattice, and a copy of those moved along the diagonal.
  constexpr int side = 8;
  constexpr double spacing = 5.431 / 2, box = side * spacing;
  std::mt19937 engine(1);
  std::vector<Vector> atoms;
  for (int k = 0; k < side * side * side; ++k) {
    const Vector site = lattice_site(k, side);
    if (static_cast<int>(site[0] + site[1] + site[2]) % 2 != 0) continue;
    for (const double step : {0.0, 0.5}) {
      atoms.push_back(spacing * (site + Vector{step, step, step}) + 0.3 * random_vector(engine));
    }
  }

  const auto list =
      vicinal::make_verlet_list(exec, upload(atoms), vicinal::Cell::cubic(box), {.cutoff = cutoff, .skin = 1});
  const Totals totals(atoms.size());
  vicinal::reduce_neighbors(exec, list, Bond{}, totals);
  vicinal::reduce_triplets(exec, list, Angle{}, totals);
  list.status().check(exec);
  std::cout << atoms.size() << " atoms, energy " << totals.energy() << " eV\n";

#ifdef WITH_LAMMPS
  check_silicon(box, atoms, totals);
#endif
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
