// Attention over each atom's neighbours, in a crystal under compression: a softmax of the edges' scores, and a weighted
// sum for each atom. The search and both reductions are captured as one step.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <iostream>

#include <vicinal/vicinal.hpp>

constexpr int side = 8, n = side * side * side, capacity = 20 * n;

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

struct Score {
  Kokkos::View<float*> distances, scores;
  KOKKOS_FUNCTION void operator()(int edge) const { scores(edge) = -distances(edge); }
};

struct Weigh {
  Kokkos::View<float*> distances, weights, messages;
  KOKKOS_FUNCTION void operator()(int edge) const { messages(edge) = weights(edge) * distances(edge); }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<double> spacing("spacing");
  const Kokkos::View<float* [3]> positions("positions", n);
  const Kokkos::View<vicinal::Cell> cell("cell");
  const Kokkos::View<int*> offsets("offsets", n + 1), neighbors("neighbors", capacity);
  const Kokkos::View<float*> distances("distances", capacity), scores("scores", capacity);
  const Kokkos::View<float*> messages("messages", capacity), attended("attended", n);
  Kokkos::deep_copy(cell, vicinal::Cell::cubic(1));

  const vicinal::CsrList list{.offsets = offsets, .neighbors = neighbors, .distances = distances};
  const vicinal::RadiusSearch search(exec, {.points = n});
  vicinal::Scatter scatter(exec, {.entries = capacity, .groups = n, .by = vicinal::GroupedBy::offsets});
  const auto step = vicinal::capture(exec, [&] {
    const Kokkos::RangePolicy<> edges(exec, 0, capacity);  // Those past the last row belong to no group.
    Kokkos::parallel_for("place", Kokkos::RangePolicy<>(exec, 0, n), PlaceAtom{spacing, positions, cell});
    search(exec, positions, cell, {.cutoff = 1.6}, list);
    scatter.group(exec, vicinal::by_rows(list));
    Kokkos::parallel_for("score", edges, Score{distances, scores});
    scatter.softmax(exec, scores, scores);
    Kokkos::parallel_for("weigh", edges, Weigh{distances, scores, messages});
    scatter.sum(exec, messages, attended);
  });

  for (const double value : {1.4, 1.0}) {
    Kokkos::deep_copy(exec, spacing, value);
    step.replay();
    search.status().check(exec);
    scatter.status().check(exec);

    // Each atom has 6 neighbours at the spacing, and 12 across a diagonal if the cutoff reaches that far.
    const double diagonal = std::sqrt(2.0) * value;
    const double first = 6 * std::exp(-value), second = diagonal < 1.6 ? 12 * std::exp(-diagonal) : 0;
    const double expected = (first * value + second * diagonal) / (first + second);
    const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), attended);
    for (int atom = 0; atom < n; ++atom) {
      if (std::abs(found(atom) - expected) < 1e-5) continue;
      std::cerr << "atom " << atom << " has " << found(atom) << " in place of " << expected << '\n';
      return 1;
    }
    std::cout << "spacing " << value << ": attended distance " << found(0) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
