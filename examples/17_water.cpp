// The short-range energy and forces of SPC/E water: Lennard-Jones between oxygens, and the real-space part of an Ewald
// sum. Atoms of one molecule do not interact, but their pairs cannot just be left out: the reciprocal sum includes
// them, so here they must take that back. They are special pairs. Units are kcal/mol, angstroms and elementary charges.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>

#include <vicinal/neighbors.hpp>

#include "force_fields.hpp"
#ifdef WITH_LAMMPS
#include "force_fields_lammps.hpp"
#endif

/// Each molecule is an oxygen followed by its two hydrogens.
struct Water {
  static constexpr double epsilon = 0.1553, sigma = 3.166, alpha = 0.3, coulomb = 332.06371;
  vicinal::SpecialPairsHandle special;
  Kokkos::Array<double, 4> scale = {1, 0, 0, 0.5};  ///< By class: ordinary, 1-2, 1-3 and 1-4. Water has no 1-4 pairs.

  KOKKOS_FUNCTION static double charge(int atom) { return atom % 3 == 0 ? -0.8476 : 0.4238; }

  KOKKOS_FUNCTION vicinal::CentralTerm<double> operator()(int i, int j, double square, std::int64_t entry) const {
    const double weight = scale[special(entry)], r = Kokkos::sqrt(square), bare = coulomb * charge(i) * charge(j) / r;
    const double screened = bare * (weight - Kokkos::erf(alpha * r));
    const double gaussian = bare * alpha * r * M_2_SQRTPI * Kokkos::exp(-alpha * alpha * square);
    const double s2 = sigma * sigma / square, s6 = s2 * s2 * s2;
    const double depth = i % 3 == 0 && j % 3 == 0 ? 4 * epsilon * weight : 0;
    return {screened + depth * s6 * (s6 - 1), (screened + gaussian + depth * s6 * (12 * s6 - 6)) / square};
  }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;

  // Molecules on a lattice, turned at random. Their bonds are 1 long, at the tetrahedral angle.
  constexpr int side = 6, n = 3 * side * side * side;
  constexpr double spacing = 3.1, box = side * spacing;
  std::mt19937 engine(1);
  std::vector<Vector> atoms;
  for (int molecule = 0; molecule < n / 3; ++molecule) {
    const Vector oxygen = spacing * lattice_site(molecule, side) + 0.2 * random_vector(engine);
    const Vector axis = random_vector(engine), across = cross(axis, random_vector(engine));
    const Vector middle = oxygen + std::sqrt(1.0 / 3) / norm(axis) * axis;
    const Vector arm = std::sqrt(2.0 / 3) / norm(across) * across;
    atoms.insert(atoms.end(), {oxygen, middle + arm, middle - arm});
  }

  // An atom's partners are the other two of its molecule. O-H is a 1-2 pair, and H-H a 1-3 pair.
  const Kokkos::View<int* [2]> partners("partners", n), classes("classes", n);
  Kokkos::parallel_for(
      "topology", Kokkos::RangePolicy<>(exec, 0, n), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < 2; ++k) {
          partners(i, k) = i - i % 3 + (i + k + 1) % 3;
          classes(i, k) = i % 3 == 0 || partners(i, k) % 3 == 0 ? 1 : 2;
        }
      });

  const auto list = vicinal::make_verlet_list(exec, upload(atoms), vicinal::Cell::cubic(box), {.cutoff = 9, .skin = 1});
  vicinal::SpecialPairs special(exec, list.capacity());
  special.update(exec, list, {.partners = partners, .classes = classes});
  const Vectors forces("forces", n);
  const Kokkos::View<double> total("energy");
  vicinal::central_forces(exec, list, Water{special.handle()}, forces, {.energy = total});
  special.status().check(exec);
  double energy = 0;
  Kokkos::deep_copy(energy, total);
  std::cout << n / 3 << " molecules, energy " << energy << " kcal/mol\n";

#ifdef WITH_LAMMPS
  check_water(box, atoms, energy, forces);
#endif
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
