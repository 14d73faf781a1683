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

function(vicinal_set_compile_options target)
  # Square roots vectorise only without errno. Fast math, which a parent project may turn on, would break the pair test.
  target_compile_options(${target} PRIVATE ${vicinal_cpu_flags} -fno-fast-math -fno-math-errno -Wall -Wextra -Wshadow)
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

# Makes the precompiled header NAME from the headers that follow. They must not be vicinal's, or missing includes would
# pass. Targets can share it only if they have its optimisation level, its kind of position independence and its macros.
function(vicinal_add_precompiled name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PRIVATE Kokkos::kokkos)
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_precompile_headers(${name} PRIVATE ${ARGN})
  vicinal_set_compile_options(${name})
endfunction()

if(VICINAL_PRECOMPILE_HEADERS AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT Kokkos_ENABLE_CUDA AND NOT CMAKE_UNITY_BUILD)
  vicinal_add_precompiled(vicinal_pch_programs <Kokkos_Core.hpp>)
  vicinal_add_precompiled(vicinal_pch_libraries <Kokkos_Core.hpp>)
  set_target_properties(vicinal_pch_libraries PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

function(vicinal_set_flags target)
  vicinal_set_compile_options(${target})
  get_target_property(pic ${target} POSITION_INDEPENDENT_CODE)
  if(TARGET vicinal_pch_libraries AND pic)
    target_precompile_headers(${target} REUSE_FROM vicinal_pch_libraries)
  elseif(TARGET vicinal_pch_programs)
    target_precompile_headers(${target} REUSE_FROM vicinal_pch_programs)
  endif()
endfunction()
