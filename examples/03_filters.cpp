// The hydrogen bonds of a water dimer: a cutoff for each pair of types, and the molecule's own atoms excluded.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

template <class T>
using Array = Kokkos::View<T, Kokkos::LayoutRight, Kokkos::HostSpace>;

int main() try {
  const vicinal::Runtime runtime({.hardware = vicinal::Hardware::host});
  const Kokkos::DefaultHostExecutionSpace exec;

  double positions[6][3] = {{0, 0, 0},   {0.96, 0, 0},      {-0.24, 0.93, 0},
                            {2.9, 0, 0}, {3.3, -0.4, 0.76}, {3.3, -0.4, -0.76}};
  int types[6] = {0, 1, 1, 0, 1, 1};
  double cutoffs[2][2] = {{0, 2.5}, {2.5, 0}};  // Only oxygen with hydrogen.
  int same_molecule[6][2] = {{1, 2}, {0, 2}, {0, 1}, {4, 5}, {3, 5}, {3, 4}};

  const vicinal::Points atoms{.positions = Array<double**>(positions[0], 6, 3), .types = Array<int*>(types, 6)};
  const vicinal::PairFilter filter{.type_cutoffs = Array<double**>(cutoffs[0], 2, 2),
                                   .exclusions = {.neighbors = Array<int**>(same_molecule[0], 6, 2)}};
  const auto bonds =
      vicinal::radius_neighbors(exec, atoms, {}, {.cutoff = 2.5, .kind = vicinal::ListKind::half, .filter = filter});

  std::cout << bonds.size() << " hydrogen bond\n";
  for (int k = 0; k < bonds.size(); ++k) {
    std::cout << bonds.i(k) << " ... " << bonds.j(k) << ", length " << bonds.distances(k) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
