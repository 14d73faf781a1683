#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>

// For a lanes kernel whose code is longer than a multiprocessor's instruction cache. Warps that are each at another
// place in it would wait for instructions most of the time, since 16 multiprocessors share the next cache. So on CUDA a
// few warps form a "convoy": they work on tasks of their own, but start each long step together, and one miss serves
// them all. The convoys stay resident and draw their tasks from a counter, so no warp idles until the others are done.
namespace vicinal::detail {

/// Waits for the other warps of the convoy, or for their end. It orders no memory, and no result depends on it.
VICINAL_INLINE void keep_pace() {
#ifdef __CUDA_ARCH__
  asm volatile("barrier.sync 0;");  // Unlike __syncthreads, it lets warps meet from different places.
#endif
}

#ifdef KOKKOS_ENABLE_CUDA
template <class Kernel>
inline constexpr int convoy_scratch = sizeof(typename Kernel::template Scratch<WarpShape>);

template <class Kernel>
inline constexpr ConvoySize convoy_of = convoy_size(convoy_scratch<Kernel>, Kernel::is_long);

template <class Kernel>
inline constexpr int convoy_threads = warp_threads * convoy_of<Kernel>.resident;

/// The bound only caps the registers.
template <class Kernel>
__global__ void __launch_bounds__(convoy_threads<Kernel>, 1)
    run_convoys(const __grid_constant__ Kernel kernel, Gate gate, unsigned* drawn) {
#ifdef __CUDA_ARCH__
  using Scratch = typename Kernel::template Scratch<WarpLanes>;
  static_assert(sizeof(Scratch) == convoy_scratch<Kernel>);
  extern __shared__ __align__(cache_line) char convoy_memory[];
  if (!enter_kernel(gate)) return;
  // The reduction tells nvcc that all threads of the warp have the same number.
  const unsigned member = WarpLanes::greatest(static_cast<int>(threadIdx.y));
  Scratch& scratch = reinterpret_cast<Scratch*>(convoy_memory)[member];
  const unsigned warps = gridDim.x * blockDim.y, tasks = static_cast<unsigned>(kernel.warp_tasks());
  for (unsigned task = blockIdx.x * blockDim.y + member; task < tasks;) {
    kernel.template run<WarpLanes>(task, scratch);
    if (tasks <= warps) break;
    // Each task is followed by one draw, so the last one leaves the counter at zero.
    task = warps + Warp::shuffle(Warp::thread() == 0 ? atomicInc(drawn, tasks - 1) : 0, 0);
  }
#endif
}
#endif

/// As launch_lanes, for a kernel that calls keep_pace() and says whether its code `is_long`. Only the first
/// kernel.warp_tasks() of the tasks may have work for a warp: CUDA runs no others, though other backends do. `drawn` is
/// a counter in device memory, which is zero before the launch and after it.
template <class Exec, class Kernel>
void launch_convoys(const Queue<Exec>& queue, const char* label, std::int64_t tasks, [[maybe_unused]] unsigned* drawn,
                    const Kernel& kernel) {
  if constexpr (is_cuda<Exec>) {
#ifdef KOKKOS_ENABLE_CUDA
    if (tasks <= 0) return;
    static_assert(sizeof(Kernel) <= 4000, "this kernel's arguments are too large");
    constexpr int bytes = convoy_scratch<Kernel>, reserved_bytes = 1024;
    const cudaDeviceProp& gpu = queue.exec.cuda_device_prop();
    const int most = std::min<int>(+convoy_of<Kernel>.members, gpu.sharedMemPerBlockOptin / bytes);
    // Few tasks are spread over all multiprocessors.
    const auto members = static_cast<int>(std::min<std::int64_t>(most, blocks_of(tasks, gpu.multiProcessorCount)));
    const int room = static_cast<int>(gpu.sharedMemPerMultiprocessor) / (members * bytes + reserved_bytes);
    const int resident = gpu.multiProcessorCount * std::clamp(room, 1, convoy_of<Kernel>.resident / members);
    const auto convoys = static_cast<unsigned>(std::min<std::int64_t>(blocks_of(tasks, members), resident));
    enqueue_as_kokkos(queue.exec, label, [&] {
      constexpr auto attribute = cudaFuncAttributeMaxDynamicSharedMemorySize;
      // The limit is always the same, since other threads of the host may be launching this kernel too.
      check_cuda(cudaFuncSetAttribute(run_convoys<Kernel>, attribute, most * bytes), label);
      run_convoys<<<convoys, dim3(warp_threads, members), members * bytes, queue.exec.cuda_stream()>>>(
          kernel, queue.gate, drawn);
    });
#endif
  } else {
    launch_lanes(queue, label, tasks, kernel);
  }
}

}  // namespace vicinal::detail
