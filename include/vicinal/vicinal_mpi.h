/** \file
 * The C interface of vicinal across MPI ranks, in the library vicinal_mpi. docs/distributed-bindings.md has the
 * conventions. The calls that take a communicator are here, and all others in `<vicinal/c/distributed.h>`.
 *
 * A collective call is one that all ranks make, in the same order. If it fails on one of them, all get the same result
 * and the same message. */
#ifndef VICINAL_VICINAL_MPI_H
#define VICINAL_VICINAL_MPI_H

#include <mpi.h>
#include <vicinal/c/distributed.h>
#include <vicinal/vicinal.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The CUDA ordinal for this rank's queue, or VICINAL_HOST if it sees no GPU. The ranks of a node take its GPUs in
 * turn. Collective. */
vicinal_result vicinal_pick_device(MPI_Comm comm, int32_t* device);

/** Returns on all ranks the `result` of the lowest rank on which it is not VICINAL_OK, such as that of a local call.
 * The text is that rank's `message`, or its vicinal_message() if that is NULL. Collective. */
vicinal_result vicinal_share_result(MPI_Comm comm, vicinal_result result, const char* message);

/** Divides space among the ranks. A balanced decomposition needs `points`, which may be spread over the ranks in any
 * way. A regular one cuts open axes only if it has them. `options` may be NULL too. Collective. */
vicinal_result vicinal_decomposition_create(const vicinal_queue* queue, MPI_Comm comm, const vicinal_points* points,
                                            const vicinal_cell* cell, const vicinal_decomposition_options* options,
                                            vicinal_decomposition** domains);

/** Makes a plan on a duplicate of the communicator. `capacity` may be NULL, since vicinal_rank_plan_grow finds it.
 * Collective, as vicinal_plan_destroy is for such a plan. */
vicinal_result vicinal_rank_plan_create(const vicinal_queue* queue, MPI_Comm comm, int32_t kind,
                                        const vicinal_rank_capacity* capacity, int32_t transport, vicinal_plan** plan);

#ifdef __cplusplus
}
#endif
#endif
