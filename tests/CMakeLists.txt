find_package(GTest REQUIRED)

# Kokkos and GoogleTest take longer to parse than most tests take to compile.
if(NOT Kokkos_ENABLE_CUDA)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE .)
target_link_libraries(test_options INTERFACE vicinal::vicinal GTest::gmock)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH beside_project)
target_compile_definitions(test_options INTERFACE VICINAL_SHARED_DATA="${beside_project}/shared/data")

# Makes the program NAME_test from the sources that follow, and the test NAME. With SHARDS N, the tests NAME_1 to NAME_N
# share its cases instead, and can run side by side.
function(vicinal_add_host_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" SHARDS "")
  add_executable(${name}_test ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}_test PRIVATE test_options GTest::gtest_main)
  vicinal_set_flags(${name}_test)
  # Tests run fast enough at -O1, and compile far faster.
  if(NOT Kokkos_ENABLE_CUDA)
    target_compile_options(${name}_test PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(NOT test_SHARDS)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES TIMEOUT 900)
    return()
  endif()
  foreach(shard RANGE 1 ${test_SHARDS})
    math(EXPR index "${shard} - 1")
    add_test(NAME ${name}_${shard} COMMAND ${name}_test --gtest_brief=1)
    set_tests_properties(${name}_${shard} PROPERTIES TIMEOUT 900
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${test_SHARDS};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

# The same for tests that need Kokkos running.
add_library(kokkos_test_main OBJECT support/backend.cpp support/contract.cpp support/main.cpp)
target_link_libraries(kokkos_test_main PRIVATE test_options)
function(vicinal_add_test name)
  vicinal_add_host_test(${name} ${ARGN} $<TARGET_OBJECTS:kokkos_test_main>)
endfunction()

# The brute-force answers and their comparison are long loops, and are not what one debugs.
set_source_files_properties(harmonics/oracle.cpp neighbors/compare.cpp support/oracle.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-O1>)

# No kernel runs in these, so a build that emulates a warp has nothing to add to them.
if(NOT VICINAL_EMULATED_WARP)
  add_subdirectory(io)
  add_subdirectory(docs)
endif()
vicinal_add_test(core core/checks_test.cpp core/footprint_test.cpp core/host_memory_test.cpp core/primitives_test.cpp
                 runtime/choice_test.cpp runtime/devices_test.cpp runtime/runtime_test.cpp)
target_include_directories(core_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(core_test PRIVATE vicinal::runtime)
if(TARGET vicinal::c)
  add_subdirectory(c)
endif()
vicinal_add_test(neighbors SHARDS 4
  support/oracle.cpp
  neighbors/cases_test.cpp
  neighbors/compare.cpp
  neighbors/extremes_test.cpp
  neighbors/faults_test.cpp
  neighbors/filters_test.cpp
  neighbors/plan_test.cpp
  neighbors/random_test.cpp
  neighbors/real_files_test.cpp
  neighbors/runner.cpp)
vicinal_add_test(helpers core/overlaps_test.cpp geometry/spatial_sort_test.cpp neighbors/edge_helpers_test.cpp
                 analysis/radial_distribution_test.cpp)
vicinal_add_test(clustering clustering/matching_test.cpp clustering/random_walks_test.cpp clustering/grid_clustering_test.cpp)
vicinal_add_test(lists
  support/oracle.cpp
  neighbors/callbacks_test.cpp
  neighbors/trim_test.cpp
  neighbors/verlet_test.cpp)
vicinal_add_test(knn SHARDS 2
  knn/features_test.cpp
  knn/knn_test.cpp
  knn/oracle.cpp
  knn/plan_test.cpp
  sampling/farthest_points_test.cpp
  support/oracle.cpp)
vicinal_add_test(scatter
  core/float16_test.cpp
  scatter/allocating_test.cpp
  scatter/cases_test.cpp
  scatter/compare.cpp
  scatter/faults_test.cpp
  scatter/generator.cpp
  scatter/large_test.cpp
  scatter/numerics_test.cpp
  scatter/oracle.cpp
  scatter/plan_test.cpp
  scatter/problem.cpp
  scatter/random_test.cpp
  scatter/runner.cpp
  scatter/segments_test.cpp)
# Tests run in this order, and the first two files capture kernels that nothing has used yet.
vicinal_add_test(harmonics
  harmonics/usage_test.cpp
  harmonics/operations_test.cpp
  harmonics/accuracy_test.cpp
  harmonics/at_point_test.cpp
  harmonics/faults_test.cpp
  harmonics/oracle.cpp
  harmonics/runner.cpp
  harmonics/steinhardt_test.cpp)
if(TARGET vicinal::graph)
  vicinal_add_test(graph graph/aggregation_test.cpp graph/crs_test.cpp)
  target_link_libraries(graph_test PRIVATE vicinal::graph)
endif()

if(VICINAL_BUILD_CLI)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  foreach(command files knn neighbors order rdf)
    add_test(NAME cli_${command} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${command}.py)
    set_tests_properties(cli_${command} PROPERTIES TIMEOUT 900 ENVIRONMENT "VICINAL=$<TARGET_FILE:vicinal_cli>")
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

if(TARGET vicinal_python)
  add_subdirectory(python)
endif()
add_subdirectory(package)
