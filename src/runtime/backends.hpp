#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <variant>

#include "../core/hardware/pinned_status.hpp"

// Starts Kokkos's host backends and its CUDA backend apart from each other, which Kokkos::initialize cannot. A build
// without CUDA has only the former.
namespace vicinal::detail {

/// Kokkos's OpenMP backend has a table of this size, and writes past it for more threads.
inline constexpr int most_threads = 512;

/// Starts at most most_threads. Throws InvalidArgument if Kokkos has been finalised, since it cannot start again.
void start_host_backends(std::optional<int> threads);

/// After the host's, on a GPU that this build can use.
void start_cuda_backend(int ordinal);

/// Whether a backend for a GPU runs, whoever started it.
bool gpu_backend_runs();

/// The ordinal that Kokkos would take, where there is a GPU.
int ordinal_preferred_by_kokkos();

/// Whether Kokkos can choose a block size on such a GPU. On a generation that is newer than itself, each launch throws.
/// Only a build with CUDA has this.
bool kokkos_knows(int architecture);

/// An instance of the host's execution space, or of the GPU's.
using Instance = std::conditional_t<is_cuda<Kokkos::DefaultExecutionSpace>,
                                    std::variant<Kokkos::DefaultHostExecutionSpace, Kokkos::DefaultExecutionSpace>,
                                    std::variant<Kokkos::DefaultHostExecutionSpace>>;

/// On a cudaStream_t of that GPU, which it makes current. This and the next three need a running backend for the GPU.
Instance gpu_instance(int ordinal, void* stream);

/// Moves a GPU's instance to another stream of its device. Making a new one would allocate, which a capture forbids.
void move_to_stream(const Instance& instance, void* stream);

std::shared_ptr<PinnedStatus> new_pinned_status();

bool is_gpu_memory(const void* data);

/// These three need no running backend. The first gives 0 for a GPU that is not there.
std::int64_t total_gpu_memory(int ordinal);
bool is_stream_capturing(void* stream);
void wait_for_current_gpu();

/// Only for what the functions above started.
void stop_backends();

}  // namespace vicinal::detail
