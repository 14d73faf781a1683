#include <iostream>

#include <vicinal/core/build_info.hpp>

#include "commands.hpp"
#include "team.hpp"

namespace vicinal::cli {

void run_info() {
  const BuildInfo build = build_info();
  std::cout << "vicinal    " << build.version << "\nkokkos     " << build.kokkos_version << "\nbackends  ";
  for (const std::string& backend : build.backends) std::cout << ' ' << backend;
  const std::string mpi = Team::library();
  std::cout << "\nmpi        " << (mpi.empty() ? "not built in" : mpi);
  std::cout << "\ncpu        " << build.cpu_target << " target, " << build.cpu_lanes << " lanes"
            << "\ncompiler   " << build.compiler << "\nbuild type " << build.build_type << '\n';
}

}  // namespace vicinal::cli
