#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>

#include "scatter/oracle.hpp"
#include "scatter/problem.hpp"
#include "support/backend.hpp"

// Runs a Call through the public interface on each execution space. Tests that use it need no Kokkos header.
namespace vicinal::test {

/// The offenders, by the name of the fault.
using Faults = std::map<std::string, std::int64_t>;

struct Outcome {
  Reals out, arg;
  std::vector<char> bits;  ///< Of `out`.
  Faults faults;           ///< Since the last call, so those of the grouping come with the first.
};

/// The ways to hold a plan, none of which may change the answer.
struct Holding {
  bool roomy = false;                   ///< With capacity to spare, on poisoned memory of the test's.
  int threads = 0;                      ///< For OpenMP. By default, all.
  bool ungrouped = false;               ///< A SegmentReduction, for offsets of rank 1.
  std::int64_t atomic_bytes = 1 << 20;  ///< The capacity of an AtomicScatter.
};

/// A plan with its grouping. Each call also checks that nothing but the outputs was written.
using Runner = std::function<Outcome(const Call&)>;

Runner open_on(const Backend& backend, const Groups& groups, const Holding& holding = {});

/// Equal, where NaN equals NaN, or within a relative tolerance.
::testing::AssertionResult same(const Reals& actual, const Reals& expected, Real tolerance = 0);

/// No fault, the oracle's arg, and its values to within their slack and one rounding.
::testing::AssertionResult agrees(const Call& call, const Outcome& outcome, const Expected& expected);

class ScatterTest : public OnEachBackend {
 protected:
  static Runner open(const Groups& groups, const Holding& holding = {}) { return open_on(GetParam(), groups, holding); }
  static Outcome run(const Groups& groups, const Call& call) { return open(groups)(call); }

  static Outcome run(Op op, const Groups& groups, const Array& first, const Array& second = {},
                     const Options& options = {}) {
    return run(groups, call_of(op, groups, first, second, options));
  }

  static Outcome combine(Op op, const Groups& groups, const Array& source, const Reals& old) {
    Call call = call_of(op, groups, source, {}, {.combine = true});
    call.out.values = old;
    return run(groups, call);
  }

  static void check(const Groups& groups, const Call& call) {
    EXPECT_TRUE(agrees(call, run(groups, call), oracle(groups, call))) << describe(groups);
  }

  /// Holds the grouping and the call to the contract. The second pair differs from the first only in its values.
  static void check_contract(const Groups& groups, const Call& call, const Groups& next_groups, const Call& next_call);
};

}  // namespace vicinal::test
