// The functions of MPI inside vicinal_c, which call the real ones that vicinal_mpi has handed over. The version script
// keeps them out of the dynamic symbols, so that no other code meets them.

#include <algorithm>
#include <span>

#include "mpi_library.hpp"

// Open MPI's predefined handles are the addresses of its variables, where those of MPICH and of the standard ABI are
// numbers. So these variables get stand-ins too, whose addresses are replaced by the real ones in each call.
#ifdef OPEN_MPI
// NOLINTBEGIN(readability-identifier-naming)
struct ompi_predefined_datatype_t {};
struct ompi_predefined_op_t {};
struct ompi_predefined_communicator_t {};
struct ompi_predefined_request_t {};
struct ompi_predefined_info_t {};
struct ompi_predefined_errhandler_t {};
// NOLINTEND(readability-identifier-naming)

ompi_predefined_datatype_t ompi_mpi_byte, ompi_mpi_char, ompi_mpi_int, ompi_mpi_int64_t, ompi_mpi_uint64_t;
ompi_predefined_op_t ompi_mpi_op_max, ompi_mpi_op_sum;
ompi_predefined_communicator_t ompi_mpi_comm_null;
ompi_predefined_request_t ompi_request_null;
ompi_predefined_info_t ompi_mpi_info_null;
ompi_predefined_errhandler_t ompi_mpi_errors_return;
#endif

namespace vicinal::c {
namespace {

/// Set before the first communicator arrives, and no call of MPI is made without one.
const MpiLibrary* real_mpi = nullptr;

template <class Handle, std::size_t Count>
Handle real_handle(Handle handle, std::array<Handle, Count> MpiLibrary::* predefined) {
  const auto& own = linked_mpi.*predefined;
  const auto found = std::ranges::find(own, handle);
  return found != own.end() ? (real_mpi->*predefined)[found - own.begin()] : handle;
}

template <class Handle>
Handle real_handle(Handle handle, Handle MpiLibrary::* predefined) {
  return handle == linked_mpi.*predefined ? real_mpi->*predefined : handle;
}

MPI_Datatype real_type(MPI_Datatype type) { return real_handle(type, &MpiLibrary::types); }

/// Runs a call on requests, which may be null before it and after it.
template <class Call>
int with_real_requests(MPI_Request* requests, int count, const Call& call) {
  const std::span all(requests, count);
  std::ranges::replace(all, linked_mpi.null_request, real_mpi->null_request);
  const int result = call();
  std::ranges::replace(all, real_mpi->null_request, linked_mpi.null_request);
  return result;
}

}  // namespace

MPI_Comm from_real_mpi(MPI_Comm comm) {
  return comm == real_mpi->null_communicator ? linked_mpi.null_communicator : comm;
}

}  // namespace vicinal::c

using namespace vicinal;

const c::CommunicatorCalls* vicinal_private_connect_mpi(const c::MpiLibrary* library) {
  c::real_mpi = library;
  return &c::communicator_calls;
}

int MPI_Initialized(int* flag) { return c::real_mpi->call_MPI_Initialized(flag); }
int MPI_Finalized(int* flag) { return c::real_mpi->call_MPI_Finalized(flag); }
int MPI_Error_string(int code, char* text, int* length) {
  return c::real_mpi->call_MPI_Error_string(code, text, length);
}
int MPI_Get_library_version(char* text, int* length) { return c::real_mpi->call_MPI_Get_library_version(text, length); }

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* made) { return c::real_mpi->call_MPI_Comm_dup(comm, made); }
int MPI_Comm_free(MPI_Comm* comm) { return c::real_mpi->call_MPI_Comm_free(comm); }
int MPI_Comm_rank(MPI_Comm comm, int* rank) { return c::real_mpi->call_MPI_Comm_rank(comm, rank); }
int MPI_Comm_size(MPI_Comm comm, int* size) { return c::real_mpi->call_MPI_Comm_size(comm, size); }
int MPI_Comm_test_inter(MPI_Comm comm, int* flag) { return c::real_mpi->call_MPI_Comm_test_inter(comm, flag); }

int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler) {
  return c::real_mpi->call_MPI_Comm_set_errhandler(comm, c::real_handle(handler, &c::MpiLibrary::errors_return));
}

int MPI_Comm_split_type(MPI_Comm comm, int split, int key, MPI_Info info, MPI_Comm* made) {
  return c::real_mpi->call_MPI_Comm_split_type(comm, split, key, c::real_handle(info, &c::MpiLibrary::null_info), made);
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  return c::real_mpi->call_MPI_Allreduce(from, to, count, c::real_type(type),
                                         c::real_handle(operation, &c::MpiLibrary::operations), comm);
}

int MPI_Alltoall(const void* from, int sent, MPI_Datatype sent_type, void* to, int received, MPI_Datatype received_type,
                 MPI_Comm comm) {
  return c::real_mpi->call_MPI_Alltoall(from, sent, c::real_type(sent_type), to, received, c::real_type(received_type),
                                        comm);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return c::real_mpi->call_MPI_Bcast(data, count, c::real_type(type), root, comm);
}

int MPI_Irecv(void* to, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Request* request) {
  return c::real_mpi->call_MPI_Irecv(to, count, c::real_type(type), source, tag, comm, request);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int destination, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return c::real_mpi->call_MPI_Isend(from, count, c::real_type(type), destination, tag, comm, request);
}

int MPI_Get_count(const MPI_Status* status, MPI_Datatype type, int* count) {
  return c::real_mpi->call_MPI_Get_count(status, c::real_type(type), count);
}

int MPI_Cancel(MPI_Request* request) {
  return c::with_real_requests(request, 1, [&] { return c::real_mpi->call_MPI_Cancel(request); });
}

int MPI_Request_free(MPI_Request* request) {
  return c::with_real_requests(request, 1, [&] { return c::real_mpi->call_MPI_Request_free(request); });
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  return c::with_real_requests(request, 1, [&] { return c::real_mpi->call_MPI_Wait(request, status); });
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  return c::with_real_requests(requests, count,
                               [&] { return c::real_mpi->call_MPI_Waitall(count, requests, statuses); });
}
