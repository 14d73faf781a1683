# Builds as part of vicinal, or on its own against an install.
cmake_minimum_required(VERSION 3.25)
project(vicinal_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(vicinal REQUIRED)
  enable_testing()
endif()

add_custom_target(examples)
function(add_example name expected_output)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE vicinal::vicinal)
  add_dependencies(examples ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected_output}")
endfunction()

add_example(01_one_call "0 -> 1, shift -1 0 0, distance 1\n1 -> 0, shift 1 0 0, distance 1")
add_example(02_replay "spacing 1.4: 6 neighbours\nspacing 1: 18 neighbours\nspacing 0.6: .*width of at least 80")
