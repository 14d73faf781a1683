find_package(GTest REQUIRED)

add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE .)
target_link_libraries(test_options INTERFACE vicinal::vicinal GTest::gmock)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH beside_project)
target_compile_definitions(test_options INTERFACE VICINAL_SHARED_DATA="${beside_project}/shared/data")

# Makes the program NAME_test from the sources that follow. Tests compile far faster, and run fast enough, at -O1.
function(vicinal_add_host_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE test_options GTest::gtest_main)
  vicinal_set_flags(${name}_test)
  target_compile_options(${name}_test PRIVATE $<$<NOT:$<BOOL:${Kokkos_ENABLE_CUDA}>>:-O1>)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# The same for tests that need Kokkos running.
add_library(kokkos_test_main OBJECT support/contract.cpp support/main.cpp)
target_link_libraries(kokkos_test_main PRIVATE test_options)
function(vicinal_add_test name)
  vicinal_add_host_test(${name} ${ARGN} $<TARGET_OBJECTS:kokkos_test_main>)
endfunction()

add_subdirectory(io)
vicinal_add_test(core core/checks_test.cpp core/primitives_test.cpp)
vicinal_add_test(neighbors
  support/backend.cpp
  support/compare.cpp
  support/oracle.cpp
  neighbors/cases_test.cpp
  neighbors/extremes_test.cpp
  neighbors/faults_test.cpp
  neighbors/plan_test.cpp
  neighbors/random_test.cpp
  neighbors/real_files_test.cpp)
