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

template <class Kernel>
struct TeamOfOne {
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
struct OnBlocks {
  Kernel kernel;

  __device__ __forceinline__ void operator()(
      [[maybe_unused]] const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& block) const {
#ifdef __CUDA_ARCH__
    using Warps = Team<WarpLanes, typename Kernel::Shown>;
    __shared__ typename Kernel::template Scratch<WarpLanes> scratch[most_team_warps];
    __shared__ typename Warps::Shared shared;
    Warps team(block.team_rank(), block.team_size(), &shared);
    kernel.template run<WarpLanes>(block.league_rank(), team, scratch[team.member]);
    Warp::sync_team();
#endif
  }
};
#elif defined(VICINAL_EMULATED_WARP)
template <class Kernel>
struct OnEmulatedBlocks {
  Kernel kernel;
  int members;

  void operator()(std::int64_t task) const {
    using Warps = Team<WarpLanes, typename Kernel::Shown>;
    typename Kernel::template Scratch<WarpLanes> scratch[most_team_warps];
    typename Warps::Shared shared;
    emulation::run_team(members, [&] {
      Warps team(emulation::thread_in_team() / warp_threads, members, &shared);
      kernel.template run<WarpLanes>(task, team, scratch[team.member]);
    });
  }
};
#endif

/// Enqueues kernel.run<Lanes>(task, team, scratch) for each task and member. The team shows values of Kernel::Shown,
/// and has `members` where there are warps.
template <class Exec, class Kernel>
void launch_teams(const Exec& exec, const char* label, std::int64_t tasks, [[maybe_unused]] int members,
                  const Kernel& kernel) {
  if constexpr (has_warps<Exec>) {
#if defined(KOKKOS_ENABLE_CUDA)
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<warp_threads * most_team_warps, 1>>;
    if (tasks <= 0) return;
    enqueue(label, Policy(exec, static_cast<int>(tasks), members, warp_threads), OnBlocks<Kernel>{kernel});
#elif defined(VICINAL_EMULATED_WARP)
    launch(Queue<Exec>{exec}, label, tasks, OnEmulatedBlocks<Kernel>{kernel, members});
#endif
  } else {
    launch_lanes(Queue<Exec>{exec}, label, tasks, TeamOfOne<Kernel>{kernel});
  }
}

}  // namespace vicinal::detail
