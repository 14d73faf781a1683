#include "backend.hpp"

#include <algorithm>

namespace vicinal::cli {

Running start_backend(const SearchArguments& arguments, const Placement& placement) {
  const std::vector<std::string> built = build_info().backends;
  const bool names_host = !arguments.backend.empty() && arguments.backend != "cuda";
  if (arguments.device && names_host) detail::refuse("--device is for the backend cuda, not for ", arguments.backend);
  const std::string wanted = arguments.device ? "cuda" : arguments.backend;
  if (!wanted.empty() && std::ranges::find(built, wanted) == built.end()) {
    std::string names;
    for (const std::string& name : built) names += (names.empty() ? "" : ", ") + name;
    detail::refuse(
        "the backend ", wanted, " is not in this build, which has: ", names,
        wanted == "serial" ? ". For one thread, set OMP_NUM_THREADS=1" : ". Build vicinal with a Kokkos that has it");
  }

  const Hardware hardware = wanted.empty() ? Hardware::automatic : names_host ? Hardware::host : Hardware::gpu;
  const auto runtime = std::make_shared<const Runtime>(RuntimeOptions{
      hardware, arguments.device ? arguments.device : placement.device, placement.threads, placement.quiet});
  if (!wanted.empty()) return {runtime, wanted};
  const bool skips_gpu = !runtime->has_gpu() && !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;
  return {runtime, built.at(skips_gpu ? 1 : 0)};
}

}  // namespace vicinal::cli
