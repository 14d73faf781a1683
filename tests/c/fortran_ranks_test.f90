! A distributed Verlet list on a ring of atoms, on a split communicator, with an error on one rank.
program fortran_ranks_test
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use vicinal_mpi
  implicit none

  integer, parameter :: n = 30, room = 64
  real(c_double), target :: x(1, room), charges(room), planes(2)
  integer(c_int64_t), target :: ids(room), next(room), rows(room)
  integer(c_int32_t), target :: neighbors(2, room), lengths(room)
  integer(c_int64_t) :: owned, with_ghosts
  integer(c_int32_t) :: rebuilt, owner, result
  real(c_double) :: lower(3), upper(3)
  type(MPI_Comm) :: comm
  type(c_ptr) :: queue, domains, plan
  type(vicinal_cell) :: cell
  type(vicinal_decomposition_options) :: cutting
  type(vicinal_rank_points) :: points
  type(vicinal_verlet_options) :: options
  integer :: rank, ranks, k

  if (points%struct_size /= c_sizeof(points) .or. cutting%struct_size /= c_sizeof(cutting)) error stop "sizes"
  if (vicinal_share_result(MPI_COMM_WORLD, VICINAL_OK) /= VICINAL_INVALID_ARGUMENT) error stop "before MPI_Init"
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, comm)
  call MPI_Comm_rank(comm, rank)
  call MPI_Comm_size(comm, ranks)

  cell%vectors(1, 1) = n
  cell%periodic(1) = 1
  planes = [0.25, 0.5]
  cutting = vicinal_decomposition_options(cutting=VICINAL_PLANAR, dimensions=1)
  if (ranks == 3) cutting%planes(1) = vicinal_array_of(planes)
  call check(vicinal_queue_create(VICINAL_HOST, c_null_ptr, queue))
  call check(vicinal_decomposition_create(queue, comm, cell=cell, options=cutting, domains=domains))
  call check(vicinal_decomposition_subdomain(domains, rank, lower, upper))
  call check(vicinal_decomposition_owner(domains, [n*(lower(1) + upper(1))/2, 0d0, 0d0], owner))
  if (owner /= rank) error stop "owner"

  owned = merge(n, 0, rank == 0)
  ids(:n) = [(k, k=0, n - 1)]
  x(1, :n) = real(ids(:n), c_double)
  charges = 0
  points = vicinal_rank_points(positions=vicinal_array_of(x), ids=vicinal_array_of(ids))
  points%fields(1) = vicinal_array_of(charges)
  points%fields(1)%flags = VICINAL_EVERY_STEP
  options = vicinal_verlet_options(cutoff=1.5, skin=0.25)
  call check(vicinal_rank_plan_create(queue, comm, VICINAL_DISTRIBUTED_VERLET_PLAN, &
                                      vicinal_rank_capacity(points=room, width=8), VICINAL_TRANSPORT_STAGED, plan))
  call check(vicinal_distributed_verlet_update(queue, plan, domains, points, owned, options, rebuilt=rebuilt))
  if (rebuilt /= 1) error stop "the first update"

  charges(:owned) = real(ids(:owned), c_double)
  call check(vicinal_distributed_verlet_update(queue, plan, domains, points, owned, options, rebuilt=rebuilt))
  call check(vicinal_ghosts_count(plan, with_ghosts))
  if (rebuilt /= 0 .or. any(nint(charges(:with_ghosts)) /= ids(:with_ghosts))) error stop "every step"

  call check(vicinal_verlet_trim(queue, plan, vicinal_list(neighbors=vicinal_array_of(neighbors), &
                                                           lengths=vicinal_array_of(lengths))))
  call check(vicinal_share_result(comm, vicinal_plan_check(queue, plan)))
  next(:owned) = mod(ids(:owned) + 1, int(n, c_int64_t))
  call check(vicinal_ghosts_find_rows(queue, plan, vicinal_array_of(next), vicinal_array_of(rows)))
  do k = 1, int(owned)
    if (lengths(k) /= 2 .or. all(neighbors(:, k) /= rows(k)) .or. ids(rows(k) + 1) /= next(k)) error stop "neighbours"
  end do

  if (rank == ranks - 1) points%ids%type = VICINAL_FLOAT64
  result = vicinal_distributed_verlet_update(queue, plan, domains, points, owned, options)
  if (result /= VICINAL_INVALID_ARGUMENT .or. index(vicinal_message(), "ids has the type") == 0) error stop "bad ids"

  call vicinal_plan_destroy(plan)
  call vicinal_decomposition_destroy(domains)
  call vicinal_queue_destroy(queue)
  call MPI_Finalize()

contains

  subroutine check(result)
    integer(c_int32_t), intent(in) :: result
    if (result /= VICINAL_OK) error stop vicinal_message()
  end subroutine

end program
