#pragma once

#include <vicinal/vicinal_mpi.h>

#include <array>

// How the two libraries share the work. The distributed code needs the Kokkos and the kernels of vicinal_c, which that
// library keeps private so that they cannot clash with an application's. So the distributed code is in vicinal_c too.
// But vicinal_c must load without MPI, so it is linked to stand-ins for MPI's functions. vicinal_mpi is the small
// library that is linked to the real ones. It hands them to the stand-ins before it passes a communicator on.
//
// If the distributed code comes to use another function or predefined handle of MPI, programs without MPI fail to link.
// Add it here and to stand_ins.cpp then.
namespace vicinal::c {

#define VICINAL_FOR_EACH_MPI_FUNCTION(USE) \
  USE(MPI_Allreduce)                       \
  USE(MPI_Alltoall)                        \
  USE(MPI_Bcast)                           \
  USE(MPI_Cancel)                          \
  USE(MPI_Comm_dup)                        \
  USE(MPI_Comm_free)                       \
  USE(MPI_Comm_rank)                       \
  USE(MPI_Comm_set_errhandler)             \
  USE(MPI_Comm_size)                       \
  USE(MPI_Comm_split_type)                 \
  USE(MPI_Comm_test_inter)                 \
  USE(MPI_Error_string)                    \
  USE(MPI_Finalized)                       \
  USE(MPI_Get_count)                       \
  USE(MPI_Get_library_version)             \
  USE(MPI_Initialized)                     \
  USE(MPI_Irecv)                           \
  USE(MPI_Isend)                           \
  USE(MPI_Request_free)                    \
  USE(MPI_Wait)                            \
  USE(MPI_Waitall)

/// The functions and the predefined handles that the distributed code uses.
struct MpiLibrary {
#define VICINAL_MEMBER(function) decltype(&(function)) call_##function;
  VICINAL_FOR_EACH_MPI_FUNCTION(VICINAL_MEMBER)
#undef VICINAL_MEMBER

  std::array<MPI_Datatype, 5> types;
  std::array<MPI_Op, 2> operations;
  MPI_Comm null_communicator;
  MPI_Request null_request;
  MPI_Info null_info;
  MPI_Errhandler errors_return;
};

/// Each library has its own: the real MPI in vicinal_mpi, and the stand-ins in vicinal_c.
const MpiLibrary linked_mpi = {
#define VICINAL_ADDRESS(function) &(function),
    VICINAL_FOR_EACH_MPI_FUNCTION(VICINAL_ADDRESS)
#undef VICINAL_ADDRESS
        {MPI_BYTE, MPI_CHAR, MPI_INT, MPI_INT64_T, MPI_UINT64_T},
    {MPI_MAX, MPI_SUM},
    MPI_COMM_NULL,
    MPI_REQUEST_NULL,
    MPI_INFO_NULL,
    MPI_ERRORS_RETURN};

/// What vicinal_c does for the functions of vicinal_mpi.h.
struct CommunicatorCalls {
  decltype(&vicinal_pick_device) pick_device;
  decltype(&vicinal_share_result) share_result;
  decltype(&vicinal_decomposition_create) create_decomposition;
  decltype(&vicinal_rank_plan_create) create_rank_plan;
};

/// In vicinal_c.
extern const CommunicatorCalls communicator_calls;

/// In vicinal_c: a caller's communicator as the distributed code knows it.
MPI_Comm from_real_mpi(MPI_Comm comm);

}  // namespace vicinal::c

/// Private to the two libraries, which must come from one build.
extern "C" const vicinal::c::CommunicatorCalls* vicinal_private_connect_mpi(const vicinal::c::MpiLibrary* library);
