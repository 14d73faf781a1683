#pragma once

#include <vicinal/core/hardware/launch.hpp>

// For a task whose steps depend on each other, so that only more lanes can shorten it. Where there are warps, a team is
// up to most_team_warps of them, as in one block of CUDA. Anywhere else it has one member.
namespace vicinal::detail {

/// What one member knows of its team, whose members show each other values of type T.
template <class Lanes, class T>
class Team {
 public:
  using Shared = T[2][most_team_warps];

  const int member, members;

  VICINAL_INLINE Team(int own, int all, Shared* shared) : member(own), members(all), shared_(shared) {}

  /// Waits for all members, which then see what the others have written.
  VICINAL_INLINE void sync() const {
#ifdef VICINAL_HAS_WARP_LANES
    if constexpr (Lanes::threads > 1) Warp::sync_team();
#endif
  }

  /// Calls f(k) for each k in [0, n) on all lanes of one member, and then sync().
  template <class F>
  VICINAL_INLINE void share_tasks(int n, const F& f) const {
    VICINAL_ROLLED
    for (int k = member; k < n; k += members) f(k);
    sync();
  }

  /// The same with one thread for each k.
  template <class F>
  VICINAL_INLINE void share_items(int n, const F& f) const {
    share_tasks(static_cast<int>(blocks_of(n, Lanes::threads)), [&](int pack) VICINAL_HOT {
      if (const int k = pack * Lanes::threads + Lanes::thread(); k < n) f(k);
      Lanes::sync();
    });
  }

  /// Waits for all members. Each of the first threads gets the value of the member with its number, and the other
  /// threads `rest`.
  VICINAL_INLINE T exchange(const T& mine, [[maybe_unused]] const T& rest) {
#ifdef VICINAL_HAS_WARP_LANES
    // Two buffers in turn need only one barrier.
    turn_ ^= 1;
    if (Lanes::thread() == 0) (*shared_)[turn_][member] = mine;
    Warp::sync_team();
    return Lanes::thread() < members ? (*shared_)[turn_][Lanes::thread()] : rest;
#else
    return mine;
#endif
  }

 private:
  [[maybe_unused]] Shared* shared_;
  [[maybe_unused]] int turn_ = 0;
};

/// A kernel may state that its members have one Scratch between them, and how many of its teams should fit on a
/// multiprocessor.
template <class Kernel>
inline constexpr bool shares_scratch = requires { requires Kernel::shares_scratch; };

template <class Kernel>
inline constexpr int resident_teams = 1;
template <class Kernel>
  requires requires { Kernel::resident_teams; }
inline constexpr int resident_teams<Kernel> = Kernel::resident_teams;

template <class Kernel>
struct TeamOfOne {
  static constexpr bool gains_from_wide_lanes = requires { requires Kernel::gains_from_wide_lanes; };

  template <class Lanes>
  using Scratch = typename Kernel::template Scratch<Lanes>;

  Kernel kernel;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    Team<Lanes, typename Kernel::Shown> team(0, 1, nullptr);
    kernel.template run<Lanes>(task, team, scratch);
  }
};

#if defined(KOKKOS_ENABLE_CUDA)
template <class Kernel>
__global__ void __launch_bounds__(warp_threads* Kernel::most_members, resident_teams<Kernel>)
    run_teams(const __grid_constant__ Kernel kernel, Gate gate) {
#ifdef __CUDA_ARCH__
  if (!enter_kernel(gate)) return;
  using Warps = Team<WarpLanes, typename Kernel::Shown>;
  __shared__ typename Kernel::template Scratch<WarpLanes> scratch[shares_scratch<Kernel> ? 1 : Kernel::most_members];
  __shared__ typename Warps::Shared shared;
  // The reduction tells nvcc that all threads of the warp have the same number.
  Warps team(WarpLanes::greatest(static_cast<int>(threadIdx.y)), static_cast<int>(blockDim.y), &shared);
  kernel.template run<WarpLanes>(blockIdx.x, team, scratch[shares_scratch<Kernel> ? 0 : team.member]);
#endif
}
#elif defined(VICINAL_EMULATED_WARP)
template <class Kernel>
struct OnEmulatedBlocks {
  Kernel kernel;
  int members;

  void operator()(std::int64_t task) const {
    using Warps = Team<WarpLanes, typename Kernel::Shown>;
    typename Kernel::template Scratch<WarpLanes> scratch[shares_scratch<Kernel> ? 1 : Kernel::most_members];
    typename Warps::Shared shared;
    emulation::run_team(members, [&] {
      Warps team(emulation::thread_in_team() / warp_threads, members, &shared);
      kernel.template run<WarpLanes>(task, team, scratch[shares_scratch<Kernel> ? 0 : team.member]);
    });
  }
};
#endif

/// Enqueues kernel.run<Lanes>(task, team, scratch) for each task and member. The team shows values of Kernel::Shown,
/// and has `members` where there are warps, which are at most Kernel::most_members.
template <class Exec, class Kernel>
void launch_teams(const Queue<Exec>& queue, const char* label, std::int64_t tasks, [[maybe_unused]] int members,
                  const Kernel& kernel) {
  if constexpr (has_warps<Exec>) {
#if defined(KOKKOS_ENABLE_CUDA)
    if (tasks <= 0) return;
    enqueue_as_kokkos(queue.exec, label, [&] {
      run_teams<<<static_cast<unsigned>(tasks), dim3(warp_threads, members), 0, queue.exec.cuda_stream()>>>(kernel,
                                                                                                            queue.gate);
    });
#elif defined(VICINAL_EMULATED_WARP)
    launch(queue, label, tasks, OnEmulatedBlocks<Kernel>{kernel, members});
#endif
  } else {
    launch_lanes(queue, label, tasks, TeamOfOne<Kernel>{kernel});
  }
}

}  // namespace vicinal::detail
