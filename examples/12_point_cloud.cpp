// One level of a point-cloud network: choose centres by farthest-point sampling, gather their positions, and find each
// centre's nearest points. The three are captured as one step, on two rings in one batch.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

constexpr int ring = 64, n = 2 * ring, centres = 8, k = 3;

struct PlaceOnRing {
  Kokkos::View<float* [2]> positions;
  Kokkos::View<int*> batch;

  KOKKOS_FUNCTION void operator()(int point) const {
    const double angle = 2 * Kokkos::numbers::pi * point / ring;
    batch(point) = point / ring;
    positions(point, 0) = static_cast<float>((1 + batch(point)) * Kokkos::cos(angle));
    positions(point, 1) = static_cast<float>((1 + batch(point)) * Kokkos::sin(angle));
  }
};

struct Gather {
  Kokkos::View<float* [2]> positions, gathered;
  Kokkos::View<int*> indices;

  KOKKOS_FUNCTION void operator()(int place) const {
    for (int a = 0; a < 2; ++a) gathered(place, a) = indices(place) < 0 ? 0 : positions(indices(place), a);
  }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<float* [2]> positions("positions", n), centre_positions("centre_positions", centres);
  const Kokkos::View<int*> batch("batch", n), chosen("chosen", centres), centre_offsets("centre_offsets", 3);
  const Kokkos::View<int**> neighbors("neighbors", centres, k);
  const Kokkos::View<float**> distances("distances", centres, k);
  Kokkos::parallel_for("place", Kokkos::RangePolicy(exec, 0, n), PlaceOnRing{positions, batch});

  const vicinal::FarthestPointSampling sample(exec, {.points = n, .systems = 2});
  const vicinal::KnnSearch search(exec, {.points = n, .queries = centres, .systems = 2});
  const vicinal::Points cloud{.positions = positions, .batch = batch};
  const auto step = vicinal::capture(exec, [&] {
    sample(exec, cloud, {}, {.count = centres / 2}, {.indices = chosen, .offsets = centre_offsets});
    Kokkos::parallel_for("gather", Kokkos::RangePolicy(exec, 0, centres), Gather{positions, centre_positions, chosen});
    search(exec, vicinal::Points{.positions = centre_positions, .offsets = centre_offsets}, cloud, {}, {.k = k},
           {.neighbors = neighbors, .distances = distances});
  });
  step.replay();
  sample.status().check(exec);
  search.status().check(exec);

  const auto indices = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), chosen);
  const auto reach = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), distances);
  for (const int centre : {1, 5}) {
    std::cout << "centre " << indices(centre) << " reaches " << reach(centre, k - 1) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
