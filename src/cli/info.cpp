#include <iostream>

#include <vicinal/core/build_info.hpp>
#include <vicinal/core/node_info.hpp>

#include "commands.hpp"
#include "processes.hpp"

namespace vicinal::cli {

void run_info() {
  const BuildInfo build = build_info();
  std::cout << "vicinal    " << build.version << "\nkokkos     " << build.kokkos_version << "\nbackends  ";
  for (const std::string& backend : build.backends) std::cout << ' ' << backend;
  const std::string mpi = Processes::library();
  std::cout << "\nmpi        " << (mpi.empty() ? "not built in" : mpi);
  std::cout << "\nformats    XYZ, LAMMPS data, LAMMPS dump"
            << (build.has_chemfiles ? ", PDB, GRO, CIF, Tinker, DCD, XTC, TRR, NetCDF" : "");
  std::cout << "\ncompressed " << (build.decompresses ? "gzip, bzip2, xz, zstd" : "not built in");
  std::cout << "\ncpu        " << build.cpu_target << " target, " << build.cpu_lanes << " lanes"
            << "\ncompiler   " << build.compiler << "\nbuild type " << build.build_type << '\n';

  const NodeInfo node = node_info();
  if (node.built_architecture != 0) std::cout << "built for  sm_" << node.built_architecture << " and later\n";
  if (node.gpus.empty()) std::cout << "gpu        none: " << node.problem << '\n';
  for (const GpuInfo& gpu : node.gpus) {
    std::cout << "gpu        " << gpu.ordinal << ": " << gpu.name << ", sm_" << gpu.architecture << ", "
              << (gpu.problem.empty() ? "usable" : "unusable: " + gpu.problem) << '\n';
  }
}

}  // namespace vicinal::cli
