// The only file that uses Kokkos's private interface.

#include "backends.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include <vicinal/core/error.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp>
#include <impl/Kokkos_DeviceManagement.hpp>
#include <impl/Kokkos_ParseCommandLineArgumentsAndEnvironmentVariables.hpp>
#endif

namespace vicinal::detail {
namespace {

/// The threads that Kokkos would start if it were left to choose.
int default_threads() {
  const char* const variable = std::getenv("KOKKOS_NUM_THREADS");
  if (variable != nullptr) return static_cast<int>(std::min<long>(std::strtol(variable, nullptr, 10), INT32_MAX));
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

Kokkos::InitializationSettings quiet_settings(std::optional<int> threads) {
  Kokkos::InitializationSettings settings;
#ifdef KOKKOS_ENABLE_CUDA
  Kokkos::Impl::parse_environment_variables(settings);
#endif
  settings.set_disable_warnings(true);
  if (threads || default_threads() > most_threads) {
    settings.set_num_threads(std::min(threads.value_or(most_threads), most_threads));
  }
  return settings;
}

void check_start(std::optional<int> threads) {
  if (Kokkos::is_finalized()) refuse("Kokkos has been finalised, and cannot start again; keep it running for longer");
  if (threads && *threads < 1) refuse("threads is ", *threads, ", but must be at least 1");
}

#ifdef KOKKOS_ENABLE_CUDA
__global__ void do_nothing() {}

void check_stream([[maybe_unused]] int device, [[maybe_unused]] cudaStream_t stream) {
#if CUDART_VERSION >= 12080
  int owner = device;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  // A stream in a capture may not be asked for its device, and then only a launch can fail.
  if (stream == nullptr || cudaStreamIsCapturing(stream, &capture) != cudaSuccess ||
      capture != cudaStreamCaptureStatusNone)
    return;
  check_cuda(cudaStreamGetDevice(stream, &owner), "asking for the device of the stream");
  if (owner != device) refuse("stream is on CUDA device ", owner, ", but the queue is on device ", device);
#endif
}
#endif

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA
bool kokkos_knows(int architecture) {
  cudaDeviceProp properties{};
  properties.major = architecture / 10;
  properties.minor = architecture % 10;
  try {
    return Kokkos::Impl::cuda_warp_per_sm_allocation_granularity(properties) > 0;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void start_host_backends(std::optional<int> threads) {
  check_start(threads);
  // Printing the configuration needs every backend to run.
  const Kokkos::InitializationSettings settings = quiet_settings(threads).set_print_configuration(false);
  Kokkos::Impl::pre_initialize(settings);
  Kokkos::DefaultHostExecutionSpace::impl_initialize(settings);
#ifdef KOKKOS_ENABLE_SERIAL
  if (!std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial>) Kokkos::Serial::impl_initialize(settings);
#endif
  Kokkos::Impl::post_initialize(settings);
}

void start_cuda_backend(int ordinal) {
  const std::vector<int>& visible = Kokkos::Impl::get_visible_devices();
  const auto place = std::ranges::find(visible, ordinal);
  if (place == visible.end()) refuse("device is ", ordinal, ", which KOKKOS_VISIBLE_DEVICES hides; choose another");
  // Kokkos would abort, as for a GPU in exclusive use.
  if (const cudaError_t result = cudaSetDevice(ordinal); result != cudaSuccess || cudaFree(nullptr) != cudaSuccess) {
    throw BackendError(concatenate("GPU ", ordinal, " cannot be opened: ", cudaGetErrorString(cudaGetLastError())));
  }
  // Likewise where the driver cannot compile this build for the GPU.
  if (cudaFuncAttributes attributes{}; cudaFuncGetAttributes(&attributes, do_nothing) != cudaSuccess) {
    throw BackendError(concatenate("GPU ", ordinal, " cannot load this build: ", cudaGetErrorString(cudaGetLastError()),
                                   "; update the driver, or build for this GPU's own architecture"));
  }
  Kokkos::InitializationSettings settings;
  Kokkos::Cuda::impl_initialize(settings.set_device_id(static_cast<int>(place - visible.begin())));
}

bool gpu_backend_runs() { return !Kokkos::Impl::CudaInternal::cuda_devices.empty(); }

int ordinal_preferred_by_kokkos() {
  const Kokkos::InitializationSettings settings = quiet_settings(std::nullopt);
  const std::vector<int>& visible = Kokkos::Impl::get_visible_devices();
  if (settings.has_device_id() && settings.get_device_id() >= std::ssize(visible)) {
    refuse("KOKKOS_DEVICE_ID is ", settings.get_device_id(), ", but must be below the ", visible.size(),
           " visible GPUs");
  }
  return Kokkos::Impl::get_gpu(settings).value_or(visible.front());
}

Instance gpu_instance(int ordinal, void* stream) {
  check_cuda(cudaSetDevice(ordinal), "choosing the device");  // A new thread has no context until then.
  check_stream(ordinal, static_cast<cudaStream_t>(stream));
  return Kokkos::Cuda(static_cast<cudaStream_t>(stream));
}

void move_to_stream(const Instance& instance, void* stream) {
  const auto& exec = std::get<Kokkos::Cuda>(instance);
  if (stream == exec.cuda_stream()) return;
  check_stream(exec.cuda_device(), static_cast<cudaStream_t>(stream));
  exec.impl_internal_space_instance()->m_stream = static_cast<cudaStream_t>(stream);
}

std::shared_ptr<PinnedStatus> new_pinned_status() {
  PinnedStatus* pinned = nullptr;
  check_cuda(cudaMallocHost(&pinned, sizeof(PinnedStatus)), "allocating pinned memory");
  return std::shared_ptr<PinnedStatus>(pinned, cudaFreeHost);
}

bool is_gpu_memory(const void* data) {
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, data) == cudaSuccess && attributes.type == cudaMemoryTypeDevice;
}

std::int64_t total_gpu_memory(int ordinal) {
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, ordinal) != cudaSuccess) return 0;
  return static_cast<std::int64_t>(properties.totalGlobalMem);
}

bool is_stream_capturing(void* stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture) == cudaSuccess &&
         capture != cudaStreamCaptureStatusNone;
}

void wait_for_current_gpu() { check_cuda(cudaDeviceSynchronize(), "waiting for the device"); }

void stop_backends() {
  Kokkos::Impl::pre_finalize();
  if (gpu_backend_runs()) Kokkos::Cuda::impl_finalize();
#ifdef KOKKOS_ENABLE_SERIAL
  if (!std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial>) Kokkos::Serial::impl_finalize();
#endif
  Kokkos::DefaultHostExecutionSpace::impl_finalize();
  Kokkos::Impl::post_finalize();
}
#else
void start_host_backends(std::optional<int> threads) {
  check_start(threads);
  Kokkos::initialize(quiet_settings(threads));
}

void start_cuda_backend(int /*ordinal*/) { throw BackendError("this build has no CUDA"); }
bool gpu_backend_runs() { return !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>; }
int ordinal_preferred_by_kokkos() { return 0; }
Instance gpu_instance(int /*ordinal*/, void* /*stream*/) { throw BackendError("this build has no CUDA"); }
void move_to_stream(const Instance& /*instance*/, void* /*stream*/) {}
std::shared_ptr<PinnedStatus> new_pinned_status() { return nullptr; }
bool is_gpu_memory(const void* /*data*/) { return false; }
std::int64_t total_gpu_memory(int /*ordinal*/) { return 0; }
bool is_stream_capturing(void* /*stream*/) { return false; }
void wait_for_current_gpu() { throw BackendError("this build has no CUDA"); }
void stop_backends() { Kokkos::finalize(); }
#endif

}  // namespace vicinal::detail
