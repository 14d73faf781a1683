set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
list(JOIN launcher " " launcher_text)

# More ranks than cores, perhaps as root in a container. MPI libraries keep memory until exit, which is no leak of ours,
# and Open MPI's patches of mmap crash under AddressSanitizer. Open MPI 4, 5 and 6 each have names of their own.
set(environment
  "MPIEXEC=${launcher_text}" OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive ASAN_OPTIONS=detect_leaks=0
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
  PRTE_MCA_mapby=:oversubscribe PRTE_MCA_bindto=none OMPI_MCA_memory=^patcher)

# add_mpi_test(NAME [ENVIRONMENT VARIABLE=VALUE...] COMMAND WORD...). A hang is a failure like any other.
function(add_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 PROCESSORS 2 ENVIRONMENT "${environment};${test_ENVIRONMENT}")
endfunction()

add_executable(distributed_test
  ../support/contract.cpp
  decomposition_test.cpp
  force_fields_test.cpp
  ghosts_test.cpp
  migration_test.cpp
  polymer_test.cpp
  ranks_test.cpp
  search_test.cpp
  share.cpp
  steps_test.cpp
  verlet_test.cpp
  work_test.cpp
  world.cpp)
target_link_libraries(distributed_test PRIVATE oracles vicinal::distributed)
vicinal_set_test_flags(distributed_test)

set(program $<TARGET_FILE:distributed_test> --gtest_brief=1)
foreach(ranks IN ITEMS 1 3 4 8)
  add_mpi_test(distributed_${ranks} COMMAND ${launcher} ${ranks} ${program})
endforeach()
add_mpi_test(distributed_2 ENVIRONMENT OMP_NUM_THREADS=2 COMMAND ${launcher} 2 ${program})
add_mpi_test(distributed_split COMMAND ${launcher} 5 ${program} --split)

if(TARGET vicinal::mpi)
  include(../c/ranks.cmake)
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
if(TARGET vicinal_cli)
  add_mpi_test(cli_ranks ENVIRONMENT ${cli_environment}
               COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/cli/test_ranks.py)
endif()
if(TARGET 06_lj_md)
  add_mpi_test(lj_md_ranks ENVIRONMENT LJ_MD=$<TARGET_FILE:06_lj_md>
               COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/examples/test_lj_md_ranks.py)
endif()
if(TARGET vicinal_scaling_run)
  set(programs VICINAL_SCALING=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/vicinal_scaling)
  if(TARGET vicinal_lmp)
    list(APPEND programs VICINAL_LAMMPS=$<TARGET_FILE:vicinal_lmp>)
  endif()
  add_mpi_test(scaling_driver ENVIRONMENT ${programs}
               COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_scaling.py)
endif()
