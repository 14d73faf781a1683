#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>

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

/// Waits until the threads `among` of the caller's warp have all come with the same `instruction`. Returns the word of
/// each thread of the warp, for as long as the caller runs on.
const std::uint64_t* exchange(int instruction, std::uint64_t word, unsigned among);

/// Waits for all threads of the team.
void sync_team();

}  // namespace emulation

/// As that of warp_cuda.hpp.
struct Warp {
  static constexpr unsigned all = 0xffffffffU;
  static constexpr bool reduces_words = true;

  static int thread() { return emulation::thread_in_team() % warp_threads; }
  static void sync() { emulation::exchange(synchronise, 0, all); }
  static void sync_team() { emulation::sync_team(); }
  static bool any(bool flag) { return ballot(flag) != 0; }
  static unsigned ballot(bool flag) { return threads_with(1, emulation::exchange(vote, flag ? 1 : 0, all)); }
  static unsigned equal_to(std::int64_t value) { return threads_with(value, emulation::exchange(match, value, all)); }
  static int count(unsigned bits) { return std::popcount(bits); }

  template <class T>
  static T shuffle(T value, int from, unsigned among = all) {
    std::uint64_t word = 0;
    std::memcpy(&word, &value, sizeof(T));
    std::memcpy(&value, emulation::exchange(permute, word, among) + (from & (warp_threads - 1)), sizeof(T));
    return value;
  }
  template <class T>
  static T shuffle_up(T value, int distance) {
    return shuffle(value, thread() < distance ? thread() : thread() - distance);
  }
  template <class T>
  static T shuffle_xor(T value, int flip, unsigned among = all) {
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

  static int reduce_add(int value) { return static_cast<int>(reduce(static_cast<unsigned>(value), std::plus())); }
  static int reduce_min(int value) { return reduce(value, min<int>); }
  static int reduce_max(int value) { return reduce(value, max<int>); }
  static unsigned reduce_or(unsigned value) { return reduce(value, std::bit_or()); }

 private:
  enum Instruction { synchronise, vote, match, permute, reduction };

  static unsigned threads_with(std::uint64_t word, const std::uint64_t* words) {
    unsigned bits = 0;
    for (int other = 0; other < warp_threads; ++other) bits |= words[other] == word ? 1U << other : 0;
    return bits;
  }

  template <class Word, class Combine>
  static Word reduce(Word value, const Combine& combine) {
    const std::uint64_t* const words = emulation::exchange(reduction, static_cast<std::uint64_t>(value), all);
    return std::accumulate(words + 1, words + warp_threads, static_cast<Word>(words[0]),
                           [&](Word a, std::uint64_t b) { return combine(a, static_cast<Word>(b)); });
  }
};

}  // namespace vicinal::detail
