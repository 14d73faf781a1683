#pragma once

#include <Kokkos_Core.hpp>
#include <optional>

namespace vicinal {

/// Where a Runtime runs.
enum class Hardware {
  automatic,  ///< A GPU that this build can use, and otherwise the host.
  host,       ///< CUDA is not touched.
  gpu,        ///< A GPU. It is an error if this build can use none.
};

/// How a Runtime starts Kokkos.
struct RuntimeOptions {
  Hardware hardware = Hardware::automatic;  ///< Whether to use a GPU.

  /// A CUDA ordinal. By default Kokkos's choice, which follows KOKKOS_DEVICE_ID or the MPI rank on the node.
  std::optional<int> device = std::nullopt;

  /// The number of threads on the host. By default Kokkos's choice, which follows OMP_NUM_THREADS.
  std::optional<int> threads = std::nullopt;

  /// Drops the line on standard error that says why an automatic choice passed over the GPUs that it saw.
  bool quiet = false;
};

/// Runs Kokkos while it lives, in place of a Kokkos::ScopeGuard, on whatever this machine has. If Kokkos is running
/// already, it is left alone. Link to vicinal::runtime.
///
/// Without a GPU, only the host's execution and memory spaces may be used, even in a CUDA build. So name the space of
/// each View and policy, and let run() choose.
class Runtime {
 public:
  /// Starts Kokkos. Throws BackendError if it was asked for a GPU that this build cannot use.
  explicit Runtime(const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Whether run() uses a GPU.
  bool has_gpu() const { return has_gpu_; }

  /// Returns work(exec), with the default instance of the GPU if there is one, and otherwise that of the host.
  template <class Work>
  auto run(const Work& work) const {
    if (has_gpu_) return work(Kokkos::DefaultExecutionSpace());
    return work(Kokkos::DefaultHostExecutionSpace());
  }

 private:
  bool owns_kokkos_ = false;
  bool has_gpu_ = false;
};

}  // namespace vicinal
