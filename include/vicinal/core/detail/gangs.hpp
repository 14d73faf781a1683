#pragma once

#include <vicinal/core/detail/launch.hpp>

// For a task whose steps depend on each other, so that only more lanes can shorten it. On CUDA a gang is the warps of
// one block. Anywhere else it has one member.
namespace vicinal::detail {

inline constexpr int most_members = 8;

/// What one member knows of its gang, whose members show each other values of type T.
template <class Lanes, class T>
class Gang {
 public:
  using Board = T[2][most_members];

  const int member, members;

  VICINAL_INLINE Gang(int own, int all, Board* board) : member(own), members(all), board_(board) {}

  /// Waits for all members. Each of the first threads gets the value of the member with its number, and the other
  /// threads `rest`.
  VICINAL_INLINE T exchange(const T& mine, [[maybe_unused]] const T& rest) {
#ifdef __CUDA_ARCH__
    // Two boards in turn need only one barrier.
    turn_ ^= 1;
    if (Lanes::thread() == 0) (*board_)[turn_][member] = mine;
    __syncthreads();
    return Lanes::thread() < members ? (*board_)[turn_][Lanes::thread()] : rest;
#else
    return mine;
#endif
  }

 private:
  [[maybe_unused]] Board* board_;
  [[maybe_unused]] int turn_ = 0;
};

template <class Kernel>
struct GangOfOne {
  template <class Lanes>
  using Scratch = typename Kernel::template Scratch<Lanes>;

  Kernel kernel;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    Gang<Lanes, typename Kernel::Shown> gang(0, 1, nullptr);
    kernel.template run<Lanes>(task, gang, scratch);
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Kernel>
struct OnBlocks {
  Kernel kernel;

  __device__ __forceinline__ void operator()(
      [[maybe_unused]] const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& team) const {
#ifdef __CUDA_ARCH__
    using Warps = Gang<WarpLanes, typename Kernel::Shown>;
    __shared__ typename Kernel::template Scratch<WarpLanes> scratch[most_members];
    __shared__ typename Warps::Board board;
    Warps gang(team.team_rank(), team.team_size(), &board);
    kernel.template run<WarpLanes>(team.league_rank(), gang, scratch[gang.member]);
    __syncthreads();
#endif
  }
};
#endif

/// Enqueues kernel.run<Lanes>(task, gang, scratch) for each task and member. The gang shows values of Kernel::Shown,
/// and has `members` on CUDA.
template <class Exec, class Kernel>
void launch_gangs(const Exec& exec, const char* label, std::int64_t tasks, [[maybe_unused]] int members,
                  const Kernel& kernel) {
  if constexpr (is_cuda<Exec>) {
#ifdef KOKKOS_ENABLE_CUDA
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<32 * most_members, 1>>;
    if (tasks > 0) enqueue(label, Policy(exec, static_cast<int>(tasks), members, 32), OnBlocks<Kernel>{kernel});
#endif
  } else {
    launch_lanes(Queue<Exec>{exec}, label, tasks, GangOfOne<Kernel>{kernel});
  }
}

}  // namespace vicinal::detail
