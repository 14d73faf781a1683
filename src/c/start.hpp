#pragma once

#include <cstdint>
#include <mutex>

// The C library starts Kokkos as far as its queues need it, or joins one that runs already.
namespace vicinal::c {

/// A child has none of its parent's OpenMP threads, and would wait for them forever.
bool is_forked();

/// Kokkos aborts if its OpenMP backend is used from one.
bool is_in_openmp_region();

/// Throws InvalidArgument there.
void check_outside_openmp_region();

/// Must be held to start Kokkos, and to make or destroy its instances.
std::mutex& start_mutex();

/// Takes an ordinal, VICINAL_HOST or VICINAL_AUTOMATIC, and returns the ordinal or VICINAL_HOST that now works.
std::int32_t start_for(std::int32_t device);

/// False until a GPU has been started, so that a program on the host never touches CUDA.
bool is_known_device_memory(const void* data);

}  // namespace vicinal::c
