! Written by generate.py.

type(vicinal_array) function array_of_float32_0(x) result(array)
  real(c_float), pointer, intent(in) :: x
  array = described(x, VICINAL_FLOAT32)
end function

type(vicinal_array) function array_of_float32_1(x) result(array)
  real(c_float), pointer, contiguous, intent(in) :: x(:)
  array = described(x, VICINAL_FLOAT32)
end function

type(vicinal_array) function array_of_float32_2(x) result(array)
  real(c_float), pointer, contiguous, intent(in) :: x(:, :)
  array = described(x, VICINAL_FLOAT32)
end function

type(vicinal_array) function array_of_float32_3(x) result(array)
  real(c_float), pointer, contiguous, intent(in) :: x(:, :, :)
  array = described(x, VICINAL_FLOAT32)
end function

type(vicinal_array) function array_of_float32_4(x) result(array)
  real(c_float), pointer, contiguous, intent(in) :: x(:, :, :, :)
  array = described(x, VICINAL_FLOAT32)
end function

type(vicinal_array) function array_of_float64_0(x) result(array)
  real(c_double), pointer, intent(in) :: x
  array = described(x, VICINAL_FLOAT64)
end function

type(vicinal_array) function array_of_float64_1(x) result(array)
  real(c_double), pointer, contiguous, intent(in) :: x(:)
  array = described(x, VICINAL_FLOAT64)
end function

type(vicinal_array) function array_of_float64_2(x) result(array)
  real(c_double), pointer, contiguous, intent(in) :: x(:, :)
  array = described(x, VICINAL_FLOAT64)
end function

type(vicinal_array) function array_of_float64_3(x) result(array)
  real(c_double), pointer, contiguous, intent(in) :: x(:, :, :)
  array = described(x, VICINAL_FLOAT64)
end function

type(vicinal_array) function array_of_float64_4(x) result(array)
  real(c_double), pointer, contiguous, intent(in) :: x(:, :, :, :)
  array = described(x, VICINAL_FLOAT64)
end function

type(vicinal_array) function array_of_int32_0(x) result(array)
  integer(c_int32_t), pointer, intent(in) :: x
  array = described(x, VICINAL_INT32)
end function

type(vicinal_array) function array_of_int32_1(x) result(array)
  integer(c_int32_t), pointer, contiguous, intent(in) :: x(:)
  array = described(x, VICINAL_INT32)
end function

type(vicinal_array) function array_of_int32_2(x) result(array)
  integer(c_int32_t), pointer, contiguous, intent(in) :: x(:, :)
  array = described(x, VICINAL_INT32)
end function

type(vicinal_array) function array_of_int32_3(x) result(array)
  integer(c_int32_t), pointer, contiguous, intent(in) :: x(:, :, :)
  array = described(x, VICINAL_INT32)
end function

type(vicinal_array) function array_of_int32_4(x) result(array)
  integer(c_int32_t), pointer, contiguous, intent(in) :: x(:, :, :, :)
  array = described(x, VICINAL_INT32)
end function

type(vicinal_array) function array_of_int64_0(x) result(array)
  integer(c_int64_t), pointer, intent(in) :: x
  array = described(x, VICINAL_INT64)
end function

type(vicinal_array) function array_of_int64_1(x) result(array)
  integer(c_int64_t), pointer, contiguous, intent(in) :: x(:)
  array = described(x, VICINAL_INT64)
end function

type(vicinal_array) function array_of_int64_2(x) result(array)
  integer(c_int64_t), pointer, contiguous, intent(in) :: x(:, :)
  array = described(x, VICINAL_INT64)
end function

type(vicinal_array) function array_of_int64_3(x) result(array)
  integer(c_int64_t), pointer, contiguous, intent(in) :: x(:, :, :)
  array = described(x, VICINAL_INT64)
end function

type(vicinal_array) function array_of_int64_4(x) result(array)
  integer(c_int64_t), pointer, contiguous, intent(in) :: x(:, :, :, :)
  array = described(x, VICINAL_INT64)
end function

type(vicinal_array) function array_of_bool_0(x) result(array)
  logical(c_bool), pointer, intent(in) :: x
  array = described(x, VICINAL_BOOL)
end function

type(vicinal_array) function array_of_bool_1(x) result(array)
  logical(c_bool), pointer, contiguous, intent(in) :: x(:)
  array = described(x, VICINAL_BOOL)
end function

type(vicinal_array) function array_of_bool_2(x) result(array)
  logical(c_bool), pointer, contiguous, intent(in) :: x(:, :)
  array = described(x, VICINAL_BOOL)
end function

type(vicinal_array) function array_of_bool_3(x) result(array)
  logical(c_bool), pointer, contiguous, intent(in) :: x(:, :, :)
  array = described(x, VICINAL_BOOL)
end function

type(vicinal_array) function array_of_bool_4(x) result(array)
  logical(c_bool), pointer, contiguous, intent(in) :: x(:, :, :, :)
  array = described(x, VICINAL_BOOL)
end function
