#pragma once

// The engine of lj_md across MPI ranks. The host updates the list at each step, since MPI cannot be captured. The
// forces and the move that follow are one graph.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tuple>

#include <vicinal/distributed.hpp>

#include "lj_md_forces.hpp"
#include "lj_md_setup.hpp"

struct NumberAtoms {
  Kokkos::View<std::int64_t*> ids;
  std::int64_t first;

  KOKKOS_FUNCTION void operator()(int i) const { ids(i) = first + i; }
};

class RankEngine {
 public:
  /// The list starts with no room for ghosts. The first update enlarges it, and sends each atom to its rank.
  RankEngine(MPI_Comm communicator, const Settings& settings, const System& share)
      : communicator_(communicator),
        settings_(settings),
        options_{.cutoff = settings.cutoff, .skin = settings.skin},
        owned_(std::ssize(share.positions)),
        x_(upload(share.positions)),
        v_(upload(share.velocities)),
        ids_("ids", x_.extent(0)),
        // A file may hold a droplet or a slab, which equal boxes would share unequally.
        domains_(settings.file.empty() ? vicinal::regular_decomposition(communicator, share.cell)
                                       : vicinal::balanced_decomposition(exec_, communicator, x_, share.cell)),
        list_(exec_, communicator, {.points = owned_, .width = settings.width}) {
    Kokkos::parallel_for("number", Kokkos::RangePolicy<>(exec_, 0, owned_), NumberAtoms{ids_, share.first});
    update();
  }

  /// Velocity Verlet, with the two half kicks between steps done as one.
  void run(std::int64_t steps) {
    if (steps == 0) return;
    const double dt = settings_.time_step;
    advance(dt / 2, dt);
    for (std::int64_t done = 1; done < steps; ++done) {
      update();
      settings_.graph ? step_.replay() : advance(dt, dt);
    }
    update();
    advance(dt / 2, 0);
    vicinal::check_on_all_ranks(exec_, communicator_, list_.local().status());
  }

  Thermo measure() const {
    const Thermo own = thermo_of(exec_, list_.local(), settings_.mixed, v_, owned_);
    double sums[] = {own.potential, own.virial, own.kinetic};
    MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, communicator_);
    return {sums[0], sums[1], sums[2]};
  }

  /// Of the widest list.
  std::int64_t width() const { return greatest(list_.capacity().width); }

  /// After the first build.
  std::int64_t rebuilds() const { return builds_ - 1; }

 private:
  /// Copies the positions to the ghosts, or else migrates the atoms with their velocities and rebuilds.
  void update() {
    const bool grew = vicinal::make_room(exec_, list_, std::tie(x_, ids_, v_), [&] {
      if (list_.update(exec_, domains_, {x_, ids_}, owned_, options_, vicinal::only_migrates(v_))) ++builds_;
    });
    if (!grew && prepared_) return;

    // The graph outlasts rebuilds, but not the list and the Views that make_room has replaced.
    if (settings_.graph) step_ = vicinal::capture(exec_, [this] { advance(settings_.time_step, settings_.time_step); });
    prepared_ = true;
  }

  void advance(double kick, double drift) {
    lj_forces(exec_, list_.local(), settings_.mixed, Advance{x_, v_, kick, drift});
  }

  std::int64_t greatest(std::int64_t value) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, communicator_);
    return value;
  }

  Exec exec_;
  MPI_Comm communicator_;
  Settings settings_;
  vicinal::VerletOptions options_;
  std::int64_t owned_;
  Vectors x_, v_;
  Kokkos::View<std::int64_t*> ids_;
  vicinal::Decomposition domains_;
  vicinal::DistributedVerletList<Exec> list_;
  vicinal::CapturedWork step_;
  bool prepared_ = false;
  std::int64_t builds_ = 0;
};

inline void run_on_ranks(MPI_Comm communicator, int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &ranks);
  const Settings settings = parse_arguments(argc, argv);
  if (settings.help) {
    if (rank == 0) print_usage();
    return;
  }
  System share;
  vicinal::share_errors(communicator, [&] { share = make_system(settings, rank, ranks); });

  const Kokkos::ScopeGuard kokkos(
      Kokkos::InitializationSettings().set_disable_warnings(true).set_device_id(vicinal::pick_device(communicator)));
  RankEngine engine(communicator, settings, share);
  const Outcome outcome = simulate(engine, settings.steps);
  vicinal::share_errors(communicator, [&] {
    if (rank == 0) report(settings, share, outcome);
  });
}
