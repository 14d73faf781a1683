# Defines LAMMPS::lammps, for a LAMMPS built with MPI and installed with its C++ headers, and LAMMPS::headers, which
# links only MPI. LAMMPS's own CMake package will not load without the lmp program, which Debian packages apart from the
# library.
#
# The installed headers name neither their version nor the width of their integers, so LAMMPS_VERSION (such as 2026.7.4)
# and LAMMPS_SIZES (smallbig or bigbig) come from the pkg-config file beside the library, unless they are given.
find_path(LAMMPS_INCLUDE_DIR lammps/neigh_list.h)
find_library(LAMMPS_LIBRARY lammps)
if(LAMMPS_INCLUDE_DIR AND LAMMPS_LIBRARY)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)

  cmake_path(GET LAMMPS_LIBRARY PARENT_PATH lammps_folder)
  cmake_path(GET LAMMPS_LIBRARY STEM lammps_name)
  set(lammps_pc "")
  if(EXISTS ${lammps_folder}/pkgconfig/${lammps_name}.pc)
    file(READ ${lammps_folder}/pkgconfig/${lammps_name}.pc lammps_pc)
  endif()
  if(NOT LAMMPS_VERSION AND lammps_pc MATCHES "\nVersion: *([0-9.]+)")
    set(LAMMPS_VERSION ${CMAKE_MATCH_1})
  endif()
  if(NOT LAMMPS_SIZES AND lammps_pc MATCHES "-DLAMMPS_([A-Z]+BIG)")
    set(LAMMPS_SIZES ${CMAKE_MATCH_1})
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LAMMPS REQUIRED_VARS LAMMPS_LIBRARY LAMMPS_INCLUDE_DIR MPI_CXX_FOUND
                                  VERSION_VAR LAMMPS_VERSION)
if(LAMMPS_FOUND AND NOT TARGET LAMMPS::lammps)
  add_library(LAMMPS::headers INTERFACE IMPORTED)
  target_include_directories(LAMMPS::headers INTERFACE ${LAMMPS_INCLUDE_DIR})
  target_link_libraries(LAMMPS::headers INTERFACE MPI::MPI_CXX)
  if(LAMMPS_SIZES)
    string(TOUPPER LAMMPS_${LAMMPS_SIZES} lammps_sizes_macro)
    target_compile_definitions(LAMMPS::headers INTERFACE ${lammps_sizes_macro})
  endif()

  add_library(LAMMPS::lammps UNKNOWN IMPORTED)
  set_target_properties(LAMMPS::lammps PROPERTIES IMPORTED_LOCATION ${LAMMPS_LIBRARY})
  target_link_libraries(LAMMPS::lammps INTERFACE LAMMPS::headers)
endif()
