! The C interface of vicinal, for Fortran 2018. Indices count from 0, and axes are reversed: x(3, n) has the shape (n, 3).
module vicinal
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_double, c_f_pointer, c_float, c_int32_t, c_int64_t, &
                                         c_loc, c_null_ptr, c_ptr, c_size_t
  implicit none
  private :: c_bool, c_char, c_double, c_f_pointer, c_float, c_int32_t, c_int64_t, c_loc, c_null_ptr, c_ptr, c_size_t
  private :: described, text_of

  include "bindings.inc"

contains

  ! Of this thread's last failed call.
  function vicinal_message() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function message_in_c() bind(c, name="vicinal_message")
        import
      end function
    end interface
    text = text_of(message_in_c())
  end function

  function vicinal_version() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function version_in_c() bind(c, name="vicinal_version")
        import
      end function
    end interface
    text = text_of(version_in_c())
  end function

  function text_of(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    interface
      integer(c_size_t) function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
      end function
    end interface
    call c_f_pointer(address, characters, [strlen(address)])
    allocate (character(size(characters)) :: text)
    text = transfer(characters, text)
  end function

  type(vicinal_array) function described(x, element_type) result(array)
    type(*), intent(in), target :: x(..)
    integer(c_int32_t), intent(in) :: element_type
    integer :: axis
    array%type = element_type
    array%rank = rank(x)
    do axis = 1, rank(x)
      array%shape(axis) = size(x, rank(x) + 1 - axis, c_int64_t)
    end do
    if (size(x, kind=c_int64_t) > 0) array%data = c_loc(x)
  end function

  ! vicinal_array_of refers to a scalar, or to an array that the compiler knows to be contiguous, with the attribute target
  ! or pointer. Its dummy is a contiguous pointer so that nothing else compiles: an expression would arrive as a temporary
  ! copy, and for atoms%x gfortran passes either that or the address of the wrong component.
  include "array_of.inc"

end module
