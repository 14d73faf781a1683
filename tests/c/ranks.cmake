# The C, Fortran and Python interfaces under mpirun. tests/distributed includes this, for its launcher and environment.
set(here ${CMAKE_CURRENT_LIST_DIR})

add_executable(c_ranks_test ${here}/ranks_test.cpp)
target_compile_features(c_ranks_test PRIVATE cxx_std_20)
target_compile_options(c_ranks_test PRIVATE -O0)
target_link_libraries(c_ranks_test PRIVATE vicinal::mpi GTest::gmock)
if(Kokkos_ENABLE_CUDA)
  target_compile_definitions(c_ranks_test PRIVATE VICINAL_TEST_CUDA)
  target_link_libraries(c_ranks_test PRIVATE CUDA::cudart)
endif()
vicinal_set_flags(c_ranks_test)
foreach(ranks IN ITEMS 1 3)
  add_mpi_test(c_ranks_${ranks} COMMAND ${launcher} ${ranks} $<TARGET_FILE:c_ranks_test> --gtest_brief=1)
endforeach()

if(TARGET vicinal::fortran_mpi)
  add_executable(fortran_ranks_test ${here}/fortran_ranks_test.f90)
  target_link_libraries(fortran_ranks_test PRIVATE vicinal::fortran_mpi)
  foreach(ranks IN ITEMS 1 3)
    add_mpi_test(fortran_ranks_${ranks} COMMAND ${launcher} ${ranks} $<TARGET_FILE:fortran_ranks_test>)
  endforeach()
endif()

# Each example prints on several ranks what it prints on one.
foreach(example IN ITEMS 19_c_ranks 20_fortran_ranks)
  if(TARGET ${example})
    get_target_property(expected ${example} VICINAL_EXPECTED_OUTPUT)
    add_mpi_test(${example}_4 COMMAND ${launcher} 4 $<TARGET_FILE:${example}>)
    set_tests_properties(${example}_4 PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  endif()
endforeach()

if(TARGET vicinal_python)
  # With `-m mpi4py`, an exception on one rank ends all of them.
  set(python ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/python3 -B -m mpi4py)
  set(package PYTHONPATH=${PROJECT_BINARY_DIR}/python OPENBLAS_NUM_THREADS=1)
  foreach(ranks IN ITEMS 1 4)
    add_mpi_test(python_ranks_${ranks} ENVIRONMENT ${package}
                 COMMAND ${launcher} ${ranks} ${python} ${PROJECT_SOURCE_DIR}/tests/python/on_ranks.py)
  endforeach()
  add_mpi_test(21_python_ranks_3 ENVIRONMENT ${package}
               COMMAND ${launcher} 3 ${python} ${PROJECT_SOURCE_DIR}/examples/21_python_ranks.py)
  set_tests_properties(21_python_ranks_3 PROPERTIES PASS_REGULAR_EXPRESSION "potential energy -4.9020")
endif()
