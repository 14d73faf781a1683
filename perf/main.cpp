// vicinal_perf [FILE CUTOFF] [--benchmark_...]. With a structure file, it times each form of radius search on that.

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <optional>
#include <string>

#include <vicinal/core/build_info.hpp>

#include "workloads.hpp"

namespace vicinal::perf {
void register_clustering();
void register_small_calls();
void register_edge_helpers();
void register_harmonics();
void register_knn();
void register_nanoflann();
void register_radius_search(const std::optional<Workload>& from_file);
void register_scatter();
void register_stored_lists();
}  // namespace vicinal::perf

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  std::optional<vicinal::perf::Workload> from_file;
  if (argc == 3 && argv[1][0] != '-') {
    try {
      from_file = vicinal::perf::from_file(argv[1], std::strtod(argv[2], nullptr));
    } catch (const std::exception& error) {
      std::cerr << "vicinal_perf: " << error.what() << '\n';
      return 1;
    }
  } else if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 1;
  }

  const vicinal::BuildInfo build = vicinal::build_info();
  benchmark::AddCustomContext("vicinal", build.version + ", " + build.build_type + ", " + build.compiler);
  benchmark::AddCustomContext("kokkos", build.kokkos_version);
  benchmark::AddCustomContext("cpu_lanes", build.cpu_lanes);
  benchmark::AddCustomContext("host_threads", std::to_string(Kokkos::DefaultHostExecutionSpace().concurrency()));

  vicinal::perf::register_radius_search(from_file);
  if (!from_file) {
    vicinal::perf::register_stored_lists();
    vicinal::perf::register_edge_helpers();
    vicinal::perf::register_knn();
    vicinal::perf::register_nanoflann();
    vicinal::perf::register_clustering();
    vicinal::perf::register_scatter();
    vicinal::perf::register_harmonics();
    vicinal::perf::register_small_calls();
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
