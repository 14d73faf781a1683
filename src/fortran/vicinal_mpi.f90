! The C interface of vicinal across MPI ranks, on the communicators of mpi_f08. It has all of the module vicinal too.
module vicinal_mpi
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int32_t, c_int64_t, c_ptr, c_size_t
  use mpi_f08, only: MPI_Comm
  use vicinal
  implicit none
  private :: c_char, c_double, c_int32_t, c_int64_t, c_ptr, c_size_t, MPI_Comm

  include "mpi_bindings.inc"

end module
