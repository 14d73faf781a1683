# The examples need this when they are built against an install.
install(FILES ${PROJECT_SOURCE_DIR}/cmake/FindLAMMPS.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/vicinal)

vicinal_optional_dependency(LAMMPS "Build the LAMMPS plug-in and vicinal_lmp")
if(vicinal_wants_LAMMPS STREQUAL "OFF")
  return()
endif()

if(VICINAL_BUILD_C)
  list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
  find_package(LAMMPS QUIET)
endif()
set(obstacle "")
if(NOT VICINAL_BUILD_C)
  set(obstacle "VICINAL_BUILD_C is OFF")
elseif(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(obstacle "this system is not Linux")
elseif(NOT LAMMPS_FOUND)
  set(obstacle "no LAMMPS with MPI, a shared library and C++ headers was found (set LAMMPS_ROOT to its prefix)")
elseif(NOT LAMMPS_VERSION MATCHES "^([0-9]+)\\.([0-9]+)\\.([0-9]+)")
  set(obstacle "the version of ${LAMMPS_LIBRARY} is unknown (set LAMMPS_VERSION to its date, such as 2026.7.4)")
else()
  math(EXPR lammps_date "${CMAKE_MATCH_1} * 10000 + ${CMAKE_MATCH_2} * 100 + ${CMAKE_MATCH_3}")
  if(lammps_date LESS 20250722)
    set(obstacle "LAMMPS ${LAMMPS_VERSION} is older than 2025.7.22")
  endif()
endif()
if(obstacle AND vicinal_wants_LAMMPS STREQUAL "ON")
  message(FATAL_ERROR "VICINAL_WITH_LAMMPS is ON, but ${obstacle}.")
elseif(obstacle)
  message(STATUS "vicinal: ${obstacle}, so the LAMMPS plug-in is left out")
  return()
endif()

# It sees only the C library, which keeps vicinal's Kokkos apart from one in LAMMPS. It takes LAMMPS's symbols from the
# program that loads it, and so cannot bring in a second LAMMPS.
add_library(vicinal_lammps_lists SHARED
  exclusions.cpp
  fingerprint.cpp
  install.cpp
  list_builder.cpp
  list_kind.cpp
  row_search.cpp
  skin_last.cpp
  special_bonds.cpp
  vicinal_neighbor.cpp)
target_link_libraries(vicinal_lammps_lists PRIVATE vicinal::c)
if(Kokkos_ENABLE_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(vicinal_lammps_lists PRIVATE OpenMP::OpenMP_CXX)
endif()
# The sources are little but LAMMPS's headers, which one unit parses once.
set_target_properties(vicinal_lammps_lists PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(vicinal_lammps_check OBJECT compatibility.cpp)
string(REGEX MATCH "\\.99$" lammps_snapshot ${LAMMPS_VERSION})
target_compile_definitions(vicinal_lammps_check PRIVATE VICINAL_LAMMPS_DATE=${lammps_date}
                           VICINAL_LAMMPS_IS_SNAPSHOT=$<BOOL:${lammps_snapshot}>)

add_library(vicinal_lammps MODULE plugin.cpp)
add_dependencies(vicinal_lammps vicinal_lammps_lists)
target_compile_definitions(vicinal_lammps PRIVATE VICINAL_LISTS_LIBRARY="$<TARGET_FILE_NAME:vicinal_lammps_lists>")
target_link_libraries(vicinal_lammps PRIVATE vicinal_lammps_check ${CMAKE_DL_LIBS})
set_target_properties(vicinal_lammps PROPERTIES PREFIX "")

add_executable(vicinal_lmp main.cpp)
target_link_libraries(vicinal_lmp PRIVATE vicinal_lammps_check vicinal_lammps_lists LAMMPS::lammps)

foreach(target IN ITEMS vicinal_lammps_lists vicinal_lammps_check vicinal_lammps vicinal_lmp)
  target_link_libraries(${target} PRIVATE LAMMPS::headers)
  target_compile_features(${target} PRIVATE cxx_std_20)
  vicinal_set_flags(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON INSTALL_RPATH_USE_LINK_PATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
set_target_properties(vicinal_lammps_lists PROPERTIES INSTALL_RPATH "$ORIGIN")
set_target_properties(vicinal_lmp PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS vicinal_lammps_lists vicinal_lammps vicinal_lmp LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
