// A small machine-learned potential: each atom's neighbours are expanded in radial channels and harmonics, the power
// spectrum of that is its descriptor, and the energy is a function of the descriptor. Everything from the search to the
// forces is captured as one step, which stores no harmonics for any edge. Finite differences check the forces.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <iostream>
#include <numeric>

#include <vicinal/vicinal.hpp>

constexpr int side = 3, n = side * side * side, capacity = 32 * n;
constexpr int channels = 3, l_max = 4, slots = vicinal::harmonic_count(l_max);
constexpr double cutoff = 1.6;

using Vectors = Kokkos::View<double* [3]>;
using Weights = Kokkos::View<double* [channels]>;
using Expansions = Kokkos::View<double* [channels][slots]>;

// Channel c weighs an edge by (1 - r^2 / cutoff^2)^(c + 2), which meets 0 smoothly at the cutoff.
struct Radial {
  Kokkos::View<double*> distances;
  Weights weights, slopes;  // A slope is the weight's derivative by r, over r.

  KOKKOS_FUNCTION void operator()(int edge) const {
    const double base = 1 - distances(edge) * distances(edge) / (cutoff * cutoff);
    double power = base;
    for (int c = 0; c < channels; ++c, power *= base) {
      weights(edge, c) = power * base;
      slopes(edge, c) = -2 * (c + 2) * power / (cutoff * cutoff);
    }
  }
};

// The sum over m of one degree's squares does not change under rotation. An atom's energy is the sum of log(1 + p) over
// those powers p, where a real potential has a fitted function.
struct AtomEnergy {
  Expansions sums, sums_gradient;
  Kokkos::View<double*> energies;

  KOKKOS_FUNCTION void operator()(int atom) const {
    energies(atom) = 0;
    for (int c = 0; c < channels; ++c) {
      for (int l = 0; l <= l_max; ++l) {
        const int first = vicinal::harmonic_slot(l, -l), last = vicinal::harmonic_slot(l, l);
        double power = 0;
        for (int k = first; k <= last; ++k) power += sums(atom, c, k) * sums(atom, c, k);
        energies(atom) += Kokkos::log1p(power);
        for (int k = first; k <= last; ++k) sums_gradient(atom, c, k) = 2 * sums(atom, c, k) / (1 + power);
      }
    }
  }
};

// The energy depends on an edge's vector through its weights too.
struct RadialBackward {
  Vectors vectors, vectors_gradient;
  Weights slopes, weights_gradient;

  KOKKOS_FUNCTION void operator()(int edge) const {
    for (int c = 0; c < channels; ++c) {
      for (int a = 0; a < 3; ++a)
        vectors_gradient(edge, a) += weights_gradient(edge, c) * slopes(edge, c) * vectors(edge, a);
    }
  }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Vectors positions("positions", n), forces("forces", n);
  const Kokkos::View<int*> i("i", capacity), j("j", capacity), offsets("offsets", n + 1);
  const Kokkos::View<double*> distances("distances", capacity), energies("energies", n);
  const Vectors vectors("vectors", capacity), vectors_gradient("vectors_gradient", capacity);
  const Weights weights("weights", capacity), slopes("slopes", capacity),
      weights_gradient("weights_gradient", capacity);
  const Expansions sums("sums", n), sums_gradient("sums_gradient", n);

  const vicinal::EdgeList list{.i = i, .j = j, .offsets = offsets, .vectors = vectors, .distances = distances};
  const vicinal::RadiusSearch search(exec, {.points = n});
  const vicinal::Harmonics harmonics(l_max);
  const vicinal::EdgeForces edge_forces(exec, {.points = n, .edges = capacity});
  const auto step = vicinal::capture(exec, [&] {
    const Kokkos::RangePolicy<> atoms(exec, 0, n), edges(exec, 0, capacity);  // Edges past the last row are ignored.
    search(exec, positions, vicinal::Cell::cubic(side), {.cutoff = cutoff}, list);
    Kokkos::parallel_for("radial", edges, Radial{distances, weights, slopes});
    harmonics.sum(exec, vicinal::edge_vectors(list), weights, sums, search.status());
    Kokkos::parallel_for("energy", atoms, AtomEnergy{sums, sums_gradient, energies});
    harmonics.sum_backward(exec, vicinal::edge_vectors(list), weights, sums_gradient,
                           {.vectors = vectors_gradient, .weights = weights_gradient}, search.status());
    Kokkos::parallel_for("radial_backward", edges, RadialBackward{vectors, vectors_gradient, slopes, weights_gradient});
    edge_forces(exec, list, vectors_gradient, {.forces = forces});
  });

  const auto x = Kokkos::create_mirror(positions);
  for (int atom = 0; atom < n; ++atom) {  // A cubic crystal, shaken.
    for (int a = 0, rest = atom; a < 3; ++a, rest /= side) x(atom, a) = rest % side + 0.15 * std::sin(atom * atom + a);
  }
  const auto energy_with = [&](int atom, int axis, double displacement) {
    x(atom, axis) += displacement;
    Kokkos::deep_copy(positions, x);
    x(atom, axis) -= displacement;
    step.replay();
    search.status().check(exec);
    edge_forces.status().check(exec);
    const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), energies);
    return std::accumulate(found.data(), found.data() + n, 0.0);
  };

  std::cout << "energy " << energy_with(0, 0, 0) << '\n';
  const auto force = Kokkos::create_mirror(forces);
  Kokkos::deep_copy(force, forces);
  for (int atom = 0; atom < n; ++atom) {
    const int axis = atom % 3;
    const double h = 1e-5, expected = (energy_with(atom, axis, -h) - energy_with(atom, axis, h)) / (2 * h);
    if (std::abs(force(atom, axis) - expected) < 1e-6) continue;
    std::cerr << "atom " << atom << " has the force " << force(atom, axis) << " in place of " << expected << '\n';
    return 1;
  }
  std::cout << "the forces on " << n << " atoms agree with finite differences\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
