add_library(vicinal
  core/build_info.cpp
  core/checks.cpp
  core/hardware/cpu.cpp
  core/hardware/cuda.cpp
  core/hardware/instruction_set.cpp
  core/hardware/warm_up.cpp
  core/host_memory.cpp
  core/reorder.cpp
  core/status.cpp
  geometry/binning.cpp
  geometry/box_forest.cpp
  geometry/inputs.cpp
  geometry/spatial_sort.cpp
  geometry/wrap.cpp
  analysis/pair_histogram.cpp
  analysis/radial_distribution.cpp
  clustering/edge_sampling.cpp
  clustering/matching.cpp
  clustering/random_walks.cpp
  harmonics/arguments.cpp
  harmonics/backward.cpp
  harmonics/evaluate.cpp
  harmonics/second_backward.cpp
  harmonics/steinhardt.cpp
  harmonics/sum.cpp
  harmonics/sum_backward.cpp
  knn/arguments.cpp
  knn/feature_radius.cpp
  knn/features.cpp
  knn/knn_search.cpp
  knn/tree_search.cpp
  neighbors/callbacks.cpp
  neighbors/central_forces.cpp
  neighbors/check_filter.cpp
  neighbors/edge_geometry.cpp
  neighbors/edge_helpers.cpp
  neighbors/entry_plans.cpp
  neighbors/list_output.cpp
  neighbors/ordered_pass.cpp
  neighbors/packed_list.cpp
  neighbors/radius_search.cpp
  neighbors/search.cpp
  neighbors/trim.cpp
  neighbors/trim_rows.cpp
  neighbors/trim_tiles.cpp
  neighbors/verlet_list.cpp
  sampling/farthest_points.cpp
  clustering/grid_clustering.cpp
  scatter/arguments.cpp
  scatter/atomic/reduce.cpp
  scatter/iteration_space.cpp
  scatter/calls.cpp
  scatter/group_shape.cpp
  scatter/grouping.cpp
  scatter/layout.cpp
  scatter/lookups.cpp
  scatter/reduce_doubles.cpp
  scatter/reduce_floats.cpp
  scatter/reduce_integers.cpp
  scatter/reduce_plan.cpp)
add_library(vicinal::vicinal ALIAS vicinal)
add_subdirectory(io)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
foreach(component IN ITEMS distributed graph)
  set(${component}_headers ${headers})
  list(FILTER ${component}_headers INCLUDE REGEX "/include/vicinal/${component}(/|\\.hpp$)")
  list(REMOVE_ITEM headers ${${component}_headers})
endforeach()
target_sources(vicinal PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${headers})
target_link_libraries(vicinal PUBLIC Kokkos::kokkos)
target_compile_features(vicinal PUBLIC cxx_std_20)
set_target_properties(vicinal PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
vicinal_set_kernel_flags(vicinal)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(vicinal INTERFACE LINKER:--undefined=vicinal_instruction_set_check)
endif()

configure_file(core/build_options.hpp.in build_options.hpp)
target_include_directories(vicinal PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(VICINAL_TEST_WARPS)
  include(${PROJECT_SOURCE_DIR}/cmake/emulated-warps.cmake)
endif()

add_subdirectory(runtime)
if(vicinal_kokkos_kernels)
  add_subdirectory(graph)
endif()
if(vicinal_mpi)
  add_subdirectory(distributed)
endif()
if(VICINAL_BUILD_C)
  add_subdirectory(c)
endif()
add_subdirectory(lammps)
if(VICINAL_BUILD_FORTRAN)
  add_subdirectory(fortran)
endif()
if(VICINAL_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(VICINAL_BUILD_PYTHON)
  add_subdirectory(pools)
  add_subdirectory(torch)
  add_subdirectory(python)
endif()
