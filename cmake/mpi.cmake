# Sets vicinal_mpi to whether the distributed component is to be built.

vicinal_optional_dependency(MPI "Build vicinal::distributed on MPI")
set(vicinal_mpi OFF)
if(vicinal_wants_MPI STREQUAL "OFF")
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Do without the C++ bindings that MPI 3 removed")
# Debian ships mpicxx without MPI's headers, and FindMPI stops the whole configuration when it meets such a one.
set(mpi_lacks_headers 0)
find_program(vicinal_mpicxx mpicxx NO_CACHE)
if(vicinal_mpicxx AND NOT DEFINED MPI_CXX_COMPILER AND NOT DEFINED MPI_HOME AND NOT DEFINED ENV{MPI_HOME})
  file(WRITE ${PROJECT_BINARY_DIR}/mpi-probe.cpp "#include <mpi.h>\n")
  execute_process(COMMAND ${vicinal_mpicxx} -E ${PROJECT_BINARY_DIR}/mpi-probe.cpp
                  RESULT_VARIABLE mpi_lacks_headers OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT mpi_lacks_headers)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
# FindMPI defines its target even when it finds nothing.
if(MPI_CXX_FOUND)
  set(vicinal_mpi ON)
elseif(vicinal_wants_MPI STREQUAL "ON")
  message(FATAL_ERROR "VICINAL_WITH_MPI is ON, but no MPI 3 was found. Set MPI_CXX_COMPILER to its mpicxx.")
else()
  message(STATUS "vicinal: no MPI was found, so vicinal::distributed is left out")
endif()
