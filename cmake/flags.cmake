# Flags for the project's own targets. None of them reaches code that links to vicinal.

if(VICINAL_CPU STREQUAL "default")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(vicinal_cpu_flags -march=x86-64-v3)
  endif()
elseif(VICINAL_CPU STREQUAL "native")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(vicinal_cpu_flags -march=native)
  else()
    set(vicinal_cpu_flags -mcpu=native)
  endif()
elseif(NOT VICINAL_CPU STREQUAL "baseline")
  message(FATAL_ERROR "VICINAL_CPU is '${VICINAL_CPU}', but must be default, baseline or native.")
endif()

# Unity builds have not been tried with nvcc.
if(Kokkos_ENABLE_CUDA)
  set(CMAKE_UNITY_BUILD OFF)
endif()

function(vicinal_set_flags target)
  # Square roots vectorise only without errno, and choices between floats only without traps. Neither changes a value.
  # Fast math, which a parent project may turn on, would break the pair test.
  target_compile_options(${target} PRIVATE ${vicinal_cpu_flags} -fno-fast-math -fno-math-errno -fno-trapping-math)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  if(NOT Kokkos_ENABLE_CUDA)
    target_compile_options(${target} PRIVATE -Wpedantic)
  endif()
  # Clang has this in -Wall, but only for the main file, so clang-tidy misses it in a unity source.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT Kokkos_ENABLE_CUDA AND NOT CMAKE_UNITY_BUILD)
    target_compile_options(${target} PRIVATE -Wunused-const-variable=1)
  endif()
  # Each source defines these for itself.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_CODE_AFTER_INCLUDE
                        "#undef VICINAL_INSTANTIATE\n#undef VICINAL_REGISTER")
  if(VICINAL_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Parsing Kokkos takes 3 seconds, which is more than most sources take to compile. So all targets of many sources share
# one precompiled header. It is valid only with the flags that it was made with, position-independent code among them.
# Where they differ all the same, g++ parses the header again, but Clang would fail.
if(PROJECT_IS_TOP_LEVEL AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT Kokkos_ENABLE_CUDA AND NOT CMAKE_UNITY_BUILD)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(vicinal_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(vicinal_precompiled PRIVATE Kokkos::kokkos)
  target_compile_features(vicinal_precompiled PRIVATE cxx_std_20)
  target_precompile_headers(vicinal_precompiled PRIVATE <Kokkos_Core.hpp> <filesystem> <functional> <ranges> <variant>)
  set_target_properties(vicinal_precompiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
  vicinal_set_flags(vicinal_precompiled)
endif()

# As vicinal_set_flags, for a target that uses Kokkos.
function(vicinal_set_kokkos_flags target)
  vicinal_set_flags(${target})
  if(TARGET vicinal_precompiled)
    target_precompile_headers(${target} REUSE_FROM vicinal_precompiled)
    # For a program, CMake's own flag would be -fPIE.
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
endfunction()
