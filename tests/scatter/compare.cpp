#include <cmath>
#include <iomanip>
#include <sstream>

#include "scatter/runner.hpp"

namespace vicinal::test {
namespace {

template <class Allowed>
::testing::AssertionResult within(const Reals& actual, const Reals& expected, const Allowed& allowed) {
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  std::ostringstream text;
  int wrong = 0;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    const Real a = actual[k], b = expected[k];
    const bool right = std::isnan(b) ? std::isnan(a) : a == b || (std::isfinite(b) && std::abs(a - b) <= allowed(k));
    if (!right && ++wrong <= 3) text << std::setprecision(20) << "; element " << k << " is " << a << ", not " << b;
  }
  if (wrong == 0) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << wrong << " of " << actual.size() << " wrong" << text.str();
}

}  // namespace

::testing::AssertionResult same(const Reals& actual, const Reals& expected, Real tolerance) {
  return within(actual, expected, [&](std::size_t k) { return tolerance * std::abs(expected[k]); });
}

::testing::AssertionResult agrees(const Call& call, const Outcome& outcome, const Expected& expected) {
  if (!outcome.faults.empty()) {
    const auto& [name, offender] = *outcome.faults.begin();
    return ::testing::AssertionFailure() << name << " at " << offender << " in " << describe(call);
  }
  const Real rounding = epsilon_of(call.out.type) / 2, smallest = smallest_of(call.out.type);
  ::testing::AssertionResult result = within(outcome.out, expected.out, [&](std::size_t k) {
    return expected.slack[k] == 0 ? 0 : expected.slack[k] + rounding * std::abs(expected.out[k]) + smallest;
  });
  if (!result) return result << " in out of " << describe(call);
  if (is_extremum(call.op) && call.arg.given()) result = same(outcome.arg, expected.arg);
  if (!result) return result << " in arg of " << describe(call);
  return result;
}

}  // namespace vicinal::test
