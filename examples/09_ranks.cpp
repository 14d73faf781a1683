// Heat flows between neighbours on a lattice that MPI ranks share. The output is the same for any `mpirun -n P`.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <iostream>

#include <vicinal/distributed.hpp>
#include <vicinal/vicinal.hpp>

constexpr int side = 8, sites = side * side * side;

struct Flow {
  Kokkos::View<int*> heat, gain;

  KOKKOS_FUNCTION void operator()(int i, int j, const Kokkos::Array<double, 3>& /*vector*/, double /*square*/) const {
    Kokkos::atomic_add(&gain(i), heat(j) - heat(i));
    Kokkos::atomic_add(&gain(j), heat(i) - heat(j));
  }
};

void run(MPI_Comm world, int rank, int ranks) {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_device_id(vicinal::pick_device(world)));
  const Kokkos::DefaultExecutionSpace exec;

  // Points may start on any rank. These are dealt out like cards, hot and cold as on a chessboard.
  const int dealt = (sites - rank + ranks - 1) / ranks;
  Kokkos::View<double* [3]> x("positions", dealt);
  Kokkos::View<std::int64_t*> ids("ids", dealt);
  Kokkos::View<int*> heat("heat", dealt);
  Kokkos::parallel_for(
      "place", Kokkos::RangePolicy<>(exec, 0, dealt), KOKKOS_LAMBDA(int k) {
        const int id = rank + k * ranks;
        ids(k) = id;
        for (int a = 0, rest = id; a < 3; ++a, rest /= side) {
          x(k, a) = rest % side;
          heat(k) ^= rest % 2;
        }
      });

  // In one line, each rank gets the pairs of the points in its subdomain.
  const auto domains = vicinal::regular_decomposition(world, vicinal::Cell::cubic(side), {.ghost_width = 1.1});
  const auto pairs = vicinal::radius_neighbors(exec, domains, x, ids, {.cutoff = 1.1});

  // Step by step: send the points to their owners, and put ghosts behind them. make_room enlarges the plan and Views.
  vicinal::migrate(exec, domains, x, ids, heat);
  const int owned = x.extent_int(0);
  vicinal::GhostPlan plan(exec, world, {.points = owned});
  vicinal::make_room(exec, plan, std::tie(x, ids, heat), [&] { plan.build(exec, domains, {x, ids}, owned); });

  vicinal::GhostExchange exchange(exec, plan.ghosts(), heat);
  exchange.begin_forward(exec);
  const Kokkos::View<int*> gain("gain", heat.extent(0));  // Other work can go on while the ghosts' heat travels.
  exchange.finish(exec);

  // Only one rank has each pair of a half list, so a ghost's gain must be added to its owner's.
  vicinal::for_each_neighbor(exec, plan.ghosts().points(), domains.cell(),
                             {.cutoff = 1.1, .kind = vicinal::ListKind::half}, Flow{heat, gain});
  plan.ghosts().reverse(exec, gain);

  const auto gained = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), gain);
  std::int64_t sums[] = {pairs.size(), 0, owned};
  for (int k = 0; k < owned; ++k) sums[1] += std::abs(gained(k)) == 6 ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_INT64_T, MPI_SUM, world);
  if (rank == 0) std::cout << sums[0] << " pairs\n" << sums[1] << " of " << sums[2] << " points gain or lose 6\n";
}

int main(int argc, char** argv) try {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);  // Without a launcher, Open MPI 4 would otherwise need ssh.
  int threading = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  run(MPI_COMM_WORLD, rank, ranks);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
