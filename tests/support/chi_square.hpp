#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <map>

namespace vicinal::test {

/// Pearson's test of counts against probabilities, which a true distribution fails about once in 10^6 seeds. Outcomes
/// that are expected fewer than 5 times are pooled, and one without a probability must not occur.
template <class Outcome>
::testing::AssertionResult follows_distribution(const std::map<Outcome, int>& counts,
                                                const std::map<Outcome, double>& probabilities) {
  double total = 0, statistic = 0, classes = 0, rare_seen = 0, rare_expected = 0;
  for (const auto& [outcome, count] : counts) {
    if (!probabilities.contains(outcome)) return ::testing::AssertionFailure() << "an impossible outcome occurred";
    total += count;
  }
  for (const auto& [outcome, probability] : probabilities) {
    const double expected = probability * total, seen = counts.contains(outcome) ? counts.at(outcome) : 0;
    if (expected < 5) {
      rare_seen += seen;
      rare_expected += expected;
    } else {
      statistic += (seen - expected) * (seen - expected) / expected;
      ++classes;
    }
  }
  statistic += (rare_seen - rare_expected) * (rare_seen - rare_expected) / std::fmax(rare_expected, 1);
  const double spread = 2 / (9 * classes), limit = classes * std::pow(1 - spread + 4.75 * std::sqrt(spread), 3);
  if (statistic < limit) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "chi-square is " << statistic << " for " << classes << " classes";
}

}  // namespace vicinal::test
