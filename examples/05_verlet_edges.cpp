// Exact edges of fixed shape at each step, as a machine-learned potential takes them, from a crystal under compression.
// One captured step serves the whole run, and the Verlet list rebuilds itself only now and then.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

constexpr int side = 8, n = side * side * side, capacity = 20 * n;

struct Compress {
  Kokkos::View<float* [3]> positions;
  Kokkos::View<vicinal::Cell> cell;

  KOKKOS_FUNCTION void operator()(int atom) const {
    for (int a = 0; a < 3; ++a) {
      positions(atom, a) *= 0.995F;
      if (atom == 0) cell().vectors[a][a] *= 0.995;
    }
  }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<float* [3]> positions("positions", n), vectors("vectors", capacity);
  const Kokkos::View<int*> i("i", capacity), j("j", capacity);
  const Kokkos::View<int> size("size");
  const Kokkos::View<vicinal::Cell> cell("cell");
  Kokkos::deep_copy(cell, vicinal::Cell::cubic(side));
  Kokkos::parallel_for(
      "place", Kokkos::RangePolicy<>(exec, 0, n), KOKKOS_LAMBDA(int atom) {
        for (int a = 0, rest = atom; a < 3; ++a, rest /= side) positions(atom, a) = static_cast<float>(rest % side);
      });

  vicinal::VerletList list(exec, {.points = n, .width = 32});
  const auto step = vicinal::capture(exec, [&] {
    Kokkos::parallel_for("compress", Kokkos::RangePolicy<>(exec, 0, n), Compress{positions, cell});
    list.update(exec, positions, cell, {.cutoff = 1.2, .skin = 0.15});
    list.trim(exec, vicinal::EdgeList{.i = i, .j = j, .size = size, .vectors = vectors});
  });

  for (int done = 20; done <= 40; done += 20) {
    for (int k = 0; k < 20; ++k) step.replay();
    list.status().check(exec);
    int edges = 0;
    Kokkos::deep_copy(edges, size);
    std::cout << "step " << done << ": " << edges / n << " edges an atom, " << list.statistics(exec).rebuilds
              << " built\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
