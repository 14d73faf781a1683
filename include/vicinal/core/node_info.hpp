#pragma once

#include <string>
#include <vector>

namespace vicinal {

/// A CUDA device that this process can see.
struct GpuInfo {
  int ordinal = 0;
  std::string name;
  int architecture = 0;  ///< Such as 90 for sm_90.
  std::string problem;   ///< Why this build cannot use it, with the remedy. Empty if it can.
};

/// What this build can use on this machine.
struct NodeInfo {
  int built_architecture = 0;  ///< 0 in a build without CUDA.
  std::vector<GpuInfo> gpus;
  std::string problem;  ///< Why there are no GPUs. Empty if there are.
};

/// Needs no running Kokkos, no driver and no GPU. It launches nothing, and makes no CUDA context.
NodeInfo node_info();

}  // namespace vicinal
