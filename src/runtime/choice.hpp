#pragma once

#include <optional>
#include <string>

#include <vicinal/core/node_info.hpp>
#include <vicinal/core/runtime.hpp>

// Which GPU to take. Nothing here calls CUDA, so any machine can test it with any fleet.
namespace vicinal::detail {

/// Why a build cannot run on a GPU, with the remedy. Empty if it can: on its own architecture or a later one.
std::string architecture_problem(const GpuInfo& gpu, int built_architecture);

struct GpuChoice {
  std::optional<int> ordinal;
  std::string notice;  ///< Why an automatic choice left the GPUs that it saw.
};

/// `preferred` is an ordinal. An automatic choice takes another GPU if that one is unusable, and Hardware::gpu does so
/// only unless it `insists`. Throws InvalidArgument or BackendError if the request cannot be met.
GpuChoice choose_gpu(const NodeInfo& node, Hardware hardware, int preferred, bool insists);

}  // namespace vicinal::detail
