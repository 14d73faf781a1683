#pragma once

#include <mpi.h>

#include <functional>

#include <vicinal/core/status.hpp>

/// \file
/// A collective call is one that all ranks of the communicator make, in the same order. If it fails on one of them, all
/// throw the same error.

namespace vicinal {

/// How messages in device memory reach MPI.
enum class MpiTransport {
  automatic,  ///< What VICINAL_MPI_TRANSPORT says, or else direct if MPI can read the memory.
  direct,     ///< MPI gets the device's buffers.
  staged,     ///< They are copied through pinned host memory.
};

/// Where a distributed plan runs. A bare communicator converts to it. The plan works on a duplicate, so its messages
/// never meet yours.
struct MpiOptions {
  /// Converts from a communicator, and optionally a transport.
  MpiOptions(MPI_Comm on, MpiTransport by = MpiTransport::automatic) : communicator(on), transport(by) {}

  MPI_Comm communicator;   ///< The ranks that take part.
  MpiTransport transport;  ///< How messages in device memory reach MPI.
};

/// Whether the MPI library says that it takes CUDA memory. MPI must be initialised.
bool mpi_is_cuda_aware();

/// The CUDA ordinal for this rank, as RuntimeOptions::device takes it. The ranks of a node take the GPUs that they see
/// in turn, and of those only the ones in KOKKOS_VISIBLE_DEVICES. 0 where there is none. Collective, and needs no
/// running Kokkos.
int pick_device(MPI_Comm communicator);

/// Runs `work`, which must not communicate. If it throws on any rank, all throw the error of the lowest such rank: as
/// InvalidArgument, DeviceFault or BackendError if it is one, and else as Error. Collective.
void share_errors(MPI_Comm communicator, const std::function<void()>& work);

/// Throws DeviceFault on all ranks if the status of any has a fault. An overflow comes with the largest need of any
/// rank. Collective, and synchronises `exec`.
template <ExecutionSpace Exec>
void check_on_all_ranks(const Exec& exec, MPI_Comm communicator, const Status& status) {
  share_errors(communicator, [&] { status.check(exec); });
}

}  // namespace vicinal
