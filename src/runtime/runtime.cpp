#include <cstdio>

#include <vicinal/core/error.hpp>
#include <vicinal/core/runtime.hpp>

#include "../core/visible_gpus.hpp"
#include "backends.hpp"
#include "choice.hpp"

namespace vicinal {

Runtime::Runtime(const RuntimeOptions& options) {
  if (!Kokkos::is_initialized()) {
    const NodeInfo node = options.hardware == Hardware::host ? NodeInfo{} : node_info();
    const int preferred = options.device ? *options.device
                          : detail::gpus_visible_to_kokkos(static_cast<int>(node.gpus.size())).empty()
                              ? 0
                              : detail::ordinal_preferred_by_kokkos();
    const detail::GpuChoice choice = detail::choose_gpu(node, options.hardware, preferred, options.device.has_value());
    std::string notice = choice.notice;
    detail::start_host_backends(options.threads);
    owns_kokkos_ = true;
    try {
      if (choice.ordinal) detail::start_cuda_backend(*choice.ordinal);
    } catch (const Error& error) {
      if (options.hardware == Hardware::gpu) {
        detail::stop_backends();
        throw;
      }
      notice = std::string("running on the host, since ") + error.what();
    }
    if (!notice.empty() && !options.quiet) std::fprintf(stderr, "vicinal: %s\n", notice.c_str());
  }
  has_gpu_ = options.hardware != Hardware::host && detail::gpu_backend_runs();
  if (options.hardware == Hardware::gpu && !has_gpu_) {
    throw BackendError("a GPU was asked for, but Kokkos is already running without one");
  }
}

Runtime::~Runtime() {
  if (owns_kokkos_ && !Kokkos::is_finalized()) detail::stop_backends();
}

}  // namespace vicinal
