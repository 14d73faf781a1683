// The pairs of two points that meet across the boundary of a periodic cube.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

int main() try {
  const vicinal::Runtime runtime({.hardware = vicinal::Hardware::host});
  const Kokkos::DefaultHostExecutionSpace exec;

  double coordinates[] = {0.5, 5, 5, 9.5, 5, 5};
  const Kokkos::View<double* [3], Kokkos::LayoutRight, Kokkos::HostSpace> positions(coordinates, 2);

  const auto pairs = vicinal::radius_neighbors(exec, positions, vicinal::Cell::cubic(10), {.cutoff = 1.5});

  for (int k = 0; k < pairs.size(); ++k) {
    std::cout << pairs.i(k) << " -> " << pairs.j(k) << ", shift " << pairs.shifts(k, 0) << ' ' << pairs.shifts(k, 1)
              << ' ' << pairs.shifts(k, 2) << ", distance " << pairs.distances(k) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
