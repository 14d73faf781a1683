#pragma once

#include <mpi.h>

#include <cstdint>
#include <type_traits>

// The study keeps MPI's default error handler, so a call that fails ends the job.
namespace vicinal::perf {

inline int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

inline int size_of(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

template <class T>
  requires(sizeof(T) == 8)
T reduced(MPI_Comm communicator, MPI_Op operation, T value) {
  MPI_Datatype type = std::is_floating_point_v<T> ? MPI_DOUBLE : std::is_signed_v<T> ? MPI_INT64_T : MPI_UINT64_T;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, communicator);
  return value;
}

inline double mean_over(MPI_Comm communicator, double value) {
  return reduced(communicator, MPI_SUM, value) / size_of(communicator);
}

inline std::int64_t count_nodes(MPI_Comm communicator) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const std::int64_t first_on_node = rank_in(node) == 0 ? 1 : 0;
  MPI_Comm_free(&node);
  return reduced(communicator, MPI_SUM, first_on_node);
}

}  // namespace vicinal::perf
