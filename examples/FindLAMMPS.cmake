# Defines LAMMPS::lammps, for a LAMMPS built with MPI and installed with its C++ headers. LAMMPS's own CMake package
# will not load without the lmp program, which Debian packages apart from the library.
find_path(LAMMPS_INCLUDE_DIR lammps/neigh_list.h)
find_library(LAMMPS_LIBRARY lammps)
if(LAMMPS_INCLUDE_DIR AND LAMMPS_LIBRARY)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LAMMPS REQUIRED_VARS LAMMPS_LIBRARY LAMMPS_INCLUDE_DIR MPI_CXX_FOUND)
if(LAMMPS_FOUND AND NOT TARGET LAMMPS::lammps)
  add_library(LAMMPS::lammps UNKNOWN IMPORTED)
  set_target_properties(LAMMPS::lammps PROPERTIES IMPORTED_LOCATION ${LAMMPS_LIBRARY})
  target_include_directories(LAMMPS::lammps INTERFACE ${LAMMPS_INCLUDE_DIR})
  target_link_libraries(LAMMPS::lammps INTERFACE MPI::MPI_CXX)
endif()
