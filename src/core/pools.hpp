#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <cstdint>

#include <vicinal/core/detail/launch.hpp>

// A pool is as many warps as can share one table in fast memory: those of a cluster of multiprocessors. Kokkos has no
// clusters, and grants a team a quarter of one multiprocessor's memory, so pools are launched without it. Only Hopper
// GPUs have been measured, and so only they have pools.
#if defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOS_ARCH_HOPPER)
#define VICINAL_HAS_POOLS
#include <cooperative_groups.h>

namespace vicinal::detail {

inline constexpr int pool_block_warps = 32;

/// More would be taken from the cache that holds the loads in flight.
inline constexpr int pool_block_bytes = 192 << 10;

/// Larger clusters are not portable, and were slower.
inline constexpr int most_pool_block_bits = 3;

/// A table of sums, which begin at zero. Its lines are dealt in turn to the blocks of a pool.
class PoolTable {
 public:
  static constexpr unsigned line_bytes = 128;

  /// Of at least that size, or else the largest.
  explicit PoolTable(std::int64_t wanted_bytes) {
    while (block_bits_ < most_pool_block_bits && pool_block_bytes << block_bits_ < wanted_bytes) ++block_bits_;
    const std::int64_t lines = blocks_of(wanted_bytes, line_bytes << block_bits_);
    block_bytes_ = static_cast<int>(Kokkos::min(lines * line_bytes, std::int64_t{pool_block_bytes}));
  }

  VICINAL_INLINE int blocks() const { return 1 << block_bits_; }
  VICINAL_INLINE int block_bytes() const { return block_bytes_; }
  VICINAL_INLINE int bytes() const { return block_bytes_ << block_bits_; }

#ifdef __CUDA_ARCH__
  /// This memory has no atomic sum of floats. So this gives up, where a crowd would try over and over.
  template <class T>
  __device__ bool try_add(int offset, T value) const {
    using Bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    const unsigned line = static_cast<unsigned>(offset) / line_bytes;
    char* const here = own_block() + (line >> block_bits_) * line_bytes + static_cast<unsigned>(offset) % line_bytes;
    auto* const sum = static_cast<Bits*>(__cluster_map_shared_rank(here, line & (blocks() - 1)));
    const Bits seen = *static_cast<volatile Bits*>(sum);
    return atomicCAS(sum, seen, Kokkos::bit_cast<Bits>(Kokkos::bit_cast<T>(seen) + value)) == seen;
  }

  /// Calls use(offset, sum) for this thread's share. Each pool begins elsewhere, lest they queue at one address.
  template <class T, class Use>
  __device__ void each_sum(const Use& use) const {
    const unsigned size = block_bytes_, turn = size / line_bytes * blockIdx.x / gridDim.x * line_bytes;
    for (unsigned step = threadIdx.y * 32 + threadIdx.x; step < size / sizeof(T); step += 32 * pool_block_warps) {
      const unsigned at = (step * unsigned{sizeof(T)} + turn) % size;
      const unsigned line = at / line_bytes << block_bits_ | __clusterRelativeBlockRank();
      use(static_cast<int>(line * line_bytes + at % line_bytes), *reinterpret_cast<T*>(own_block() + at));
    }
  }

 private:
  __device__ static char* own_block() {
    extern __shared__ __align__(16) char shared[];
    return shared;
  }
#endif

 private:
  int block_bits_ = 0, block_bytes_ = 0;
};

template <class Kernel>
__global__ __launch_bounds__(32 * pool_block_warps) void on_pools(const __grid_constant__ Kernel kernel,
                                                                  std::int64_t tasks) {
#ifdef __CUDA_ARCH__
  using Sum = typename Kernel::Sum;
  const auto pool = cooperative_groups::this_cluster();
  kernel.table().template each_sum<Sum>([](int /*offset*/, Sum& sum) { sum = 0; });
  pool.sync();
  for (std::int64_t task = blockIdx.x * pool_block_warps + threadIdx.y; task < tasks;
       task += gridDim.x * pool_block_warps) {
    kernel.template run<WarpLanes>(task);
  }
  pool.sync();
  kernel.table().template each_sum<Sum>([&](int offset, Sum sum) {
    if (sum != 0) kernel.drain(offset, sum);
  });
#endif
}

/// A later GPU runs the same code, but may have less shared memory.
inline bool has_pools(const Kokkos::Cuda& exec) { return exec.cuda_device_prop().major == 9; }

/// Once for each device, before a launch.
template <class Kernel>
void allow_pools(const Kokkos::Cuda& exec) {
  if (!has_pools(exec)) return;
  check_cuda(cudaSetDevice(exec.cuda_device()), "choosing the device");
  check_cuda(cudaFuncSetAttribute(on_pools<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, pool_block_bytes),
             "asking for shared memory");
}

/// Enqueues kernel.run<Lanes>(task) for each task in [0, tasks), which may add values of the type Kernel::Sum to
/// kernel.table(). Each pool then calls kernel.drain(offset, sum) for those of its sums that are not zero. Returns
/// false, having done nothing, if no pool fits on the device.
template <class Kernel>
bool launch_pools(const Kokkos::Cuda& exec, const char* label, std::int64_t tasks, const Kernel& kernel) {
  if (!has_pools(exec)) return false;
  const unsigned blocks = kernel.table().blocks();
  cudaLaunchAttribute cluster = {};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks, 1, 1};
  cudaLaunchConfig_t shape{blocks,
                           {32, pool_block_warps},
                           static_cast<std::size_t>(kernel.table().block_bytes()),
                           exec.cuda_stream(),
                           &cluster,
                           1};
  int pools = 0;
  check_cuda(cudaSetDevice(exec.cuda_device()), "choosing the device");
  check_cuda(cudaOccupancyMaxActiveClusters(&pools, on_pools<Kernel>, &shape), "asking how many clusters fit");
  if (pools == 0) return false;
  shape.gridDim.x *= pools;
  const Kokkos::Profiling::ScopedRegion region(label);
  check_cuda(cudaLaunchKernelEx(&shape, on_pools<Kernel>, kernel, tasks), label);
  return true;
}

}  // namespace vicinal::detail
#endif
