#pragma once

// The MD engine that the study times, with its three kinds of step.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include <vicinal/distributed.hpp>

#include "collectives.hpp"
#include "crystal.hpp"
#include "phase_clock.hpp"
#include "physics.hpp"
#include "settings.hpp"

namespace vicinal::perf {

/// One rank's atoms and their list. All calls are collective.
template <class Exec>
class Melt {
 public:
  /// The list starts with no room for ghosts. The first update enlarges it, and sends each atom to its rank.
  Melt(const Exec& its_exec, MPI_Comm group, const Case& run)
      : exec(its_exec),
        domains(regular_decomposition(group, Crystal(run).cell())),
        list(exec, group, {}),
        is_half_(run.method == "half"),
        overlaps_(run.method == "overlap"),
        rebuild_every_(run.rebuild_every) {
    upkeep_.sort_every = run.sort_every;
    if (run.balance) upkeep_.balance_above = 1.1;
    upload(Crystal(run).share(rank_in(group), size_of(group)));
    step(Rebuild::force, time_step / 2);  // Leapfrog keeps the velocities half a step ahead of the forces.
  }

  void run(int steps) {
    clock.resume();
    for (int k = 0; k < steps; ++k) {
      ++steps_done_;
      const Rebuild by_schedule = steps_done_ % std::max(rebuild_every_, 1) == 0 ? Rebuild::force : Rebuild::skip;
      step(rebuild_every_ > 0 ? by_schedule : Rebuild::when_needed, time_step);
    }
    check_on_all_ranks(exec, domains.communicator(), list.local().status());
  }

  /// Copies the positions to the ghosts, or else migrates the atoms and rebuilds. Returns whether it rebuilt.
  bool update(Rebuild rebuild, bool only_begin = false) {
    const VerletOptions options = {
        .cutoff = cutoff, .skin = skin, .kind = is_half_ ? ListKind::half : ListKind::full, .rebuild = rebuild};
    bool rebuilt = false;
    const bool grew = make_room(exec, list, std::tie(x, ids, v), [&] {
      rebuilt = only_begin ? list.begin_update(exec, domains, {x, ids}, owned, options, upkeep_, only_migrates(v))
                           : list.update(exec, domains, {x, ids}, owned, options, upkeep_, only_migrates(v));
    });
    if (is_half_ && (grew || !force_exchange_)) {
      forces_ = Vectors<Exec>(Kokkos::view_alloc(exec, "vicinal::perf::forces"), x.extent(0));
      force_exchange_.emplace(exec, list.ghosts(), forces_);
    }
    return rebuilt;
  }

  Exec exec;
  Decomposition domains;
  DistributedVerletList<Exec> list;
  Vectors<Exec> x, v;
  View<Exec, std::int64_t*> ids;
  std::int64_t owned = 0;
  PhaseClock clock;
  std::int64_t rebuilds = 0;

 private:
  void step(Rebuild rebuild, double kick) {
    const bool rebuilt = update(rebuild, overlaps_);
    const Phase updating = rebuilt ? Phase::rebuild : Phase::exchange;
    clock.end(exec, updating);
    if (rebuilt) ++rebuilds;

    const Advance<Exec> advance = {x, v, kick, time_step};
    if (is_half_) {
      advance_by_half_list(advance);
    } else if (overlaps_) {
      central_forces(exec, list.interior(), LennardJones{}, advance);
      clock.end(exec, Phase::forces);
      list.finish_update(exec);
      clock.end(exec, updating);
      central_forces(exec, list.boundary(), LennardJones{}, advance);
    } else {
      central_forces(exec, list.local(), LennardJones{}, advance);
    }
    clock.end(exec, Phase::forces);
  }

  void advance_by_half_list(const Advance<Exec>& advance) {
    Kokkos::deep_copy(exec, forces_, 0.0);
    for_each_neighbor(exec, list.local(), AddPairForce<Exec>{forces_, exec.concurrency() > 1});
    clock.end(exec, Phase::forces);
    if (force_exchange_) force_exchange_->reverse(exec);
    clock.end(exec, Phase::reverse);
    Kokkos::parallel_for("vicinal::perf::advance", Kokkos::RangePolicy<Exec>(exec, 0, owned),
                         AdvanceByStoredForce<Exec>{advance, forces_});
  }

  void upload(const std::vector<Atom>& atoms) {
    owned = std::ssize(atoms);
    x = Vectors<Exec>("vicinal::perf::positions", owned);
    v = Vectors<Exec>("vicinal::perf::velocities", owned);
    ids = View<Exec, std::int64_t*>("vicinal::perf::ids", owned);
    const auto host_x = Kokkos::create_mirror_view(x), host_v = Kokkos::create_mirror_view(v);
    const auto host_ids = Kokkos::create_mirror_view(ids);
    for (std::int64_t i = 0; i < owned; ++i) {
      host_ids(i) = atoms[i].id;
      for (int a = 0; a < 3; ++a) {
        host_x(i, a) = atoms[i].position[a];
        host_v(i, a) = atoms[i].velocity[a];
      }
    }
    Kokkos::deep_copy(x, host_x);
    Kokkos::deep_copy(v, host_v);
    Kokkos::deep_copy(ids, host_ids);
  }

  bool is_half_, overlaps_;
  int rebuild_every_;
  RebuildOptions upkeep_;
  std::int64_t steps_done_ = 0;
  Vectors<Exec> forces_;  ///< Of a half list, with rows for the ghosts.
  std::optional<GhostExchange<Exec>> force_exchange_;
};

}  // namespace vicinal::perf
