# Flags for the project's own targets. None of them reaches code that links to vicinal.

if(VICINAL_CPU STREQUAL "native")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(vicinal_cpu_flags -march=native)
  else()
    set(vicinal_cpu_flags -mcpu=native)
  endif()
elseif(NOT VICINAL_CPU MATCHES "^(default|baseline)$")
  message(FATAL_ERROR "VICINAL_CPU is '${VICINAL_CPU}', but must be default, baseline or native.")
endif()

# What the sources with the library's kernels are compiled with. Of Highway they use only the headers.
add_library(vicinal_kernel_options INTERFACE)
target_compile_definitions(vicinal_kernel_options INTERFACE VICINAL_COMPILING_LIBRARY)
if(NOT VICINAL_CPU STREQUAL "baseline" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h DOC "The folder that holds hwy/highway.h")
  if(NOT HIGHWAY_INCLUDE_DIR)
    message(FATAL_ERROR "vicinal needs the headers of Highway 1.0.3 or later, and found none. Install libhwy-dev (Debian), "
                        "libhwy (conda-forge) or highway (Spack, Homebrew), or set HIGHWAY_INCLUDE_DIR to a checkout of "
                        "https://github.com/google/highway. VICINAL_CPU=baseline does without, but is slow on a CPU.")
  endif()
  target_include_directories(vicinal_kernel_options SYSTEM INTERFACE ${HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(vicinal_kernel_options INTERFACE VICINAL_HAS_SIMD)
endif()

# Unity builds of the kernels have not been tried with nvcc.
if(Kokkos_ENABLE_CUDA)
  set(CMAKE_UNITY_BUILD OFF)
endif()

function(vicinal_set_flags target)
  # Square roots vectorise only without errno, and choices between floats only without traps. Neither changes a value.
  # Fast math, which a parent project may turn on, would break the pair test.
  target_compile_options(${target} PRIVATE ${vicinal_cpu_flags} -fno-fast-math -fno-math-errno -fno-trapping-math)
  # g++ fuses products with sums by default. Clang does so only within an expression, and so not for packs.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:-ffp-contract=fast>)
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

# Parsing Kokkos takes longer than most sources take to compile, so targets share a precompiled header. It is valid only
# with the flags that it was made with, position-independent code among them. Where they differ all the same, g++ parses
# the headers again, but Clang would fail.
if(PROJECT_IS_TOP_LEVEL AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT Kokkos_ENABLE_CUDA)
  set(vicinal_precompiles ON)
endif()

# Makes the target NAME, whose header holds Kokkos and the headers that follow.
function(vicinal_add_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Kokkos::kokkos)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(${name} PRIVATE cxx_std_20)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  vicinal_set_flags(${name})
  if(vicinal_precompiles)
    target_precompile_headers(${name} PRIVATE <Kokkos_Core.hpp> <filesystem> <functional> <ranges> <variant> ${ARGN})
  endif()
endfunction()

# As vicinal_set_flags, for a target that uses Kokkos.
function(vicinal_use_precompiled target precompiled)
  vicinal_set_flags(${target})
  if(vicinal_precompiles)
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
    # For a program, CMake's own flag would be -fPIE.
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
endfunction()

vicinal_add_precompiled(vicinal_kokkos_pch)
vicinal_add_precompiled(vicinal_kernels_pch <vicinal/core/hardware/cpu.hpp>)
target_link_libraries(vicinal_kernels_pch PRIVATE vicinal_kernel_options)

# For a target that holds some of the library's kernels.
function(vicinal_set_kernel_flags target)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:vicinal_kernel_options>)
  vicinal_use_precompiled(${target} vicinal_kernels_pch)
endfunction()
