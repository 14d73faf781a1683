#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstdint>

#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/hardware/cpu.hpp>
#include <vicinal/core/hardware/device.hpp>
#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/core/hardware/tuning.hpp>

// Every kernel of the library starts here, in convoys.hpp or in teams.hpp, which keeps each one labelled, gated,
// checked and safe to capture.
namespace vicinal::detail {

/// An optional flag in device memory. While it is zero, kernels return at once.
struct Gate {
  const void* flag = nullptr;
  bool wide = false;

  Gate() = default;
  explicit Gate(const Strided& array) : flag(array.data), wide(array.wide()) {}

  VICINAL_INLINE bool open() const {
    if (flag == nullptr) return true;
    return wide ? *static_cast<const std::int64_t*>(flag) != 0 : *static_cast<const std::int32_t*>(flag) != 0;
  }
};

/// The first step of each kernel. Returns whether its gate is open, once the kernel before it has finished and its
/// stores can be seen: see start_next_kernel_early.
VICINAL_INLINE bool enter_kernel(const Gate& gate) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  return gate.open();
}

/// Where and whether the kernels of one operation run.
template <class Exec>
struct Queue {
  const Exec& exec;
  Gate gate = {};
};

/// For a kernel or a part of one that needs no fast memory.
struct NoScratch {};

/// A kernel's Scratch<Lanes>. One that declares none is called without.
template <class Kernel, class Lanes>
struct ScratchOf {
  using Type = NoScratch;

  VICINAL_INLINE static void run(const Kernel& kernel, std::int64_t task, NoScratch& /*scratch*/) {
    kernel.template run<Lanes>(task);
  }
};

template <class Kernel, class Lanes>
  requires requires { typename Kernel::template Scratch<Lanes>; }
struct ScratchOf<Kernel, Lanes> {
  using Type = typename Kernel::template Scratch<Lanes>;

  VICINAL_INLINE static void run(const Kernel& kernel, std::int64_t task, Type& scratch) {
    kernel.template run<Lanes>(task, scratch);
  }
};

/// One item a thread of a GPU.
template <class Kernel>
struct OnThreads {
  Kernel kernel;
  Gate gate;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (enter_kernel(gate)) kernel(item);
  }
};

/// Every so many items a thread of a GPU.
template <class Kernel>
struct OnStrides {
  Kernel kernel;
  std::int64_t items, stride;

  VICINAL_INLINE void operator()(std::int64_t first) const {
    VICINAL_ROLLED
    for (std::int64_t item = first; item < items; item += stride) kernel(item);
  }
};

/// A range of items a thread of a CPU.
template <class Kernel>
struct OnRanges {
  Kernel kernel;
  std::int64_t items, share;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const Kernel own = kernel;  // A copy cannot be aliased by what the kernel writes, so it can stay in registers.
    const std::int64_t end = Kokkos::min(items, (task + 1) * share);
    for (std::int64_t item = task * share; item < end; ++item) own(item);
  }
};

/// One task on the lanes of one thread, or on an emulated warp.
template <class Kernel, class Lanes>
struct OnLanes {
  Kernel kernel;

