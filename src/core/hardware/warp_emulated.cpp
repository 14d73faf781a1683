// The scheduler of emulated warps. Each thread of the CPU keeps the fibers of one team, and resumes those that are
// ready in turn. The last fiber to reach an instruction makes the others ready again.

#include <Kokkos_Core.hpp>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <memory>
#include <utility>
#include <vector>

#include <vicinal/core/hardware/warp_emulated.hpp>

namespace vicinal::detail::emulation {
namespace {

using boost::context::fiber;

constexpr int team_barrier = -1;
constexpr std::size_t stack_bytes = 1 << 20;

struct Thread {
  enum class State { finished, ready, waiting };

  fiber suspended;
  State state = State::finished;
  int instruction = 0;
  unsigned among = 0;

  /// A thread may offer its next word before the others have read its last.
  std::uint64_t offered = 0;
};

class Team {
 public:
  /// Fibers that return by themselves need no exception to unwind them, which AddressSanitizer could not follow.
  ~Team() {
    body_ = nullptr;
    for (Thread& thread : threads_) static_cast<void>(std::move(thread.suspended).resume());
  }

  void run(int threads, const std::function<void()>& body) {
    body_ = &body;
    size_ = unfinished_ = threads;
    while (std::ssize(threads_) < threads) add_thread();
    for (int k = 0; k < threads; ++k) threads_[k].state = Thread::State::ready;
    while (unfinished_ > 0) {
      bool any_ran = false;
      for (current_ = 0; current_ < threads; ++current_) {
        Thread& thread = threads_[current_];
        if (thread.state != Thread::State::ready) continue;
        any_ran = true;
        thread.suspended = std::move(thread.suspended).resume();
      }
      if (!any_ran) Kokkos::abort("vicinal: the threads of an emulated warp wait for each other in different places");
    }
  }

  int current() const { return current_; }

  const std::uint64_t* exchange(int instruction, std::uint64_t word, unsigned among) {
    const int first = current_ / warp_threads * warp_threads;
    std::uint64_t* const words = exchanged_.data() + first;
    threads_[current_].offered = word;
    const auto takes_part = [&](int k) { return (among >> (k - first) & 1) != 0; };
    if (arrive(instruction, among, first, first + warp_threads, takes_part)) {
      for (int k = first; k < first + warp_threads; ++k) {
        if (takes_part(k)) exchanged_[k] = threads_[k].offered;
      }
    }
    yield();
    return words;
  }

  void sync() {
    arrive(team_barrier, 0, 0, size_, [](int /*thread*/) { return true; });
    yield();
  }

 private:
  void add_thread() {
    threads_.emplace_back().suspended =
        fiber(std::allocator_arg, boost::context::protected_fixedsize_stack(stack_bytes), [this](fiber&& scheduler) {
          for (scheduler_ = std::move(scheduler); body_ != nullptr; yield()) {
            (*body_)();
            threads_[current_].state = Thread::State::finished;
            --unfinished_;
          }
          return std::move(scheduler_);
        });
  }

  /// Whether the current thread is the last of those that take part. If so, all of them are ready again.
  template <class TakesPart>
  bool arrive(int instruction, unsigned among, int first, int end, const TakesPart& takes_part) {
    Thread& own = threads_[current_];
    own.state = Thread::State::waiting;
    own.instruction = instruction;
    own.among = among;
    for (int k = end - 1; k >= first; --k) {  // The last threads are the likeliest to be missing.
      const Thread& other = threads_[k];
      const bool is_here =
          other.state == Thread::State::waiting && other.instruction == instruction && other.among == among;
      if (takes_part(k) && !is_here) return false;
    }
    for (int k = first; k < end; ++k) {
      if (takes_part(k)) threads_[k].state = Thread::State::ready;
    }
    return true;
  }

  void yield() {
    fiber back = std::move(scheduler_).resume();
    scheduler_ = std::move(back);
  }

  std::vector<Thread> threads_;
  std::array<std::uint64_t, std::size_t{most_team_warps} * warp_threads> exchanged_ = {};
  fiber scheduler_;
  const std::function<void()>* body_ = nullptr;
  int size_ = 0, unfinished_ = 0, current_ = 0;
};

thread_local Team team;

}  // namespace

void run_team(int warps, const std::function<void()>& body) { team.run(warps * warp_threads, body); }

int thread_in_team() { return team.current(); }

const std::uint64_t* exchange(int instruction, std::uint64_t word, unsigned among) {
  return team.exchange(instruction, word, among);
}

void sync_team() { team.sync(); }

}  // namespace vicinal::detail::emulation
