! A Verlet list from Fortran, on a chain of atoms that contracts.
program verlet
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use vicinal
  implicit none

  integer, parameter :: n = 20, width = 8
  real(c_double), target :: x(3, n), distances(width, n)
  integer(c_int32_t), target :: neighbors(width, n), lengths(n)
  integer(c_int64_t) :: rebuilds
  type(c_ptr) :: queue, plan
  type(vicinal_points) :: points
  type(vicinal_list) :: list
  integer :: atom, step

  x = 0
  x(1, :) = [(atom, atom=1, n)]

  call check(vicinal_queue_create(VICINAL_HOST, c_null_ptr, queue))
  call check(vicinal_plan_create(queue, VICINAL_VERLET_PLAN, vicinal_capacity(points=n, width=width), &
                                 c_null_ptr, 0_c_size_t, plan))
  points%positions = vicinal_array_of(x)
  list%neighbors = vicinal_array_of(neighbors)
  list%lengths = vicinal_array_of(lengths)
  list%distances = vicinal_array_of(distances)

  do step = 1, 40
    x = 0.99_c_double*x
    call check(vicinal_verlet_update(queue, plan, points, options=vicinal_verlet_options(cutoff=1.5, skin=1)))
    call check(vicinal_verlet_trim(queue, plan, list))
    call check(vicinal_plan_check(queue, plan))
  end do
  call check(vicinal_verlet_rebuilds(queue, plan, rebuilds))

  ! Indices count from 0.
  print "(a, *(1x, i0))", "atom 1 has the neighbours", neighbors(:lengths(1), 1) + 1
  print "(a, f5.3, a, i0, a)", "the nearest at ", minval(distances(:lengths(1), 1)), ", after ", rebuilds, " builds"

  call vicinal_plan_destroy(plan)
  call vicinal_queue_destroy(queue)

contains

  subroutine check(result)
    integer(c_int32_t), intent(in) :: result
    if (result == VICINAL_OK) return
    write (error_unit, "(a)") vicinal_message()
    error stop 1
  end subroutine

end program
