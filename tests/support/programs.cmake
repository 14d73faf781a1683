# How the test programs are compiled, and which tests run them.

# Kokkos and GoogleTest take longer to parse than most tests take to compile.
if(NOT Kokkos_ENABLE_CUDA)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_features(test_options INTERFACE cxx_std_20)
target_link_libraries(test_options INTERFACE Kokkos::kokkos GTest::gmock)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH beside_project)
target_compile_definitions(test_options INTERFACE VICINAL_SHARED_DATA="${beside_project}/shared/data")

# The tests spend their time in the library and in the oracles, and compile several times as fast without optimisation.
function(vicinal_set_test_flags target)
  target_link_libraries(${target} PRIVATE test_options)
  if(NOT Kokkos_ENABLE_CUDA)
    target_compile_options(${target} PRIVATE -O0)
  endif()
  if(NOT target STREQUAL tests_pch)
    vicinal_use_precompiled(${target} tests_pch)
  endif()
endfunction()
vicinal_add_precompiled(tests_pch <gmock/gmock.h> <random>)
vicinal_set_test_flags(tests_pch)

# The oracles are long loops, and hold nothing of the library that a sanitizer could check. Their names clash in one unit.
add_library(oracles STATIC harmonics/oracle.cpp knn/oracle.cpp neighbors/compare.cpp scatter/compare.cpp scatter/oracle.cpp
            support/oracle.cpp)
target_link_libraries(oracles PRIVATE test_options)
if(NOT Kokkos_ENABLE_CUDA)
  target_compile_options(oracles PRIVATE -O1 -fno-sanitize=all)
endif()
set_target_properties(oracles PROPERTIES UNITY_BUILD OFF)
vicinal_set_flags(oracles)

add_library(kokkos_test_main OBJECT support/backend.cpp support/contract.cpp support/main.cpp)
vicinal_set_test_flags(kokkos_test_main)

# Makes the test NAME of a program. With more than one shard, the tests NAME_1 and so on share its cases instead, and can
# run side by side. The arguments that follow are its environment.
function(vicinal_add_shards name program shards)
  foreach(shard RANGE 1 ${shards})
    set(test ${name})
    if(shards GREATER 1)
      set(test ${name}_${shard})
    endif()
    math(EXPR index "${shard} - 1")
    add_test(NAME ${test} COMMAND ${program} --gtest_brief=1)
    set_tests_properties(${test} PROPERTIES TIMEOUT 900
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index};${ARGN}")
  endforeach()
endfunction()

# Emulation is some 30 times as slow, so it takes few random cases, and none with millions of points.
set(emulation_environment ASAN_OPTIONS=detect_stack_use_after_return=0 VICINAL_TEST_SEEDS=3 VICINAL_TEST_REPLAYS=1
    GTEST_FILTER=-Instances/*:Large/*Sums*:RealFiles.*:*Nist*:*EvenStarts*:*TagsDoNotFit*:*Past32Bits*:*EveryTaskSize*)

# vicinal_add_test(NAME [SHARDS N] SOURCE... [KERNELS SOURCE...] [LIBRARIES TARGET...] [SIMD SET...] [NO_WARPS])
#
# Makes the program NAME_test and its tests. It runs once more for each value of VICINAL_SIMD, and is linked once more
# for each emulated warp. The sources after KERNELS compile some of the library's kernels, so those are compiled anew then.
function(vicinal_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test NO_WARPS SHARDS "KERNELS;LIBRARIES;SIMD")
  if(NOT test_SHARDS)
    set(test_SHARDS 1)
  endif()
  add_library(${name}_cases OBJECT ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}_cases PRIVATE ${test_LIBRARIES})
  vicinal_set_test_flags(${name}_cases)
  foreach(variant IN ITEMS "" _warp32 _warp64)
    if(variant AND (test_NO_WARPS OR NOT VICINAL_TEST_WARPS))
      break()
    endif()
    set(program ${name}${variant}_test)
    add_executable(${program} ${test_KERNELS})
    target_link_libraries(${program} PRIVATE ${name}_cases kokkos_test_main oracles ${test_LIBRARIES} vicinal${variant})
    if(variant)
      target_link_libraries(${program} PRIVATE test_options)
      vicinal_set_flags(${program})
      vicinal_add_shards(${name}${variant} ${program} ${test_SHARDS} ${emulation_environment})
    else()
      vicinal_set_test_flags(${program})
      vicinal_add_shards(${name} ${program} ${test_SHARDS})
    endif()
  endforeach()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND VICINAL_CPU STREQUAL "default")
    foreach(set IN LISTS test_SIMD)
      vicinal_add_shards(${name}_${set} ${name}_test 1 VICINAL_SIMD=${set} VICINAL_TEST_SEEDS=20)
      set_tests_properties(${name}_${set} PROPERTIES SKIP_REGULAR_EXPRESSION "this build on this CPU offers only")
    endforeach()
  endif()
endfunction()
