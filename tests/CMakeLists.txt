find_package(GTest REQUIRED)
include(support/programs.cmake)

add_subdirectory(docs)
if(TARGET vicinal::c)
  add_subdirectory(c)
endif()
vicinal_add_test(io NO_WARPS
  io/lammps_data_test.cpp
  io/lammps_dump_test.cpp
  io/reader_test.cpp
  io/xyz_cell_test.cpp
  io/xyz_test.cpp)
vicinal_add_test(core NO_WARPS
  core/checks_test.cpp
  core/footprint_test.cpp
  core/host_memory_test.cpp
  core/overlaps_test.cpp
  runtime/choice_test.cpp
  runtime/devices_test.cpp
  runtime/runtime_test.cpp
  LIBRARIES vicinal::runtime)
vicinal_add_test(neighbors SHARDS 2
  neighbors/cases_test.cpp
  neighbors/extremes_test.cpp
  neighbors/faults_test.cpp
  neighbors/filters_test.cpp
  neighbors/plan_test.cpp
  neighbors/random_test.cpp
  neighbors/real_files_test.cpp
  neighbors/uneven_test.cpp
  KERNELS neighbors/runner.cpp
  SIMD avx2 baseline)
vicinal_add_test(helpers
  analysis/radial_distribution_test.cpp
  geometry/spatial_sort_test.cpp
  geometry/wrap_test.cpp
  neighbors/edge_geometry_test.cpp
  neighbors/edge_helpers_test.cpp
  KERNELS core/primitives_test.cpp
  SIMD baseline)
vicinal_add_test(clustering
  clustering/edge_sampling_test.cpp
  clustering/grid_clustering_test.cpp
  clustering/matching_test.cpp
  clustering/random_walks_test.cpp
  SIMD baseline)
vicinal_add_test(lists
  neighbors/pair_values_test.cpp
  neighbors/special_pairs_test.cpp
  neighbors/triplets_test.cpp
  neighbors/verlet_test.cpp
  KERNELS neighbors/callbacks_test.cpp neighbors/central_forces_test.cpp neighbors/trim_test.cpp
          neighbors/verlet_storage_test.cpp
  SIMD avx2 baseline)
vicinal_add_test(knn
  knn/features_test.cpp
  knn/knn_test.cpp
  knn/plan_test.cpp
  sampling/farthest_points_test.cpp
  SIMD avx2 baseline)
vicinal_add_test(scatter
  core/float16_test.cpp
  scatter/allocating_test.cpp
  scatter/cases_test.cpp
  scatter/faults_test.cpp
  scatter/generator.cpp
  scatter/large_test.cpp
  scatter/numerics_test.cpp
  scatter/plan_test.cpp
  scatter/problem.cpp
  scatter/random_test.cpp
  scatter/runner.cpp
  scatter/segments_test.cpp
  SIMD baseline)
# Tests run in this order, and the first two files capture kernels that nothing has used yet.
vicinal_add_test(harmonics
  harmonics/usage_test.cpp
  harmonics/operations_test.cpp
  harmonics/accuracy_test.cpp
  harmonics/at_point_test.cpp
  harmonics/faults_test.cpp
  harmonics/runner.cpp
  harmonics/steinhardt_test.cpp
  SIMD baseline)
if(TARGET vicinal::graph)
  vicinal_add_test(graph NO_WARPS graph/aggregation_test.cpp graph/crs_test.cpp LIBRARIES vicinal::graph)
endif()

if(VICINAL_BUILD_CLI)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_library(cli_memory_tool MODULE cli/memory_tool.cpp)
  set(cli_environment "VICINAL=$<TARGET_FILE:vicinal_cli>" "MEMORY_TOOL=$<TARGET_FILE:cli_memory_tool>")
  foreach(command files frames knn neighbors order rdf)
    add_test(NAME cli_${command} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${command}.py)
    set_tests_properties(cli_${command} PROPERTIES TIMEOUT 900 ENVIRONMENT "${cli_environment}")
  endforeach()
endif()

if(TARGET 06_lj_md)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME lj_md COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/examples/test_lj_md.py)
  set_tests_properties(lj_md PROPERTIES TIMEOUT 900 ENVIRONMENT "LJ_MD=$<TARGET_FILE:06_lj_md>")
endif()

if(TARGET vicinal::distributed)
  add_subdirectory(distributed)
endif()

if(TARGET vicinal_lmp)
  add_subdirectory(lammps)
endif()

if(TARGET vicinal_python)
  add_subdirectory(python)
endif()
add_subdirectory(package)
