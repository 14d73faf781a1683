#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace vicinal::detail {

/// What the argument checks need to know of an execution-space instance.
struct Device {
  const char* space = "";
  bool is_host = true;
  int ordinal = -1;  ///< Of a CUDA device; -1 on other backends.
};

/// Whether the host can read the memory of this space.
template <class Exec>
inline constexpr bool runs_on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

#ifdef KOKKOS_ENABLE_CUDA
template <class Exec>
inline constexpr bool is_cuda = std::is_same_v<Exec, Kokkos::Cuda>;

/// Throws BackendError, which names `what` was being done, unless `result` is success.
void check_cuda(cudaError_t result, const char* what);

/// If `exec` is being captured, lets the GPU start its next kernel while the last one drains, which saves most of a
/// microsecond. That kernel must begin with enter_kernel().
void start_next_kernel_early(const Kokkos::Cuda& exec);
#else
template <class Exec>
inline constexpr bool is_cuda = false;
#endif

/// Whether the lanes of this space are the threads of a warp.
template <class Exec>
#ifdef VICINAL_EMULATED_WARP
inline constexpr bool has_warps = true;
#else
inline constexpr bool has_warps = is_cuda<Exec>;
#endif

/// Whether work on this space can be recorded, and replayed with one launch.
template <class Exec>
inline constexpr bool has_graphs = is_cuda<Exec>;

/// Records what `work` enqueues on such a space, which is always the default one. Returns a function that replays it.
std::function<void()> record_graph(const Kokkos::DefaultExecutionSpace& exec, const std::function<void()>& work);

/// Whether a task is one thread with a large cache, and its lanes a SIMD register.
template <class Exec>
inline constexpr bool has_cpu_threads = runs_on_host<Exec> && !has_warps<Exec>;

template <class Exec>
Device device_of([[maybe_unused]] const Exec& exec) {
  Device device{Exec::name(), runs_on_host<Exec>};
  if constexpr (is_cuda<Exec>) device.ordinal = exec.cuda_device();
  return device;
}

/// Calls enqueue(), and throws BackendError if one of its launches fails.
template <class Exec, class Enqueue>
void check_launches([[maybe_unused]] const char* label, const Enqueue& enqueue) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (is_cuda<Exec>) {
    const cudaError_t earlier = cudaPeekAtLastError();  // The application's, and left for it to find.
    enqueue();
    if (cudaPeekAtLastError() != earlier) check_cuda(cudaGetLastError(), label);
    return;
  }
#endif
  enqueue();
}

/// Whether the work of `exec` is being recorded into a graph.
template <class Exec>
bool is_capturing([[maybe_unused]] const Exec& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (is_cuda<Exec>) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check_cuda(cudaStreamIsCapturing(exec.cuda_stream(), &capture), "asking whether a capture is under way");
    return capture != cudaStreamCaptureStatusNone;
  }
#endif
  return false;
}

/// The free bytes of the current GPU, if this space runs on one.
template <class Exec>
std::optional<std::int64_t> free_gpu_memory() {
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t available = 0, total = 0;
  if (is_cuda<Exec> && cudaMemGetInfo(&available, &total) == cudaSuccess) return static_cast<std::int64_t>(available);
#endif
  return std::nullopt;
}

/// The function by which Open MPI and MPICH say whether they can read the memory of this space. Null if none is known.
inline constexpr const char* mpi_cuda_query = "MPIX_Query_cuda_support";
template <class Exec>
inline constexpr const char* mpi_gpu_query = is_cuda<Exec> ? mpi_cuda_query : nullptr;

/// 0 without a driver, and in a build without CUDA.
inline int gpus_on_node() {
  int count = 0;
#ifdef KOKKOS_ENABLE_CUDA
  if (cudaGetDeviceCount(&count) != cudaSuccess) {
    cudaGetLastError();
    return 0;
  }
#endif
  return count;
}

}  // namespace vicinal::detail
