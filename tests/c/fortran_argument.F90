! Compiles only if vicinal_array_of can refer to ARGUMENT itself, and not to a copy of it.
program fortran_argument
  use vicinal
  implicit none

  type atom
    real :: mass, x
  end type

  type(atom), allocatable, target :: atoms(:)
  real, target :: x(3, 4)
  type(vicinal_array) :: array

  array = vicinal_array_of(ARGUMENT)
end program
