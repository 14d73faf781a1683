#include <memory>

#include <vicinal/core/error.hpp>
#include <vicinal/core/hardware/launch.hpp>

#include "residence.hpp"

namespace vicinal::detail {

#ifdef KOKKOS_ENABLE_CUDA
namespace {

class Graph {
 public:
  Graph(const Kokkos::Cuda& exec, cudaGraph_t graph) : exec_(exec) {
    const cudaError_t result = cudaGraphInstantiateWithFlags(&graph_, graph, 0);
    cudaGraphDestroy(graph);
    check_cuda(result, "instantiating a graph");
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { cudaGraphExecDestroy(graph_); }

  void launch() const {
    check_cuda(cudaSetDevice(exec_.cuda_device()), "choosing the device");
    check_cuda(cudaGraphLaunch(graph_, exec_.cuda_stream()), "replaying a graph");
  }

 private:
  Kokkos::Cuda exec_;  // Keeps the stream alive.
  cudaGraphExec_t graph_ = nullptr;
};

}  // namespace

void check_cuda(cudaError_t result, const char* what) {
  if (result == cudaSuccess) return;
  throw BackendError(concatenate(what, " failed: ", cudaGetErrorString(result), " (", cudaGetErrorName(result), ")"));
}

void start_next_kernel_early([[maybe_unused]] const Kokkos::Cuda& exec) {
#if KOKKOS_IMPL_ARCH_NVIDIA_GPU >= 90 && CUDART_VERSION >= 13000
  const char* const what = "linking two captured kernels";
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const cudaGraphNode_t* earlier = nullptr;
  const cudaGraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  check_cuda(cudaStreamGetCaptureInfo(exec.cuda_stream(), &capture, nullptr, nullptr, &earlier, &edges, &count), what);
  if (capture != cudaStreamCaptureStatusActive || count != 1) return;

  cudaGraphNode_t last = earlier[0];
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  check_cuda(cudaGraphNodeGetType(last, &type), what);
  if (type != cudaGraphNodeTypeKernel) return;
  cudaGraphEdgeData edge = {};
  edge.from_port = cudaGraphKernelNodePortProgrammatic;
  edge.type = cudaGraphDependencyTypeProgrammatic;
  check_cuda(cudaStreamUpdateCaptureDependencies(exec.cuda_stream(), &last, &edge, 1, cudaStreamSetCaptureDependencies),
             what);
#endif
}

std::function<void()> record_graph(const Kokkos::Cuda& exec, const std::function<void()>& work) {
  warm_up_files_without_plans(exec);
  cudaStream_t stream = exec.cuda_stream();
  check_cuda(cudaSetDevice(exec.cuda_device()), "choosing the device");
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "beginning a capture");

  cudaGraph_t graph = nullptr;
  try {
    work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  if (const cudaError_t result = cudaStreamEndCapture(stream, &graph); result != cudaSuccess) {
    cudaGetLastError();
    throw BackendError(concatenate("the capture failed: ", cudaGetErrorString(result),
                                   ". Captured work must not allocate, fence or copy to the host, and kernels from "
                                   "other source files need one call before the capture"));
  }

  // After Kokkos has finalised, as in a static destructor, CUDA may be gone too.
  const std::shared_ptr<Graph> owner(new Graph(exec, graph), [](Graph* finished) {
    if (!Kokkos::is_finalized()) delete finished;
  });
  return [owner] { owner->launch(); };
}

Residence residence_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, pointer), "asking where an argument lives");
  if (attributes.type == cudaMemoryTypeUnregistered) return {};
  return {attributes.type == cudaMemoryTypeDevice ? Residence::one_device : Residence::any_device, attributes.device};
}
#else
Residence residence_of(const void* /*pointer*/) { return {}; }
#endif

}  // namespace vicinal::detail
