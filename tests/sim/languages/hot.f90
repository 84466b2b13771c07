! Spends most of its time in the module's hot, and the rest in the runtime's library.
module solver
  implicit none
contains
  subroutine hot(x, rounds)
    real(8), intent(inout) :: x
    integer, intent(in) :: rounds
    integer :: i
    do i = 1, rounds
      x = x * 0.999d0 + 1
    end do
  end subroutine
end module

subroutine via_library(x)
  implicit none
  real(8), intent(in) :: x
  character(40) :: text
  integer :: i
  do i = 1, 1000
    write (text, '(f30.12)') x + i
  end do
end subroutine

program heat
  use solver
  implicit none
  real(8) :: x = 1, seconds = 0
  do while (seconds < 0.8)
    call hot(x, 3000000)
    call via_library(x)
    call cpu_time(seconds)
  end do
  print *, x
end program
