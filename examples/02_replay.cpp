// A crystal under compression. The step is captured once, and each replay reads the new spacing from the device.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

constexpr int side = 10, n = side * side * side;

struct PlaceAtom {
  Kokkos::View<double> spacing;
  Kokkos::View<float* [3]> positions;
  Kokkos::View<vicinal::Cell> cell;

  KOKKOS_FUNCTION void operator()(int atom) const {
    for (int a = 0, rest = atom; a < 3; ++a, rest /= side) {
      positions(atom, a) = static_cast<float>(spacing() * (rest % side));
      if (atom == 0) cell().vectors[a][a] = spacing() * side;
    }
  }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<double> spacing("spacing");
  const Kokkos::View<float* [3]> positions("positions", n);
  const Kokkos::View<vicinal::Cell> cell("cell");
  const Kokkos::View<int**, Kokkos::LayoutRight> neighbors("neighbors", n, 32);
  const Kokkos::View<int*> lengths("lengths", n);
  Kokkos::deep_copy(cell, vicinal::Cell::cubic(1));

  const vicinal::RadiusSearch search(exec, {.points = n});
  const auto step = vicinal::capture(exec, [&] {
    Kokkos::parallel_for("place", Kokkos::RangePolicy<>(exec, 0, n), PlaceAtom{spacing, positions, cell});
    search(exec, positions, cell, {.cutoff = 1.6}, vicinal::PaddedList{.neighbors = neighbors, .lengths = lengths});
  });

  for (const double value : {1.4, 1.0, 0.6}) {
    Kokkos::deep_copy(exec, spacing, value);
    step.replay();

    std::cout << "spacing " << value << ": ";
    if (const vicinal::StatusReport report = search.status().read(exec); !report.ok()) {
      std::cout << report.message() << '\n';
      break;
    }
    int length = 0;
    Kokkos::deep_copy(length, Kokkos::subview(lengths, 0));
    std::cout << length << " neighbours\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
