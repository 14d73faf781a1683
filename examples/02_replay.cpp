// A crystal under compression. The step is captured once, and each replay reads the new spacing from the device.
// The same program runs on a GPU where there is one that it can use, and on the host elsewhere.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

constexpr int side = 10, n = side * side * side;

template <class Exec, class T>
using Array = Kokkos::View<T, Kokkos::LayoutRight, Exec>;

template <class Exec>
struct PlaceAtom {
  Array<Exec, double> spacing;
  Array<Exec, float* [3]> positions;
  Array<Exec, vicinal::Cell> cell;

  KOKKOS_FUNCTION void operator()(int atom) const {
    for (int a = 0, rest = atom; a < 3; ++a, rest /= side) {
      positions(atom, a) = static_cast<float>(spacing() * (rest % side));
      if (atom == 0) cell().vectors[a][a] = spacing() * side;
    }
  }
};

template <class Exec>
void compress(const Exec& exec) {
  const Array<Exec, double> spacing("spacing");
  const Array<Exec, float* [3]> positions("positions", n);
  const Array<Exec, vicinal::Cell> cell("cell");
  const Array<Exec, int**> neighbors("neighbors", n, 32);
  const Array<Exec, int*> lengths("lengths", n);
  Kokkos::deep_copy(cell, vicinal::Cell::cubic(1));

  const vicinal::RadiusSearch search(exec, {.points = n});
  const vicinal::RadiusOptions options{.cutoff = 1.6};
  const vicinal::PaddedList list{.neighbors = neighbors, .lengths = lengths};
  const auto step = vicinal::capture(exec, [&] {
    Kokkos::parallel_for("place", Kokkos::RangePolicy(exec, 0, n), PlaceAtom<Exec>{spacing, positions, cell});
    search(exec, positions, cell, options, list);
  });

  std::cout << "on " << Exec::name() << '\n';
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
}

int main() try {
  const vicinal::Runtime runtime;
  runtime.run([](const auto& exec) { compress(exec); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
