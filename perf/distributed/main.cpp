// The MPI program of the scaling study. It measures the cases on its command line, and prints a line of JSON for each.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cctype>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <vicinal/core/build_info.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/core/runtime.hpp>

#include "json_line.hpp"
#include "measure.hpp"
#include "settings.hpp"

namespace vicinal::perf {
namespace {

/// Of the node that this rank runs on, which need not be the one that launched it.
std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

std::string gpu_name([[maybe_unused]] const Runtime& runtime) {
#ifdef KOKKOS_ENABLE_CUDA
  if (runtime.has_gpu()) return Kokkos::Cuda().cuda_device_prop().name;
#endif
  return "";
}

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text = {};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

void describe_setup(const Runtime& runtime, const std::string& backend, JsonLine& report) {
  const BuildInfo build = build_info();
  report.add("nodes", count_nodes(MPI_COMM_WORLD));
  report.add("backend", backend);
  report.add("cpu", processor_name());
  report.add("simd", build.cpu_lanes);
  report.add("gpu", gpu_name(runtime));
  report.add("version", build.version);
  report.add("build", build.build_type + ", " + build.compiler);
  report.add("kokkos", build.kokkos_version);
  report.add("mpi", mpi_library());
}

bool is_named(const std::string& backend, const std::string& space) {
  return std::ranges::equal(backend, space, [](char lower, char any) { return lower == std::tolower(any); });
}

void run_cases(const Settings& settings) {
  const Runtime runtime(settings.backend == "cuda"
                            ? RuntimeOptions{.hardware = Hardware::gpu, .device = pick_device(MPI_COMM_WORLD)}
                            : RuntimeOptions{.hardware = Hardware::host});
  for (const Case& run : settings.cases) {
    JsonLine report;
    report.add("ranks", size_of(MPI_COMM_WORLD));
#define VICINAL_REGISTER(Exec) \
  if (is_named(settings.backend, Exec::name())) measure<Exec>(run, report);
    VICINAL_FOR_EACH_SPACE(VICINAL_REGISTER)
    describe_setup(runtime, settings.backend, report);
    if (rank_in(MPI_COMM_WORLD) == 0) std::cout << report.text() << '\n' << std::flush;
  }
}

/// All ranks have the same arguments, so the first speaks for them.
int run_command(const std::vector<std::string>& words) {
  const bool speaks = rank_in(MPI_COMM_WORLD) == 0;
  Settings settings;
  try {
    settings = parse_settings(words);
  } catch (const std::invalid_argument& error) {
    if (speaks) std::cerr << "vicinal_scaling_run: " << error.what() << '\n';
    return 2;
  }
  if (!settings.help) {
    run_cases(settings);
  } else if (speaks) {
    std::cout << scaling_usage;
  }
  return 0;
}

}  // namespace
}  // namespace vicinal::perf

int main(int argc, char** argv) {
  int threading = 0, status = 1;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  try {
    status = vicinal::perf::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << std::string("vicinal_scaling_run: ") + error.what() + "\n";
    MPI_Abort(MPI_COMM_WORLD, 1);  // The failure may be this rank's alone.
  }
  MPI_Finalize();
  return status;
}
