#pragma once

#include "support/backend.hpp"
#include "support/form.hpp"

namespace vicinal::test {

/// Runs a Problem through the public interface. Tests that use it need no Kokkos header.
class SearchTest : public OnEachBackend {
 protected:
  /// Also checks that the list is consistent, that its padding is in place, and that nothing around it was written.
  static Outcome run(const Problem& problem, const Form& form = {});

  /// The pairs that for_each_neighbor sees, which have no shifts, and as counts those that reduce_neighbors sees.
  static Outcome visit(const Problem& problem, const Form& form);

  /// Expects no fault, and the given pairs with the very bits of their vectors and distances.
  static void expect_answer(const Problem& problem, const Form& form, const Answer& expected);

  /// The same for the callbacks.
  static void expect_visits(const Problem& problem, const Form& form, const Answer& expected);

  /// Compares every kind of output with the oracle, and returns the oracle's answer.
  static Answer check(const Problem& problem, Form form = {});
};

}  // namespace vicinal::test
