#pragma once

#include <string>
#include <vector>

namespace vicinal {

/// How the linked library was built.
struct BuildInfo {
  std::string version;                ///< Such as "0.1.0".
  std::string kokkos_version;         ///< Such as "4.7.1".
  std::vector<std::string> backends;  ///< Execution spaces in lower case, fastest first: "cuda", "openmp", "serial".
  std::string cpu_target;             ///< The build option VICINAL_CPU.
  std::string cpu_lanes;              ///< The SIMD chosen for this CPU: "AVX-512", "AVX2", "NEON" or "portable".
  std::string compiler;               ///< The C++ compiler and its version.
  std::string build_type;             ///< CMake's build type, such as "Release".
  bool decompresses = false;          ///< Whether io::Reader reads compressed files.
  bool has_chemfiles = false;         ///< Whether io::Reader reads more than XYZ and LAMMPS files.
};

/// Reports how the linked library was built. Kokkos need not be running.
BuildInfo build_info();

}  // namespace vicinal
