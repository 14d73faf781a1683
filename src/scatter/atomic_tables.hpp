#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "atomic_kernels.hpp"

// A GPU's scattered sums are bound by the atomics that its cache can do. So each multiprocessor keeps sums of its own
// for the first bytes of the output, in a table in shared memory, and adds them in order at the end. Kokkos grants a
// team a quarter of that memory, so this kernel is launched without it.
#ifdef KOKKOS_ENABLE_CUDA
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace vicinal::detail::scatter {

inline constexpr int table_warps = 32;

template <class T>
struct AddToTable {
  using Value = T;

  char* out;
  int bytes;

  VICINAL_INLINE T operator()(T a, T b) const { return a + b; }

  VICINAL_INLINE void atomically([[maybe_unused]] Pack<T, 1>& target, [[maybe_unused]] const Pack<T, 1>& pack) const {
#ifdef __CUDA_ARCH__
    using Native = std::conditional_t<std::is_same_v<T, std::uint64_t>, unsigned long long, T>;
    const std::int64_t offset = reinterpret_cast<char*>(&target) - out;
    if (offset >= bytes) return Kokkos::atomic_add(target.at, pack.at[0]);
    atomicAdd(reinterpret_cast<Native*>(table() + offset), static_cast<Native>(pack.at[0]));
#endif
  }

  __device__ static char* table() {
    extern __shared__ __align__(16) char shared[];
    return shared;
  }
};

template <class T>
__global__ __launch_bounds__(32 * table_warps) void sum_with_tables(const Box box,
                                                                    const ScatterAtomically<AddToTable<T>, 1> body) {
#ifdef __CUDA_ARCH__
  T* const table = reinterpret_cast<T*>(AddToTable<T>::table());
  const int size = body.combine.bytes / sizeof(T), own = 32 * threadIdx.y + threadIdx.x, threads = 32 * table_warps;
  for (int k = own; k < size; k += threads) table[k] = 0;
  __syncthreads();
  for (std::int64_t tile = threadIdx.y * gridDim.x + blockIdx.x; tile < box.tile_count();
       tile += table_warps * gridDim.x) {
    box.each_strand<WarpLanes>(static_cast<Position>(tile),
                               [&](const Strand& strand) { body.template run<WarpLanes>(strand); });
  }
  __syncthreads();
  // Each block begins elsewhere, so that they do not queue at one address. What is not a result was never added to.
  const int turn = size / gridDim.x * blockIdx.x / 32 * 32;
  for (int step = own; step < size; step += threads) {
    const int k = step + turn < size ? step + turn : step + turn - size;
    if (table[k] != 0) Kokkos::atomic_add(reinterpret_cast<T*>(body.combine.out) + k, table[k]);
  }
#endif
}

inline int most_table_bytes(const Kokkos::Cuda& exec) {
  return static_cast<int>(std::min<std::size_t>(exec.cuda_device_prop().sharedMemPerBlockOptin, table_bytes));
}

/// Once for each device.
template <class... Ts>
void allow_tables(const Kokkos::Cuda& exec) {
  check_cuda(cudaSetDevice(exec.cuda_device()), "choosing the device");
  (check_cuda(
       cudaFuncSetAttribute(sum_with_tables<Ts>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_table_bytes(exec)),
       "asking for shared memory"),
   ...);
}

/// Enqueues the sum if tables pay for it, and says whether.
template <class T>
bool try_tables(const Kokkos::Cuda& exec, const char* label, const Box& box, const Targets& targets, char* source,
                int neighbor, const Tensor& out) {
  std::int64_t elements = 1, results = 1, span = sizeof(T);
  for (int r = 0; r < most_tensor_axes; ++r) elements *= box.extent[r];
  for (int r = 0; r < out.rank; ++r) {
    results *= out.extent[r];
    span += (out.extent[r] - 1) * out.stride[r];
  }
  const int bytes = static_cast<int>(std::min<std::int64_t>(span, most_table_bytes(exec)));
  if (!tables_pay(elements, results, span / bytes)) return false;

  const Kokkos::Profiling::ScopedRegion region(label);
  ScatterAtomically<AddToTable<T>, 1> body{targets, source, {out.data, bytes}, neighbor};
  Box tiles = box;
  void* arguments[] = {&tiles, &body};
  check_cuda(cudaSetDevice(exec.cuda_device()), "choosing the device");
  check_cuda(cudaLaunchKernel(sum_with_tables<T>, exec.cuda_device_prop().multiProcessorCount, dim3(32, table_warps),
                              arguments, bytes, exec.cuda_stream()),
             label);
  return true;
}

}  // namespace vicinal::detail::scatter
#endif
