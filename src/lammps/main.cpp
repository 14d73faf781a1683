// vicinal_lmp: LAMMPS's library with the plug-in already in place, for a LAMMPS without the PLUGIN package. It takes
// the arguments of lmp.

#include <lammps/exceptions.h>
#include <lammps/input.h>
#include <lammps/lammps.h>
#include <lammps/library.h>
#include <mpi.h>

#include <cstdio>
#include <exception>

#include "compatibility.hpp"
#include "install.hpp"

namespace {

void run_input(int argc, char** argv) {
  using namespace vicinal::lammps;
  // After an error the instance is not deleted, because its destructor may wait for ranks that know nothing of it.
  auto* const lmp = new Lammps(argc, argv, MPI_COMM_WORLD);
  check_compatibility(*lmp);
  (*lmp->input->command_map)[command_name] = &vicinal_lammps_make_command;
  vicinal_lammps_take_over(*lmp);
  lmp->input->file();
  delete lmp;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  // LAMMPS has printed its own errors by the time it throws them.
  try {
    run_input(argc, argv);
  } catch (const LAMMPS_NS::LAMMPSAbortException& on_one_rank) {
    std::fflush(nullptr);
    MPI_Abort(on_one_rank.get_universe(), 1);
  } catch (const LAMMPS_NS::LAMMPSException&) {
    status = 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "vicinal_lmp: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  lammps_kokkos_finalize();
  lammps_python_finalize();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}
