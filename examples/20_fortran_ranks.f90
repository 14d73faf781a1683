! The coordination of a crystal with a vacancy, on any number of MPI ranks, from Fortran. The atoms migrate to a balanced
! decomposition, and a search counts their neighbours. Then each ghost learns the count of its owner.
program ranks
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi_f08
  use vicinal_mpi
  implicit none

  integer, parameter :: side = 6, width = 6
  real(c_double), allocatable, target :: x(:, :)
  integer(c_int64_t), allocatable, target :: ids(:)
  integer(c_int32_t), allocatable, target :: neighbors(:, :), lengths(:)
  integer(c_int64_t) :: owned
  integer(c_int32_t) :: result
  type(c_ptr) :: queue, domains, migration, search
  type(vicinal_cell) :: cell
  type(vicinal_rank_points) :: points
  type(vicinal_list) :: list
  integer :: rank, n_ranks, atom, axis, found(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, n_ranks)

  ! The atoms may begin on any rank. The site 0 stays empty.
  ids = [(atom, atom=1 + rank, side**3 - 1, n_ranks)]
  owned = size(ids)
  allocate (x(3, owned))
  do axis = 1, 3
    x(axis, :) = real(mod(ids/side**(axis - 1), int(side, c_int64_t)), c_double)
    cell%vectors(axis, axis) = side
  end do
  cell%periodic = 1

  call check(vicinal_queue_create(VICINAL_HOST, c_null_ptr, queue))
  call check(vicinal_decomposition_create(queue, MPI_COMM_WORLD, vicinal_points(positions=vicinal_array_of(x)), cell, &
                                          vicinal_decomposition_options(cutting=VICINAL_BALANCED), domains))
  call check(vicinal_rank_plan_create(queue, MPI_COMM_WORLD, VICINAL_MIGRATION_PLAN, transport=0, plan=migration))
  call check(vicinal_rank_plan_create(queue, MPI_COMM_WORLD, VICINAL_DISTRIBUTED_RADIUS_PLAN, transport=0, plan=search))
  call make_room(owned)

  do
    result = vicinal_migrate(queue, migration, domains, points, owned)
    if (result /= VICINAL_OUT_OF_ROOM) exit
    call grow(migration)
  end do
  call check(result)

  do
    result = vicinal_distributed_radius_search(queue, search, domains, points, owned, &
                                               vicinal_radius_options(cutoff=1.2_c_double), list)
    if (result /= VICINAL_OUT_OF_ROOM) exit
    call grow(search)
  end do
  call check(result)
  call check(vicinal_ghosts_forward(queue, search, [vicinal_array_of(lengths)], 1))

  ! Indices count from 0.
  found(1) = count(lengths(:owned) < width)
  found(2) = count([(any(lengths(neighbors(:lengths(atom), atom) + 1) < width), atom=1, int(owned))])
  call MPI_Allreduce(MPI_IN_PLACE, found, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print "(i0, a, i0, a)", found(1), " atoms touch the vacancy, and ", found(2), " touch those"

  call vicinal_plan_destroy(search)
  call vicinal_plan_destroy(migration)
  call vicinal_decomposition_destroy(domains)
  call vicinal_queue_destroy(queue)
  call MPI_Finalize()

contains

  subroutine grow(plan)
    type(c_ptr), intent(in) :: plan
    integer(c_int64_t) :: rows
    call check(vicinal_rank_plan_grow(queue, plan, rows))
    call make_room(max(rows, size(ids, kind=c_int64_t)))
  end subroutine

  ! Resizes the arrays, keeping their values, and describes them anew.
  subroutine make_room(rows)
    integer(c_int64_t), intent(in) :: rows
    x = reshape(x, [3_c_int64_t, rows], pad=[0.0_c_double])
    ids = reshape(ids, [rows], pad=[0_c_int64_t])
    if (allocated(lengths)) deallocate (neighbors, lengths)
    allocate (neighbors(width, rows), lengths(rows))
    points = vicinal_rank_points(positions=vicinal_array_of(x), ids=vicinal_array_of(ids))
    list = vicinal_list(neighbors=vicinal_array_of(neighbors), lengths=vicinal_array_of(lengths))
  end subroutine

  subroutine check(result)
    integer(c_int32_t), intent(in) :: result
    if (result == VICINAL_OK) return
    write (error_unit, "(a)") vicinal_message()
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

end program
