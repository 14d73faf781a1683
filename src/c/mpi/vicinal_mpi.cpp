// All of the library vicinal_mpi. mpi_library.hpp says why it is so small.

#include "mpi_library.hpp"

namespace {

const vicinal::c::CommunicatorCalls& calls() {
  static const auto* const connected = vicinal_private_connect_mpi(&vicinal::c::linked_mpi);
  return *connected;
}

/// MPI would abort if it were not running. With a null communicator, the call reports that instead.
MPI_Comm from_fortran(const MPI_Fint* handle) {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0 ? MPI_Comm_f2c(*handle) : MPI_COMM_NULL;
}

}  // namespace

extern "C" {

vicinal_result vicinal_pick_device(MPI_Comm comm, int32_t* device) { return calls().pick_device(comm, device); }

vicinal_result vicinal_share_result(MPI_Comm comm, vicinal_result result, const char* message) {
  return calls().share_result(comm, result, message);
}

vicinal_result vicinal_decomposition_create(const vicinal_queue* queue, MPI_Comm comm, const vicinal_points* points,
                                            const vicinal_cell* cell, const vicinal_decomposition_options* options,
                                            vicinal_decomposition** domains) {
  return calls().create_decomposition(queue, comm, points, cell, options, domains);
}

vicinal_result vicinal_rank_plan_create(const vicinal_queue* queue, MPI_Comm comm, int32_t kind,
                                        const vicinal_rank_capacity* capacity, int32_t transport, vicinal_plan** plan) {
  return calls().create_rank_plan(queue, comm, kind, capacity, transport, plan);
}

// The same for a communicator's Fortran handle, which is what a type(MPI_Comm) holds and what mpi4py's py2f() gives.

vicinal_result vicinal_pick_device_f08(const MPI_Fint* comm, int32_t* device) {
  return vicinal_pick_device(from_fortran(comm), device);
}

vicinal_result vicinal_share_result_f08(const MPI_Fint* comm, vicinal_result result, const char* message) {
  return vicinal_share_result(from_fortran(comm), result, message);
}

vicinal_result vicinal_decomposition_create_f08(const vicinal_queue* queue, const MPI_Fint* comm,
                                                const vicinal_points* points, const vicinal_cell* cell,
                                                const vicinal_decomposition_options* options,
                                                vicinal_decomposition** domains) {
  return vicinal_decomposition_create(queue, from_fortran(comm), points, cell, options, domains);
}

vicinal_result vicinal_rank_plan_create_f08(const vicinal_queue* queue, const MPI_Fint* comm, int32_t kind,
                                            const vicinal_rank_capacity* capacity, int32_t transport,
                                            vicinal_plan** plan) {
  return vicinal_rank_plan_create(queue, from_fortran(comm), kind, capacity, transport, plan);
}
}
