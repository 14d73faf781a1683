#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>

namespace vicinal::test {

/// Gives the same draws with any standard library, so that a seed names one case.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double real(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  int integer(int lowest, int highest) { return lowest + static_cast<int>(real() * (highest - lowest + 1)); }
  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(engine_() >> 1) % end; }
  bool chance(double probability) { return real() < probability; }
  bool coin() { return below(2) == 0; }

  template <class Choices>
  typename Choices::value_type pick(const Choices& choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

/// How many seeds to try in place of the usual number: VICINAL_TEST_SEEDS percent of it, and at least one.
inline int seed_count(int usual) {
  const char* const percent = std::getenv("VICINAL_TEST_SEEDS");
  return percent != nullptr ? std::max((std::stoi(percent) * usual + 99) / 100, 1) : usual;
}

/// Whether no seeds are left out. Only then can a test expect its cases to add up to enough variety.
inline bool tries_all_seeds() { return seed_count(100) >= 100; }

/// Calls test(seed, random) for seed_count(usual) seeds from `first` on, and stops at a failure. `Source` is Random or
/// derives from it. A test with collective calls needs a plain loop instead, since no rank may stop alone.
template <class Source = Random, class Test>
void for_seeds(int first, int usual, const Test& test) {
  for (int seed = first; seed < first + seed_count(usual) && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Source random(seed);
    EXPECT_NO_THROW(test(seed, random));
  }
}

}  // namespace vicinal::test