  VICINAL_INLINE void operator()(std::int64_t task) const {
    typename ScratchOf<Kernel, Lanes>::Type scratch;
    const auto run = [&]() VICINAL_HOT { ScratchOf<Kernel, Lanes>::run(kernel, task, scratch); };
#ifdef VICINAL_EMULATED_WARP
    if constexpr (Lanes::threads > 1) return emulation::run_team(1, run);
#endif
    run();
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Kernel>
struct OnWarps {
  Kernel kernel;
  Gate gate;

  // Static shared memory, unlike team scratch, lets the compiler use shared-memory instructions with fixed addresses.
  __device__ __forceinline__ void operator()(
      [[maybe_unused]] const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& team) const {
#ifdef __CUDA_ARCH__
    if (!enter_kernel(gate)) return;
    __shared__ typename ScratchOf<Kernel, WarpLanes>::Type scratch;
    ScratchOf<Kernel, WarpLanes>::run(kernel, team.league_rank(), scratch);
    __syncwarp();
#endif
  }
};
#endif

/// A lanes kernel may state how many of its tasks should fit on a multiprocessor.
template <class Kernel>
constexpr int wanted_warps() {
  if constexpr (requires { Kernel::resident; }) {
    return Kernel::resident;
  } else {
    return resident_warps(sizeof(typename ScratchOf<Kernel, WarpShape>::Type));
  }
}

/// So may a kernel with a thread for each item, in blocks of 256 of those.
template <class Kernel>
inline constexpr unsigned resident_blocks = 0;
template <class Kernel>
  requires requires { Kernel::resident_blocks; }
inline constexpr unsigned resident_blocks<Kernel> = Kernel::resident_blocks;

template <class Policy, class Functor>
void enqueue(const char* label, const Policy& policy, const Functor& functor) {
  // Without the hint from 512 bytes, and with it from 4096, Kokkos passes a closure through constant memory and waits
  // for an event, which no graph can capture.
  static_assert(sizeof(Functor) + sizeof(Policy) <= 3584, "this kernel's arguments are too large to capture");
  const auto light = Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
  if constexpr (is_cuda<typename Policy::execution_space>) start_next_kernel_early(policy.space());
  check_launches<typename Policy::execution_space>(label, [&] { Kokkos::parallel_for(label, light, functor); });
}

template <class Lanes, class Exec, class Kernel>
void enqueue_on_cpu(const Queue<Exec>& queue, const char* label, std::int64_t tasks, bool even, const Kernel& kernel) {
#ifndef __CUDA_ARCH__  // nvcc's pass for the device has no use for it.
  using Gated = OnThreads<OnLanes<Kernel, Lanes>>;
  const Gated gated{{kernel}, queue.gate};
  const auto run = [](const void* closure, std::int64_t task) {
    Lanes::call([=]() VICINAL_HOT { (*static_cast<const Gated*>(closure))(task); });
  };
  run_on_cpu(queue.exec, label, {tasks, even, run, &gated});
#endif
}

VICINAL_INLINE constexpr std::int64_t blocks_of(std::int64_t items, std::int64_t block) {
  return (items + block - 1) / block;
}

/// Enqueues kernel(item) for each item in [0, items). A kernel that says that it `is_often_gated` passes a shut gate
/// sooner.
template <class Exec, class Kernel>
void launch(const Queue<Exec>& queue, const char* label, std::int64_t items, const Kernel& kernel) {
  if (items <= 0) return;
  if constexpr (runs_on_host<Exec>) {
    const std::int64_t share = blocks_of(items, queue.exec.concurrency());
    with_cpu_lanes<Kernel>([&]<class Lanes>(Lanes) {
      enqueue_on_cpu<Lanes>(queue, label, blocks_of(items, share), true, OnRanges<Kernel>{kernel, items, share});
    });
  } else {
    using Policy =
        Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<256, resident_blocks<Kernel>>>;
    if constexpr (requires { requires Kernel::is_often_gated; }) {
      const std::int64_t threads = queue.gate.flag == nullptr ? items : Kokkos::min(items, +most_gated_threads);
      enqueue(label, Policy(queue.exec, 0, threads),
              OnThreads<OnStrides<Kernel>>{{kernel, items, threads}, queue.gate});
    } else {
      enqueue(label, Policy(queue.exec, 0, items), OnThreads<Kernel>{kernel, queue.gate});
    }
  }
}

/// Enqueues kernel.run<Lanes>(task, scratch) for each task in [0, tasks), each on one set of lanes with an
/// uninitialised Kernel::Scratch<Lanes> in fast memory. Tasks may differ in cost.
template <class Exec, class Kernel>
void launch_lanes(const Queue<Exec>& queue, const char* label, std::int64_t tasks, const Kernel& kernel) {
  if (tasks <= 0) return;
  if constexpr (has_cpu_threads<Exec>) {
    with_cpu_lanes<Kernel>([&]<class Lanes>(Lanes) { enqueue_on_cpu<Lanes>(queue, label, tasks, false, kernel); });
  } else if constexpr (!has_warps<Exec>) {
    launch(queue, label, tasks, OnLanes<Kernel, PortableLanes>{kernel});
  } else {
#if defined(KOKKOS_ENABLE_CUDA)
    // The bound only caps the registers. Asking for many blocks instead would make Kokkos refuse the launch on a GPU
    // with less shared memory.
    constexpr int warps = wanted_warps<Kernel>();
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<warp_threads * warps, 1>>;
    enqueue(label, Policy(queue.exec, static_cast<int>(tasks), 1, warp_threads), OnWarps<Kernel>{kernel, queue.gate});
#elif defined(VICINAL_EMULATED_WARP)
    enqueue_on_cpu<PortableLanes>(queue, label, tasks, false, OnRanges<OnLanes<Kernel, WarpLanes>>{{kernel}, tasks, 1});
#endif
  }
}

namespace {

struct LocalKernel {
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {}
};

/// The first CUDA launch from each source file makes a blocking copy, which would break a capture. This gets it over
/// with for the file that calls it.
template <class Exec>
void warm_up_this_file(const Exec& exec) {
  if constexpr (is_cuda<Exec>) {
    static std::atomic<bool> warm = false;  // As Kokkos's own flag, it only ever rises.
    if (warm) return;
    launch(Queue<Exec>{exec}, "vicinal::launch::warm_up", 1, LocalKernel{});
    warm = true;
  }
}

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA
/// Calls enqueue() on the device of `exec`, and reports it to Kokkos Tools as a parallel_for. It is for kernels that
/// Kokkos cannot launch well: it gives a block at most 48 KB of shared memory, and without __grid_constant__, nvcc
/// copies the arguments of a long kernel to each thread's stack.
template <class Enqueue>
void enqueue_as_kokkos(const Kokkos::Cuda& exec, const char* label, const Enqueue& enqueue) {
  warm_up_this_file(exec);  // Kokkos's wide atomics need that, and a user's callback may have some.
  check_cuda(cudaSetDevice(exec.cuda_device()), label);
  std::uint64_t id = 0;
  const bool profiled = Kokkos::Tools::profileLibraryLoaded();
  if (profiled) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
  start_next_kernel_early(exec);
  check_launches<Kokkos::Cuda>(label, enqueue);
  if (profiled) Kokkos::Tools::endParallelFor(id);
}
#endif

/// For a source file whose kernels run without a plan: has capture() warm it up. Only for the initialiser of a static
/// variable, so that the list of such files is fixed once the program is loaded.
bool warm_up_before_captures(void (*warm_up)(const Kokkos::DefaultExecutionSpace&)) noexcept;

/// Warms up the files on that list. Only the default space can be a GPU's.
void warm_up_files_without_plans(const Kokkos::DefaultExecutionSpace& exec);

template <class Exec>
void warm_up_files_without_plans(const Exec& /*exec*/) {}

}  // namespace vicinal::detail
