#pragma once

#include <gtest/gtest.h>

#include "harmonics/call.hpp"
#include "harmonics/oracle.hpp"
#include "support/backend.hpp"

// Runs a Call through the public interface on each execution space.
namespace vicinal::test::harmonic {

/// The offenders, by the name of the fault.
using Faults = std::map<std::string, std::int64_t>;

struct Outcome {
  Results results;
  Faults faults;
};

/// The ways to make a call, none of which may change the results.
struct Manner {
  bool with_status = true;
  int threads = 0;  ///< For OpenMP. By default, all.
};

class HarmonicsTest : public OnEachBackend {
 protected:
  /// Also checks that nothing but the outputs was written.
  static Outcome run(const Call& call, const Manner& manner = {});
  static Doubles result(const Call& call, const std::string& name) { return run(call).results.at(name); }

  /// Expects the oracle's results, and just these faults.
  static void check(const Call& call, const Faults& faults = {}) {
    const Outcome outcome = run(call);
    EXPECT_EQ(mismatch(call, outcome.results), "");
    EXPECT_EQ(outcome.faults, faults) << "op " << static_cast<int>(call.op) << ", l_max " << call.l_max;
  }

  /// Holds a row-major call to the contract. The second differs from the first only in the values of its inputs.
  static void check_contract(const Call& call, const Call& next);
};

}  // namespace vicinal::test::harmonic
