#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <string>

#include <vicinal/core/build_info.hpp>

namespace vicinal::perf {
void register_clustering();
void register_small_calls();
void register_edge_helpers();
void register_harmonics();
void register_knn();
void register_nanoflann();
void register_radius_search();
void register_scatter();
void register_stored_lists();
}  // namespace vicinal::perf

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;

  const vicinal::BuildInfo build = vicinal::build_info();
  benchmark::AddCustomContext("vicinal", build.version + ", " + build.build_type + ", " + build.compiler);
  benchmark::AddCustomContext("kokkos", build.kokkos_version);
  benchmark::AddCustomContext("cpu_lanes", build.cpu_lanes);
  benchmark::AddCustomContext("host_threads", std::to_string(Kokkos::DefaultHostExecutionSpace().concurrency()));

  vicinal::perf::register_radius_search();
  vicinal::perf::register_stored_lists();
  vicinal::perf::register_edge_helpers();
  vicinal::perf::register_knn();
  vicinal::perf::register_nanoflann();
  vicinal::perf::register_clustering();
  vicinal::perf::register_scatter();
  vicinal::perf::register_harmonics();
  vicinal::perf::register_small_calls();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
