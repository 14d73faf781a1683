# The target vicinal_wheel builds what a wheel holds, and the script wheel-files.cmake in the build folder copies that
# into one. Every build of the package has both, so that the tests can make a wheel without compiling the library again.

set(programs vicinal_python)
if(TARGET vicinal_wheel_command)
  list(APPEND programs vicinal_wheel_command)
  set(command $<TARGET_FILE:vicinal_wheel_command>)
endif()
if(SKBUILD)
  set_target_properties(${programs} ${carried} PROPERTIES INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH_USE_LINK_PATH OFF)
endif()
if(TARGET vicinal_mpi)
  list(APPEND carried vicinal_mpi)
  if(SKBUILD)
    set_target_properties(vicinal_mpi PROPERTIES BUILD_WITH_INSTALL_RPATH ON) # It keeps the path of the machine's MPI.
  endif()
endif()
add_custom_target(vicinal_wheel)
add_dependencies(vicinal_wheel ${programs} ${carried})

if(NOT vicinal_static_kokkos)
  list(APPEND carried Kokkos::kokkoscore)
endif()
if(vicinal_chemfiles)
  get_target_property(chemfiles_type chemfiles TYPE)
  if(chemfiles_type STREQUAL "SHARED_LIBRARY") # It seldom lies where auditwheel would find it.
    list(APPEND carried chemfiles)
  endif()
endif()
list(TRANSFORM carried REPLACE ".+" "$<TARGET_SONAME_FILE:\\0>" OUTPUT_VARIABLE libraries)
configure_file(wheel/wheel-files.cmake.in wheel-files.cmake.in @ONLY)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/wheel-files.cmake INPUT ${CMAKE_CURRENT_BINARY_DIR}/wheel-files.cmake.in)
if(SKBUILD)
  install(SCRIPT ${PROJECT_BINARY_DIR}/wheel-files.cmake COMPONENT wheel)
endif()
