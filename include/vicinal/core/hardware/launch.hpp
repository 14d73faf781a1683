#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstdint>

#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/hardware/device.hpp>
#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/core/hardware/tuning.hpp>

// Every kernel of the library starts here, which keeps each one labelled, gated, checked and safe to capture.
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

/// Where and whether the kernels of one operation run.
template <class Exec>
struct Queue {
  const Exec& exec;
  Gate gate = {};
};

/// The Scratch of a lanes kernel that needs none.
struct NoScratch {};

template <class Kernel>
struct OnThreads {
  Kernel kernel;
  Gate gate;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    if (gate.open()) kernel(item);
  }
};

template <class Kernel, class Lanes>
struct OnLanes {
  Kernel kernel;
  Gate gate;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t task) const {
    if (!gate.open()) return;
    typename Kernel::template Scratch<Lanes> scratch;
#ifdef VICINAL_EMULATED_WARP
    emulation::run_team(1, [&] { kernel.template run<Lanes>(task, scratch); });
#else
    kernel.template run<Lanes>(task, scratch);
#endif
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
    if (!gate.open()) return;
    __shared__ typename Kernel::template Scratch<WarpLanes> scratch;
    kernel.template run<WarpLanes>(team.league_rank(), scratch);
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
    return resident_warps(sizeof(typename Kernel::template Scratch<WarpShape>));
  }
}

template <class Policy, class Functor>
void enqueue(const char* label, const Policy& policy, const Functor& functor) {
  // Without the hint from 512 bytes, and with it from 4096, Kokkos passes a closure through constant memory and waits
  // for an event, which no graph can capture.
  static_assert(sizeof(Functor) + sizeof(Policy) <= 3584, "this kernel's arguments are too large to capture");
  const auto light = Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
  check_launches<typename Policy::execution_space>(label, [&] { Kokkos::parallel_for(label, light, functor); });
}

/// Enqueues kernel(item) for each item in [0, items).
template <class Exec, class Kernel>
void launch(const Queue<Exec>& queue, const char* label, std::int64_t items, const Kernel& kernel) {
  if (items <= 0) return;
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<256>>;
  enqueue(label, Policy(queue.exec, 0, items), OnThreads<Kernel>{kernel, queue.gate});
}

/// Enqueues kernel.run<Lanes>(task, scratch) for each task in [0, tasks), each on one set of lanes with an
/// uninitialised Kernel::Scratch<Lanes> in fast memory. Tasks may differ in cost.
template <class Exec, class Kernel>
void launch_lanes(const Queue<Exec>& queue, const char* label, std::int64_t tasks, const Kernel& kernel) {
  if (tasks <= 0) return;
  if constexpr (is_cuda<Exec>) {
#ifdef KOKKOS_ENABLE_CUDA
    // The bound only caps the registers. Asking for many blocks instead would make Kokkos refuse the launch on a GPU
    // with less shared memory.
    constexpr int warps = wanted_warps<Kernel>();
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<warp_threads * warps, 1>>;
    enqueue(label, Policy(queue.exec, static_cast<int>(tasks), 1, warp_threads), OnWarps<Kernel>{kernel, queue.gate});
#endif
  } else {
#ifdef VICINAL_EMULATED_WARP
    using Lanes = WarpLanes;
#else
    using Lanes = std::conditional_t<runs_on_host<Exec>, HostLanes, PortableLanes>;
#endif
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>, Kokkos::Schedule<Kokkos::Dynamic>>;
    enqueue(label, Policy(queue.exec, 0, tasks, Kokkos::ChunkSize(1)), OnLanes<Kernel, Lanes>{kernel, queue.gate});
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

/// For a source file whose kernels run without a plan: has capture() warm it up. Only for the initialiser of a static
/// variable, so that the list of such files is fixed once the program is loaded.
bool warm_up_before_captures(void (*warm_up)(const Kokkos::DefaultExecutionSpace&)) noexcept;

/// Warms up the files on that list. Only the default space can be a GPU's.
void warm_up_files_without_plans(const Kokkos::DefaultExecutionSpace& exec);

template <class Exec>
void warm_up_files_without_plans(const Exec& /*exec*/) {}

VICINAL_INLINE constexpr std::int64_t blocks_of(std::int64_t items, std::int64_t block) {
  return (items + block - 1) / block;
}

}  // namespace vicinal::detail
