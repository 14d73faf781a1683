#include <Kokkos_Core.hpp>
#include <algorithm>
#include <vector>

#include <vicinal/core/error.hpp>
#include <vicinal/core/node_info.hpp>

#include "../core/visible_gpus.hpp"
#include "backends.hpp"
#include "choice.hpp"
#include "compiled_architecture.hpp"

namespace vicinal {

#ifdef KOKKOS_ENABLE_CUDA
namespace {

std::string why_no_gpu(cudaError_t result) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0 || result == cudaErrorStubLibrary) {
    return "this machine has no CUDA driver";
  }
  if (result == cudaSuccess || result == cudaErrorNoDevice) return "there is no GPU, or CUDA_VISIBLE_DEVICES hides all";
  if (result == cudaErrorInsufficientDriver) {
    return detail::concatenate("the driver is for CUDA ", driver / 1000, '.', driver % 1000 / 10,
                               ", and this build for CUDA ", CUDART_VERSION / 1000,
                               "; update the driver, or build with an older toolkit");
  }
  return detail::concatenate("CUDA does not start: ", cudaGetErrorString(result));
}

GpuInfo describe_gpu(int ordinal) {
  cudaDeviceProp properties{};
  int mode = cudaComputeModeDefault;
  cudaError_t result = cudaGetDeviceProperties(&properties, ordinal);
  if (result == cudaSuccess) result = cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal);
  GpuInfo gpu{ordinal, properties.name, 10 * properties.major + properties.minor, ""};
  if (result != cudaSuccess) {
    gpu.problem = detail::concatenate("GPU ", ordinal, " does not answer: ", cudaGetErrorString(result));
  } else if (mode == cudaComputeModeProhibited) {
    gpu.problem =
        detail::concatenate("GPU ", ordinal, " (", gpu.name, ") is in the compute mode Prohibited; choose another");
  } else if (!detail::kokkos_knows(gpu.architecture)) {
    gpu.problem = detail::concatenate("GPU ", ordinal, " (", gpu.name, ") has the architecture sm_", gpu.architecture,
                                      ", on which this Kokkos cannot launch; build vicinal with a newer Kokkos");
  } else {
    gpu.problem = detail::architecture_problem(gpu, detail::compiled_architecture());
  }
  return gpu;
}

}  // namespace

NodeInfo node_info() {
  NodeInfo node{detail::compiled_architecture(), {}, ""};
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result != cudaSuccess || count == 0) {
    node.problem = why_no_gpu(result);
    cudaGetLastError();
    return node;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) node.gpus.push_back(describe_gpu(ordinal));
  const std::vector<int> visible = detail::gpus_visible_to_kokkos(count);
  for (GpuInfo& gpu : node.gpus) {
    if (std::ranges::find(visible, gpu.ordinal) != visible.end()) continue;
    gpu.problem = detail::concatenate("KOKKOS_VISIBLE_DEVICES hides GPU ", gpu.ordinal, "; choose another");
  }
  return node;
}
#else
NodeInfo node_info() { return {0, {}, "this build has no CUDA; build vicinal with a Kokkos that has it"}; }
#endif

}  // namespace vicinal
