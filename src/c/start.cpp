#include "start.hpp"

#include <unistd.h>
#include <vicinal/vicinal.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

#include <vicinal/core/detail/host_memory.hpp>
#include <vicinal/core/error.hpp>

#include "../runtime/backends.hpp"
#include "../runtime/choice.hpp"
#include "../runtime/use_device.hpp"
#include "result.hpp"

namespace vicinal::c {
namespace {

std::string proc_file(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream("/proc/" + name).rdbuf();
  return bytes.str();
}

/// Whether this process was forked and has run no new program since. It then has its parent's OpenMP runtime without
/// the threads, even if this library was loaded only later.
bool was_forked_before_loading() {
  constexpr unsigned forked_without_exec = 0x40;  // Linux's PF_FORKNOEXEC
  const std::string stat = proc_file("self/stat");
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned flags = 0;
  fields >> flags;
  if (flags != 0) return (flags & forked_without_exec) != 0;
  // gVisor shows no flags. There the random addresses that a program starts with are the parent's only after a fork.
  const std::string addresses = proc_file("self/auxv");
  return !addresses.empty() && addresses == proc_file(std::to_string(getppid()) + "/auxv");
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only without memory, as the library is loaded.
const pid_t first_process = was_forked_before_loading() ? 0 : getpid();
bool owns_kokkos = false;
bool gave_notice = false;
std::atomic<pid_t> gpu_process = 0;  // A forked child has another id, and must leave CUDA alone.

// Kokkos complains on standard error if CUDA was started and is not stopped. This is registered after all that it
// needs, and so runs while that still lives.
void stop_at_exit() noexcept {
  if (getpid() != gpu_process || Kokkos::is_finalized()) return;
  guarded(detail::stop_backends);
}

void start_host() {
  check_outside_openmp_region();
#ifdef KOKKOS_ENABLE_OPENMP
  const int callers_threads = omp_get_max_threads();
  if (is_forked()) omp_set_num_threads(1);  // Kokkos counts the threads by running them.
#endif
  detail::start_host_backends(is_forked() ? std::optional(1) : std::nullopt);
  owns_kokkos = true;
#ifdef KOKKOS_ENABLE_OPENMP
  omp_set_num_threads(callers_threads);
#endif
}

void start_gpu(int ordinal) {
  if (!detail::gpu_backend_runs()) {
    if (!owns_kokkos) throw BackendError("a GPU was asked for, but Kokkos is already running without one");
    const detail::UseDevice<> device(ordinal);
    detail::start_cuda_backend(ordinal);
    std::atexit(stop_at_exit);
  }
  gpu_process = getpid();
}

std::int32_t start_automatically() {
  if (!owns_kokkos && !detail::gpu_backend_runs()) return VICINAL_HOST;
  const NodeInfo node = node_info();
  const int current = node.gpus.empty() ? 0 : detail::CurrentDevice::get();
  detail::GpuChoice choice = detail::choose_gpu(node, Hardware::automatic, current, false);
  try {
    if (choice.ordinal) start_gpu(*choice.ordinal);
  } catch (const Error& error) {
    choice = {std::nullopt, std::string("running on the host, since ") + error.what()};
  }
  if (!choice.notice.empty() && !std::exchange(gave_notice, true)) {
    std::fprintf(stderr, "vicinal: %s\n", choice.notice.c_str());
  }
  return choice.ordinal.value_or(VICINAL_HOST);
}

}  // namespace

bool is_forked() { return getpid() != first_process; }

bool is_in_openmp_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_level() > 0;
#else
  return false;
#endif
}

void check_outside_openmp_region() {
  if (!is_in_openmp_region()) return;
  detail::refuse("this call is inside an OpenMP parallel region, but makes its own threads; move it outside");
}

std::mutex& start_mutex() {
  static std::mutex mutex;
  return mutex;
}

std::int32_t start_for(std::int32_t device) {
  if (device < VICINAL_AUTOMATIC) {
    detail::refuse("device is ", device, ", but must be a CUDA ordinal, VICINAL_HOST or VICINAL_AUTOMATIC");
  }
  if (!Kokkos::is_initialized()) start_host();
  if (device == VICINAL_HOST) return device;
  if (device == VICINAL_AUTOMATIC) return start_automatically();
  start_gpu(detail::choose_gpu(node_info(), Hardware::gpu, device, true).ordinal.value_or(device));
  return device;
}

bool is_known_device_memory(const void* data) {
  const pid_t process = gpu_process;
  return process != 0 && process == getpid() && detail::is_gpu_memory(data);
}

}  // namespace vicinal::c

int32_t vicinal_gpu_count() {
  std::size_t count = 0;
  vicinal::c::guarded([&] { count = vicinal::node_info().gpus.size(); });
  return static_cast<int32_t>(count);
}

int64_t vicinal_gpu_memory(int32_t device) { return vicinal::detail::total_gpu_memory(device); }

vicinal_result vicinal_gpu_wait(int32_t device) {
  return vicinal::c::guarded([&] {
    if (device < 0) vicinal::detail::refuse("device is ", device, ", but must be the ordinal of a GPU");
    const vicinal::detail::UseDevice<> current(device);
    vicinal::detail::wait_for_current_gpu();
  });
}

int32_t vicinal_stream_is_capturing(void* stream) { return vicinal::detail::is_stream_capturing(stream) ? 1 : 0; }

int64_t vicinal_available_memory() {
  std::int64_t bytes = INT64_MAX;
  vicinal::c::guarded([&] { bytes = vicinal::detail::available_host_memory(); });
  return bytes;
}

void vicinal_release_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  // A forked process would wait for its parent's threads.
  if (Kokkos::is_initialized() && !vicinal::c::is_forked()) omp_pause_resource_all(omp_pause_soft);
#endif
}
