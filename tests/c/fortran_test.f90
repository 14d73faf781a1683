program fortran_test
  use, intrinsic :: iso_c_binding
  use vicinal
  implicit none

  real(c_float), target :: x(3, 2), values(4, 2), wide(4, 4)
  integer(c_int64_t), target :: total
  integer(c_int32_t), target :: neighbors(2, 2), lengths(2), shifts(3, 2, 2)
  integer(c_int64_t) :: first
  type(vicinal_list) :: rows
  type(c_ptr) :: queue, plan
  type(vicinal_harmonics_arrays) :: arrays
  type(vicinal_cell) :: cell
  type(vicinal_radius_options) :: options

  if (arrays%struct_size /= c_sizeof(arrays) .or. cell%struct_size /= c_sizeof(cell)) error stop "sizes"
  if (options%struct_size /= c_sizeof(options)) error stop "sizes"
  if (index(vicinal_version(), ".") == 0) error stop "version"
  call check(vicinal_queue_create(VICINAL_HOST, c_null_ptr, queue))

  call check(vicinal_plan_create(queue, VICINAL_HARMONICS_PLAN, memory=c_null_ptr, bytes=0_c_size_t, plan=plan))
  x = reshape([2, 3, 6, 0, 0, 1], [3, 2])
  arrays = vicinal_harmonics_arrays(l_max=1, solid=1, normalization=VICINAL_NORMALIZATION_NORM)
  arrays%vectors = vicinal_array_of(x)
  arrays%values = vicinal_array_of(values)
  call check(vicinal_harmonics_evaluate(queue, plan, arrays))
  if (any(abs(values - reshape([1, 3, 6, 2, 1, 0, 1, 0], [4, 2])) > 1e-5)) error stop "harmonics"

  wide = 0
  arrays%values = vicinal_array_of(wide(:, 2:3))
  call check(vicinal_harmonics_evaluate(queue, plan, arrays))
  if (any(abs(wide(:, 2:3) - values) > 0) .or. any(abs(wide(:, 1::3)) > 0)) error stop "a contiguous section"
  call vicinal_plan_destroy(plan)

  ! Each column is a cell vector. Only the first is periodic, and 3 long.
  cell%vectors(:, 1) = [0, 3, 0]
  cell%periodic(1) = 1
  options%cutoff = 3.5
  call check(vicinal_plan_create(queue, VICINAL_RADIUS_PLAN, vicinal_capacity(points=2), c_null_ptr, 0_c_size_t, plan))
  call check(vicinal_radius_search(queue, plan, points=vicinal_points(positions=vicinal_array_of(x)), cell=cell, &
                                   options=options, list=vicinal_list(size=vicinal_array_of(total))))
  call check(vicinal_plan_check(queue, plan))
  if (total /= 4) error stop "search"
  call vicinal_plan_destroy(plan)

  ! Two atoms on that ring are 1.25 apart: in the skin of a list, but not within its cutoff.
  x = reshape([0., 0.25, 0., 0., 2., 0.], [3, 2])
  call check(vicinal_plan_create(queue, VICINAL_VERLET_PLAN, vicinal_capacity(points=2, width=8), c_null_ptr, &
                                 0_c_size_t, plan))
  rows = vicinal_list(neighbors=vicinal_array_of(neighbors), lengths=vicinal_array_of(lengths), &
                      shifts=vicinal_array_of(shifts))
  first = revision_after_update()
  call check(vicinal_verlet_rows(queue, plan, rows))
  if (any(lengths /= 1) .or. any(neighbors(1, :) /= [1, 0]) .or. any(shifts(1, 1, :) /= [-1, 1])) error stop "rows"
  call check(vicinal_verlet_trim(queue, plan, rows))
  if (any(lengths /= 0)) error stop "trim"

  x(2, 2) = 2.0625
  if (revision_after_update() /= first) error stop "a small step changed the revision"
  x(2, 2) = x(2, 2) - 3
  if (revision_after_update() == first) error stop "a wrap left the revision"
  call check(vicinal_verlet_rows(queue, plan, rows))
  if (any(lengths /= 1) .or. any(shifts(:, 1, :) /= 0)) error stop "rows after a wrap"
  call vicinal_plan_destroy(plan)
  call vicinal_queue_destroy(queue)

contains

  integer(c_int64_t) function revision_after_update() result(revision)
    call check(vicinal_verlet_update(queue, plan, vicinal_points(positions=vicinal_array_of(x)), cell, &
                                     vicinal_verlet_options(cutoff=1, skin=0.5)))
    call check(vicinal_plan_check(queue, plan))
    call check(vicinal_verlet_revision(queue, plan, revision))
  end function

  subroutine check(result)
    integer(c_int32_t), intent(in) :: result
    if (result /= VICINAL_OK) error stop vicinal_message()
  end subroutine

end program
