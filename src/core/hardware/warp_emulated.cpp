// The scheduler of emulated warps. Each thread of the CPU keeps the fibers of one team. A fiber that has to wait
// resumes the next that is ready, and the last to reach an instruction works out the results of all and makes them
// ready again.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <memory>
#include <span>
#include <utility>

#include <vicinal/core/hardware/warp_emulated.hpp>

namespace vicinal::detail::emulation {
namespace {

using boost::context::fiber;

struct Thread {
  enum class State { finished, ready, at_instruction, at_barrier };

  fiber suspended;
  State state = State::finished;
  Instruction instruction = Instruction::sync;
  WarpBits among = 0;
  int from = 0;
  std::int64_t word = 0, result = 0;
};

using WarpThreads = std::span<Thread, warp_threads>;

/// The result of an instruction that gives all threads the same.
std::int64_t common_result(Instruction instruction, WarpThreads warp) {
  std::int64_t result = warp[0].word;
  for (int k = 1; k < warp_threads; ++k) {
    const std::int64_t word = warp[k].word;
    switch (instruction) {
      case Instruction::ballot: result |= word << k; break;
      case Instruction::add: result += word; break;
      case Instruction::min: result = std::min(result, word); break;
      case Instruction::max: result = std::max(result, word); break;
      case Instruction::bit_or: result |= word; break;
      default: return 0;
    }
  }
  return result;
}

std::int64_t threads_with(std::int64_t word, WarpThreads warp) {
  std::int64_t bits = 0;
  for (int k = 0; k < warp_threads; ++k) bits |= std::int64_t{warp[k].word == word} << k;
  return bits;
}

/// Does nothing unless all the threads that `own` waits for have come.
void complete_instruction(const Thread& own, WarpThreads warp) {
  const auto takes_part = [&](int k) { return (own.among >> k & 1) != 0; };
  for (int k = warp_threads - 1; k >= 0; --k) {
    const bool is_here = warp[k].state == Thread::State::at_instruction && warp[k].instruction == own.instruction &&
                         warp[k].among == own.among;
    if (takes_part(k) && !is_here) return;
  }
  const std::int64_t common = common_result(own.instruction, warp);
  for (int k = 0; k < warp_threads; ++k) {
    if (!takes_part(k)) continue;
    Thread& thread = warp[k];
    thread.state = Thread::State::ready;
    thread.result = own.instruction == Instruction::shuffle ? warp[thread.from].word
                    : own.instruction == Instruction::match ? threads_with(thread.word, warp)
                                                            : common;
  }
}

class Scheduler {
 public:
  /// Fibers that return by themselves need no exception to unwind them, which AddressSanitizer could not follow.
  ~Scheduler() {
    body_ = nullptr;
    for (int k = 0; k < started_; ++k) switch_to(k);
  }

  void run(int threads, const std::function<void()>& body) {
    body_ = &body;
    size_ = threads;
    for (; started_ < threads; ++started_) threads_[started_].suspended = new_fiber();
    for (Thread& thread : team()) thread.state = Thread::State::ready;
    switch_to(0);
    if (std::ranges::count(team(), Thread::State::finished, &Thread::state) < threads) {
      Kokkos::abort("vicinal: the threads of an emulated warp wait for each other in different places");
    }
  }

  int current() const { return current_; }

  std::int64_t execute(Instruction instruction, std::int64_t word, int from, WarpBits among) {
    Thread& own = threads_[current_];
    own.state = Thread::State::at_instruction;
    own.instruction = instruction;
    own.among = among;
    own.from = from;
    own.word = word;
    complete_instruction(own, WarpThreads(&own - current_ % warp_threads, warp_threads));
    yield();
    return own.result;
  }

  void sync_team() {
    threads_[current_].state = Thread::State::at_barrier;
    if (std::ranges::count(team(), Thread::State::at_barrier, &Thread::state) == size_) {
      for (Thread& thread : team()) thread.state = Thread::State::ready;
    }
    yield();
  }

 private:
  static constexpr int caller = most_team_warps * warp_threads;  ///< The place of the context that called run().
  static constexpr std::size_t stack_bytes = 1 << 20;

  std::span<Thread> team() { return {threads_.data(), static_cast<std::size_t>(size_)}; }

  fiber new_fiber() {
    return {std::allocator_arg, boost::context::protected_fixedsize_stack(stack_bytes), [this](fiber&& previous) {
              threads_[previous_].suspended = std::move(previous);
              for (; body_ != nullptr; yield()) {
                (*body_)();
                threads_[current_].state = Thread::State::finished;
              }
              previous_ = std::exchange(current_, caller);
              return std::move(threads_[caller].suspended);
            }};
  }

  /// Runs the next thread that is ready, which may be this one, or else goes back to the caller.
  void yield() {
    int next = current_;
    for (int step = 0; step < size_; ++step) {
      next = next + 1 == size_ ? 0 : next + 1;
      if (threads_[next].state == Thread::State::ready) return switch_to(next);
    }
    switch_to(caller);
  }

  void switch_to(int next) {
    if (next == current_) return;
    previous_ = std::exchange(current_, next);
    fiber previous = std::move(threads_[next].suspended).resume();
    threads_[previous_].suspended = std::move(previous);
  }

  std::array<Thread, caller + 1> threads_;
  const std::function<void()>* body_ = nullptr;
  int started_ = 0, size_ = 0, current_ = caller, previous_ = caller;
};

thread_local Scheduler scheduler;

}  // namespace

void run_team(int warps, const std::function<void()>& body) { scheduler.run(warps * warp_threads, body); }

int thread_in_team() { return scheduler.current(); }

std::int64_t execute(Instruction instruction, std::int64_t word, int from, WarpBits among) {
  return scheduler.execute(instruction, word, from, among);
}

void sync_team() { scheduler.sync_team(); }

}  // namespace vicinal::detail::emulation
