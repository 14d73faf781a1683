program fortran_test
  use, intrinsic :: iso_c_binding
  use vicinal
  implicit none

  real(c_float), target :: x(3, 2), values(4, 2), wide(4, 4)
  integer(c_int64_t), target :: total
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
  call vicinal_queue_destroy(queue)

contains

  subroutine check(result)
    integer(c_int32_t), intent(in) :: result
    if (result /= VICINAL_OK) error stop vicinal_message()
  end subroutine

end program
