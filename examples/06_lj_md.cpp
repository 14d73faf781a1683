// A Lennard-Jones engine in reduced units. A whole time step, the decision to rebuild included, is one captured graph.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <iostream>

#include <vicinal/vicinal.hpp>

#include "lj_md_setup.hpp"

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::Array<double, 3>;
using Vectors = Kokkos::View<double* [3], Kokkos::LayoutRight>;

struct Force {
  KOKKOS_FUNCTION Vector operator()(int /*i*/, int /*j*/, const Vector& r, double square) const {
    const double r2 = 1 / square, r6 = r2 * r2 * r2, pull = r2 * r6 * (24 - 48 * r6);
    return {pull * r[0], pull * r[1], pull * r[2]};
  }
};

/// For a half list on one thread, where nothing races: each pair acts on its other atom too.
struct ForceOnBoth {
  Vectors reactions;

  KOKKOS_FUNCTION Vector operator()(int i, int j, const Vector& r, double square) const {
    const Vector force = Force{}(i, j, r, square);
    for (int a = 0; a < 3; ++a) reactions(j, a) -= force[a];
    return force;
  }
};

struct EnergyAndVirial {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(int /*i*/, int /*j*/, const Vector& /*r*/, double square) const {
    const double r6 = 1 / (square * square * square);
    return {4 * r6 * (r6 - 1), 24 * r6 * (2 * r6 - 1)};
  }
};

/// Kicks and drifts an atom once its force is known. It may move at once, since the list has its own copy of positions.
struct Advance {
  Vectors x, v;
  Kokkos::View<std::int64_t> steps;
  vicinal::Status status;
  double kick, drift;

  KOKKOS_FUNCTION void operator()(int i, const Vector& force) const {
    if (!status.report().ok()) return;  // The run stands still until the host has dealt with the fault.
    for (int a = 0; a < 3; ++a) {
      v(i, a) += kick * force[a];
      x(i, a) += drift * v(i, a);
    }
    if (i == 0 && drift != 0) ++steps();
  }
};

/// Advances an atom by its own row's force plus its reactions, and clears those.
struct AdvanceBoth {
  Vectors forces, reactions;
  Advance advance;

  KOKKOS_FUNCTION void operator()(int i) const {
    Vector force;
    for (int a = 0; a < 3; ++a) {
      force[a] = forces(i, a) + reactions(i, a);
      reactions(i, a) = 0;
    }
    advance(i, force);
  }
};

class Engine {
 public:
  Engine(const Settings& settings, const System& system)
      : settings_(settings),
        cell_(system.cell),
        x_(upload(system.positions)),
        v_(upload(system.velocities)),
        options_{.cutoff = settings.cutoff,
                 .skin = settings.skin,
                 .kind = half_ ? vicinal::ListKind::half : vicinal::ListKind::full},
        list_(settings.width > 0 ? vicinal::VerletList(exec_, {x_.extent(0), settings.width})
                                 : vicinal::make_verlet_list(exec_, x_, cell_, options_)) {}

  /// Velocity Verlet, with the two half kicks between steps done as one.
  void run(std::int64_t steps) {
    if (steps == 0) return;
    const double dt = settings_.time_step;
    until_it_fits([&] { advance(dt / 2, dt); });
    until_it_fits([&] {
      const auto step = vicinal::capture(exec_, [&] { advance(dt, dt); });
      // Replays after a fault do nothing, so looking now and then is enough.
      for (std::int64_t done = steps_done(); done < steps && list_.status().read(exec_).ok(); done = steps_done()) {
        for (std::int64_t k = done; k < std::min(steps, done + 100); ++k)
          settings_.graph ? step.replay() : advance(dt, dt);
      }
    });
    until_it_fits([&] { advance(dt / 2, 0); });
  }

  Thermo measure() {
    const Kokkos::View<double* [2]> by_atom("by atom", x_.extent(0));
    until_it_fits([&] { list_.update(exec_, x_, cell_, options_); });
    vicinal::reduce_neighbors(exec_, list_, EnergyAndVirial{}, by_atom);
    const auto sums = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), by_atom);
    const auto v = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), v_);
    Thermo thermo;
    for (std::size_t i = 0; i < v.extent(0); ++i) {
      thermo.potential += sums(i, 0) / (half_ ? 1 : 2);
      thermo.virial += sums(i, 1) / (half_ ? 1 : 2);
      for (int a = 0; a < 3; ++a) thermo.kinetic += v(i, a) * v(i, a) / 2;
    }
    return thermo;
  }

  std::int64_t width() const { return list_.capacity().width; }

  /// After the first build.
  std::int64_t rebuilds() const { return earlier_rebuilds_ + list_.statistics(exec_).rebuilds - 1; }

 private:
  void advance(double kick, double drift) {
    list_.update(exec_, x_, cell_, options_);
    const Advance move{x_, v_, steps_, list_.status(), kick, drift};
    if (!half_) return vicinal::reduce_neighbors(exec_, list_, Force{}, move);
    vicinal::reduce_neighbors(exec_, list_, ForceOnBoth{reactions_}, forces_);
    Kokkos::parallel_for("advance", Kokkos::RangePolicy<>(exec_, 0, x_.extent_int(0)),
                         AdvanceBoth{forces_, reactions_, move});
  }

  /// Runs `work`. After an overflow, makes a wider list and runs it again from where it stood still.
  template <class Work>
  void until_it_fits(const Work& work) {
    for (;;) {
      work();
      const std::int64_t needed = list_.status().read(exec_).needed(vicinal::Fault::row_overflow);
      if (needed == 0) break;
      const vicinal::VerletStatistics old = list_.statistics(exec_);
      earlier_rebuilds_ += old.rebuilds - old.failed_rebuilds;
      list_ = vicinal::VerletList(exec_, {x_.extent(0), needed + needed / 8});
    }
    list_.status().check(exec_);
  }

  std::int64_t steps_done() const {
    std::int64_t steps = 0;
    Kokkos::deep_copy(steps, steps_);
    return steps;
  }

  static Vectors upload(const std::vector<std::array<double, 3>>& values) {
    const Vectors view("vectors", values.size());
    Kokkos::deep_copy(
        view, Kokkos::View<const double* [3], Kokkos::LayoutRight, Kokkos::HostSpace>(values[0].data(), values.size()));
    return view;
  }

  Exec exec_;
  bool half_ = exec_.concurrency() == 1;
  Settings settings_;
  vicinal::Cell cell_;
  Vectors x_, v_;
  Vectors forces_{"forces", half_ ? x_.extent(0) : 0}, reactions_{"reactions", forces_.extent(0)};
  Kokkos::View<std::int64_t> steps_{"steps"};
  vicinal::VerletOptions options_;
  vicinal::VerletList<Exec> list_;
  std::int64_t earlier_rebuilds_ = 0;
};

int main(int argc, char** argv) try {
  const Settings settings = parse_arguments(argc, argv);
  const System system = make_system(settings);
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));

  Engine engine(settings, system);
  const Thermo first = engine.measure();
  const auto start = std::chrono::steady_clock::now();
  engine.run(settings.steps);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const Thermo last = engine.measure();
  report(settings, system, first, last, engine.rebuilds(), engine.width(), seconds.count());
} catch (const std::exception& error) {
  std::cerr << "lj_md: " << error.what() << '\n';
  return 1;
}
