// The only file that uses Kokkos's private interface.

#include "backends.hpp"

#include <Kokkos_Core.hpp>

#include <vicinal/core/error.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <algorithm>
#include <impl/Kokkos_DeviceManagement.hpp>
#include <impl/Kokkos_ParseCommandLineArgumentsAndEnvironmentVariables.hpp>
#endif

namespace vicinal::detail {
namespace {

Kokkos::InitializationSettings quiet_settings(std::optional<int> threads) {
  Kokkos::InitializationSettings settings;
#ifdef KOKKOS_ENABLE_CUDA
  Kokkos::Impl::parse_environment_variables(settings);
#endif
  settings.set_disable_warnings(true);
  if (threads) settings.set_num_threads(*threads);
  return settings;
}

void check_start(std::optional<int> threads) {
  if (Kokkos::is_finalized()) refuse("Kokkos has been finalised, and cannot start again; keep it running for longer");
  if (threads && *threads < 1) refuse("threads is ", *threads, ", but must be at least 1");
}

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA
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

void move_to_stream(const Kokkos::Cuda& exec, void* stream) {
  exec.impl_internal_space_instance()->m_stream = static_cast<cudaStream_t>(stream);
}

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
void stop_backends() { Kokkos::finalize(); }
#endif

}  // namespace vicinal::detail
