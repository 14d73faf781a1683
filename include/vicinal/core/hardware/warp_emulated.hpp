#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>

#include <vicinal/core/hardware/tuning.hpp>

#define VICINAL_WARP inline
#define VICINAL_WARP_CALL inline

// Warps on a CPU, so that a machine without a GPU can test the GPU's code paths, and under the sanitizers. Each thread
// of a warp is a fiber, which runs by itself until it meets an instruction that needs other threads. So code that
// counts on lock step without a sync() fails here, and threads that disagree on their next such instruction end the
// program.
namespace vicinal::detail {
namespace emulation {

/// Calls body() on each thread of a team of so many warps, and returns when all have finished.
void run_team(int warps, const std::function<void()>& body);

/// The calling thread's number in its team.
int thread_in_team();

enum class Instruction { sync, ballot, match, shuffle, add, min, max, bit_or };

/// Waits until the threads `among` of the caller's warp have all come with the same instruction, and returns the
/// caller's result. A shuffle gives it the word of the thread `from`.
std::int64_t execute(Instruction instruction, std::int64_t word, int from, WarpBits among);

/// Waits for all threads of the team.
void sync_team();

}  // namespace emulation

/// As that of warp_cuda.hpp.
struct Warp {
  static constexpr WarpBits all = ~WarpBits{0};
  static constexpr bool reduces_words = true;

  static int thread() { return emulation::thread_in_team() % warp_threads; }
  static void sync() { execute(Instruction::sync, 0); }
  static void sync_team() { emulation::sync_team(); }
  static bool any(bool flag) { return ballot(flag) != 0; }
  static WarpBits ballot(bool flag) { return execute(Instruction::ballot, flag ? 1 : 0); }
  static WarpBits equal_to(std::int64_t value) { return execute(Instruction::match, value); }
  static int count(WarpBits bits) { return std::popcount(bits); }
  static unsigned funnel_shift(unsigned high, unsigned low, int count) { return high << count | low >> (32 - count); }

  template <class T>
  static T shuffle(T value, int from, WarpBits among = all) {
    std::int64_t word = 0;
    std::memcpy(&word, &value, sizeof(T));
    word = emulation::execute(Instruction::shuffle, word, from & (warp_threads - 1), among);
    std::memcpy(&value, &word, sizeof(T));
    return value;
  }
  template <class T>
  static T add_from_below(T value, int distance) {
    const T other = shuffle(value, thread() - distance);
    return thread() >= distance ? value + other : value;
  }
  template <class T>
  static T shuffle_xor(T value, int flip, WarpBits among = all) {
    return shuffle(value, thread() ^ flip, among);
  }

  template <class T>
  static T min(T a, T b) {
    return b < a || a != a ? b : a;  // NOLINT(misc-redundant-expression): a NaN loses, as on CUDA.
  }
  template <class T>
  static T max(T a, T b) {
    return b > a || a != a ? b : a;  // NOLINT(misc-redundant-expression)
  }

  static int reduce_add(int value) { return static_cast<int>(execute(Instruction::add, value)); }
  static int reduce_min(int value) { return static_cast<int>(execute(Instruction::min, value)); }
  static int reduce_max(int value) { return static_cast<int>(execute(Instruction::max, value)); }
  template <class Word>
  static Word reduce_or(Word value) {
    return static_cast<Word>(execute(Instruction::bit_or, static_cast<std::int64_t>(value)));
  }

 private:
  using Instruction = emulation::Instruction;

  static WarpBits execute(Instruction instruction, std::int64_t word) {
    return static_cast<WarpBits>(emulation::execute(instruction, word, 0, all));
  }
};

}  // namespace vicinal::detail
