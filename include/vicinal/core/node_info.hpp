#pragma once

#include <string>
#include <vector>

namespace vicinal {

/// A CUDA device that this process can see.
struct GpuInfo {
  int ordinal = 0;       ///< CUDA's number for the device, as RuntimeOptions::device takes it.
  std::string name;      ///< The model, as the driver names it.
  int architecture = 0;  ///< Such as 90 for sm_90.
  std::string problem;   ///< Why this build cannot use it, with the remedy. Empty if it can.
};

/// What this build can use on this machine.
struct NodeInfo {
  int built_architecture = 0;  ///< The architecture that the build is for, such as 80 for sm_80, or 0 without CUDA.
  std::vector<GpuInfo> gpus;   ///< The GPUs that this process sees, usable or not.
  std::string problem;         ///< Why there are no GPUs. Empty if there are.
};

/// Lists the GPUs of this machine. It needs no running Kokkos, no driver and no GPU. It launches nothing, and makes no
/// CUDA context.
NodeInfo node_info();

}  // namespace vicinal
