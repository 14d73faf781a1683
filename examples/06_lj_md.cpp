// A Lennard-Jones engine in reduced units. A whole time step, the decision to rebuild included, is one captured graph.
// Under mpirun, the engine in lj_md_ranks.hpp takes its place.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <vicinal/vicinal.hpp>

#include "lj_md_forces.hpp"
#include "lj_md_setup.hpp"
#ifdef LJ_MD_WITH_MPI
#include "lj_md_launch.hpp"
#include "lj_md_ranks.hpp"
#endif

/// Counts the steps on the device, and stands still after a fault until the host has dealt with it.
struct AdvanceUntilFault {
  Advance advance;
  Kokkos::View<std::int64_t> steps;
  vicinal::Status status;

  KOKKOS_FUNCTION void operator()(int i, const Vector& force) const {
    if (!status.report().ok()) return;
    advance(i, force);
    if (i == 0 && advance.drift != 0) ++steps();
  }
};

class Engine {
 public:
  Engine(const Settings& settings, const System& system)
      : settings_(settings),
        cell_(system.cell),
        x_(upload(system.positions)),
        v_(upload(system.velocities)),
        options_{.cutoff = settings.cutoff, .skin = settings.skin},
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
    until_it_fits([&] { list_.update(exec_, x_, cell_, options_); });
    return thermo_of(exec_, list_, settings_.mixed, v_, x_.extent_int(0));
  }

  std::int64_t width() const { return list_.capacity().width; }

  /// After the first build.
  std::int64_t rebuilds() const { return earlier_rebuilds_ + list_.statistics(exec_).rebuilds - 1; }

 private:
  void advance(double kick, double drift) {
    list_.update(exec_, x_, cell_, options_);
    lj_forces(exec_, list_, settings_.mixed, AdvanceUntilFault{{x_, v_, kick, drift}, steps_, list_.status()});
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

  Exec exec_;
  Settings settings_;
  vicinal::Cell cell_;
  Vectors x_, v_;
  Kokkos::View<std::int64_t> steps_{"steps"};
  vicinal::VerletOptions options_;
  vicinal::VerletList<Exec> list_;
  std::int64_t earlier_rebuilds_ = 0;
};

void run_alone(int argc, char** argv) {
  const Settings settings = parse_arguments(argc, argv);
  if (settings.help) return print_usage();
  const System system = make_system(settings);
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  Engine engine(settings, system);
  report(settings, system, simulate(engine, settings.steps));
}

int main(int argc, char** argv) try {
#ifdef LJ_MD_WITH_MPI
  const Launch launch(argc, argv);
  if (launch.ranks() > 1) return launch.exit_code_of([&] { run_on_ranks(MPI_COMM_WORLD, argc, argv); });
#endif
  run_alone(argc, argv);
} catch (const std::exception& error) {
  print_error(error);
  return 1;
}
