find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(MPI REQUIRED QUIET COMPONENTS CXX)
set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
list(JOIN launcher " " launcher_text)

# More ranks than cores, perhaps as root in a container. Open MPI 4, 5 and 6 each have names of their own.
set(environment
  "MPIEXEC=${launcher_text}" VICINAL_LMP=$<TARGET_FILE:vicinal_lmp> VICINAL_PLUGIN=$<TARGET_FILE:vicinal_lammps>
  OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
  PRTE_MCA_mapby=:oversubscribe PRTE_MCA_bindto=none
  LAMMPS_LIBRARY=${LAMMPS_LIBRARY})

foreach(part IN ITEMS lists commands)
  add_test(NAME lammps_${part} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${part}.py)
  set_tests_properties(lammps_${part} PROPERTIES TIMEOUT 600 PROCESSORS 2 ENVIRONMENT "${environment}")
endforeach()
