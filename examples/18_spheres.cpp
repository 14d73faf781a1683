// Frictional spheres of mixed sizes, pressed together in a periodic box. Each contact has a spring along its normal,
// and one across it that stretches while the surfaces stick. That stretch is the contact's history, which has to
// survive each rebuild of the list. One captured step serves the whole run. The spheres have a density of 1.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>

#include <vicinal/vicinal.hpp>

#include "force_fields.hpp"
#ifdef WITH_LAMMPS
#include "force_fields_lammps.hpp"
#endif

constexpr int side = 7, n = side * side * side, steps = 400;
constexpr double box = side, dt = 0.001;

struct History {
  Vector stretch = {};
  int step = -1;  ///< The last one in which the spheres touched.
};

struct Spheres {
  Vectors x, v, omega, forces, torques;
  Kokkos::View<double*> radii;
  Kokkos::View<int> step;

  KOKKOS_FUNCTION double mass(int i) const { return 4 * M_PI / 3 * radii(i) * radii(i) * radii(i); }

  /// Half a step of the velocities and spins.
  KOKKOS_FUNCTION void kick(int i) const {
    for (int a = 0; a < 3; ++a) {
      v(i, a) += dt / 2 * forces(i, a) / mass(i);
      omega(i, a) += dt / 2 * torques(i, a) / (0.4 * mass(i) * radii(i) * radii(i));
    }
  }
};

struct Load {
  Vector force = {}, torque = {};
  KOKKOS_FUNCTION void operator+=(const Load& other) { *this = {force + other.force, torque + other.torque}; }
};

/// The load on sphere i from a sphere that touches it. Each of the two keeps its own copy of the history.
struct Contact {
  static constexpr double normal_spring = 2000, shear_spring = 600, normal_damping = 4, shear_damping = 2,
                          friction = 0.5;
  Spheres s;
  vicinal::PairValuesHandle<History> histories;

  KOKKOS_FUNCTION Load operator()(int i, int j, const Vector& vector, double square, std::int64_t entry) const {
    const double r = Kokkos::sqrt(square), mass = s.mass(i) * s.mass(j) / (s.mass(i) + s.mass(j));
    const Vector normal = -1 / r * vector, relative = row(s.v, i) - row(s.v, j);
    const Vector spin = s.radii(i) * row(s.omega, i) + s.radii(j) * row(s.omega, j);
    const Vector slip = relative - dot(relative, normal) * normal + cross(normal, spin);
    const double push = normal_spring * (s.radii(i) + s.radii(j) - r) - mass * normal_damping * dot(relative, normal);

    // This function is not called while the spheres are apart, so a gap in the steps tells that the contact is new.
    History& history = histories(entry);
    Vector stretch = history.step == s.step() - 1 ? history.stretch : Vector{};
    if (s.step() > 0) stretch = stretch + dt * slip;
    stretch = stretch - dot(stretch, normal) * normal;

    const Vector drag = mass * shear_damping * slip;
    Vector shear = -1.0 * (shear_spring * stretch + drag);
    if (const double limit = friction * Kokkos::abs(push); norm(shear) > limit) {  // The surfaces slide.
      shear = limit / norm(shear) * shear;
      stretch = -1 / shear_spring * (shear + drag);
    }
    history = {stretch, s.step()};
    return {push * normal + shear, -s.radii(i) * cross(normal, shear)};
  }
};

struct StoreLoad {
  Spheres s;

  KOKKOS_FUNCTION void operator()(int i, const Load& load) const {
    for (int a = 0; a < 3; ++a) {
      s.forces(i, a) = load.force[a];
      s.torques(i, a) = load.torque[a];
    }
  }
};

struct BeginStep {
  Spheres s;

  KOKKOS_FUNCTION void operator()(int i) const {
    s.kick(i);
    for (int a = 0; a < 3; ++a) {
      const double moved = s.x(i, a) + dt * s.v(i, a);
      s.x(i, a) = moved - box * Kokkos::floor(moved / box);
    }
    if (i == 0) ++s.step();
  }
};

struct EndStep {
  Spheres s;
  KOKKOS_FUNCTION void operator()(int i) const { s.kick(i); }
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;

  std::mt19937 engine(1);
  std::vector<Vector> start;
  std::vector<double> radii;
  for (int k = 0; k < n; ++k) {
    start.push_back(lattice_site(k, side) + 0.1 * random_vector(engine));
    radii.push_back(0.5 + 0.2 * random_vector(engine)[0]);
  }
  const Spheres s{upload(start),
                  Vectors("v", n),
                  Vectors("omega", n),
                  Vectors("forces", n),
                  Vectors("torques", n),
                  Kokkos::View<double*>("radii", n),
                  Kokkos::View<int>("step")};
  Kokkos::deep_copy(s.radii, Kokkos::View<double*, Kokkos::HostSpace>(radii.data(), n));

  // With radii, the pairs of the list are the spheres that touch.
  vicinal::VerletList list(exec, {.points = n, .width = 32});
  vicinal::PairValues<History, Exec> histories(exec, list.capacity());
  const auto find_loads = [&] {
    list.update(exec, vicinal::Points{.positions = s.x, .radii = s.radii}, vicinal::Cell::cubic(box),
                {.cutoff = 1.4, .skin = 0.1});
    histories.update(exec, list);
    vicinal::reduce_neighbors(exec, list, Contact{s, histories.handle()}, StoreLoad{s});
  };
  const auto step = vicinal::capture(exec, [&] {
    Kokkos::parallel_for("begin step", Kokkos::RangePolicy<>(exec, 0, n), BeginStep{s});
    find_loads();
    Kokkos::parallel_for("end step", Kokkos::RangePolicy<>(exec, 0, n), EndStep{s});
  });

  find_loads();
  for (int k = 0; k < steps; ++k) step.replay();
  list.status().check(exec);
  histories.status().check(exec);
  std::cout << n << " spheres, " << steps << " steps, " << list.statistics(exec).rebuilds << " builds\n";

#ifdef WITH_LAMMPS
  check_spheres(box, start, radii, steps, s.forces, s.torques);
#endif
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
