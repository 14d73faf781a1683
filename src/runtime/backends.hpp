#pragma once

#include <Kokkos_Core_fwd.hpp>
#include <optional>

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

#ifdef KOKKOS_ENABLE_CUDA
/// Whether Kokkos can choose a block size on such a GPU. On a generation that is newer than itself, each launch throws.
bool kokkos_knows(int architecture);

/// Moves an instance to another cudaStream_t of its device. Making a new one would allocate, which a capture forbids.
void move_to_stream(const Kokkos::Cuda& exec, void* stream);
#endif

/// Only for what the functions above started.
void stop_backends();

}  // namespace vicinal::detail
