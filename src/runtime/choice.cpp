#include "choice.hpp"

#include <vector>

#include <vicinal/core/error.hpp>

namespace vicinal::detail {

std::string architecture_problem(const GpuInfo& gpu, int built_architecture) {
  if (gpu.architecture >= built_architecture) return "";
  return concatenate("GPU ", gpu.ordinal, " (", gpu.name, ") has the architecture sm_", gpu.architecture,
                     ", but this build is for sm_", built_architecture, " and later; build Kokkos and vicinal for sm_",
                     gpu.architecture, ", or run on the host");
}

GpuChoice choose_gpu(const NodeInfo& node, Hardware hardware, int preferred, bool insists) {
  if (hardware == Hardware::host) return {};
  if (node.gpus.empty()) {
    if (hardware == Hardware::gpu) throw BackendError("a GPU was asked for, but " + node.problem);
    return {};
  }
  if (preferred < 0 || preferred >= std::ssize(node.gpus)) {
    refuse("device is ", preferred, ", but must lie between 0 and ", node.gpus.size() - 1,
           ", for the GPUs that are visible");
  }
  const std::string& problem = node.gpus[preferred].problem;
  if (problem.empty()) return {preferred, ""};

  std::vector<int> usable;
  for (const GpuInfo& gpu : node.gpus) {
    if (gpu.problem.empty()) usable.push_back(gpu.ordinal);
  }
  if (hardware == Hardware::gpu && (insists || usable.empty())) throw BackendError(problem);
  if (usable.empty()) return {std::nullopt, "running on the host, since " + problem};
  // Ranks that prefer different GPUs still spread out.
  const int other = usable[preferred % usable.size()];
  return {other, insists ? concatenate("running on GPU ", other, ", since ", problem) : ""};
}

}  // namespace vicinal::detail
