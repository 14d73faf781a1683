#include "communicator.hpp"

#include <string_view>

#include <vicinal/core/error.hpp>

namespace vicinal::detail {

void check_mpi(int result, const char* call) {
  if (result == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  if (MPI_Error_string(result, text, &length) != MPI_SUCCESS) length = 0;
  throw BackendError(concatenate(call, " failed with MPI error ", result, ": ", std::string_view(text, length)));
}

bool mpi_has_finalized() {
  int finalized = 0;
  return MPI_Finalized(&finalized) != MPI_SUCCESS || finalized != 0;
}

RankGroup::RankGroup(MPI_Comm communicator) : communicator_(communicator) {
  int running = 0, joins_two_groups = 0;
  check_mpi(MPI_Initialized(&running), "MPI_Initialized");
  if (running == 0 || mpi_has_finalized()) refuse("MPI is not running; call this between MPI_Init and MPI_Finalize");
  if (communicator == MPI_COMM_NULL) refuse("the communicator is MPI_COMM_NULL; call this only on its members");
  check_mpi(MPI_Comm_test_inter(communicator, &joins_two_groups), "MPI_Comm_test_inter");
  if (joins_two_groups != 0) refuse("the communicator joins two groups; merge it with MPI_Intercomm_merge");
  check_mpi(MPI_Comm_rank(communicator, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(communicator, &size_), "MPI_Comm_size");
}

void RankGroup::reduce(std::span<std::int64_t> values, MPI_Op operation) const {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, operation,
                          communicator_),
            "MPI_Allreduce");
}

Communicator::Communicator(MPI_Comm original) : RankGroup(original) {
  check_mpi(MPI_Comm_dup(original, &communicator_), "MPI_Comm_dup");
  check_mpi(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
}

// A destructor has no way to report a failure, and one here only leaks the duplicate.
Communicator::~Communicator() {
  if (!mpi_has_finalized()) MPI_Comm_free(&communicator_);
}

}  // namespace vicinal::detail
