cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Kokkos REQUIRED)
add_subdirectory(../../.. vicinal EXCLUDE_FROM_ALL)

add_executable(one_call ../../../examples/01_one_call.cpp)
target_link_libraries(one_call PRIVATE vicinal::vicinal vicinal::runtime)
