#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>

#include "support/problem.hpp"

// Runs a Problem through the public interface on each execution space. Tests that use it need no Kokkos header.
namespace vicinal::test {

enum class Output { padded, csr, edges, counts, allocating };
enum class CellForm { by_value, structs, matrices };

/// Where the pairs come from. All but the first take one set of points, and neither sort nor truncate.
enum class Route {
  search,
  verlet,
  trim,  ///< Of a search with a skin and no filter.
};

/// The ways to put one problem to the library, none of which may change the answer.
struct Form {
  Output output = Output::csr;
  bool single_precision = false;
  bool wide_integers = false;
  bool column_major = false;
  bool geometry = true;
  bool batch_vector = false;
  bool counts_on_device = false;
  CellForm cells = CellForm::by_value;  ///< Several cells are never passed by value.
  std::optional<std::int64_t> capacity =
      {};  ///< The width or length of the list. By default a little more than needed.
  std::optional<std::int64_t> rows = {};
  Route route = Route::search;
  bool packed_exclusions = false;
};

struct Outcome : Answer {
  std::map<std::string, std::int64_t> faults;  ///< By name: the capacity needed, or the offender.
  std::int64_t total = 0;
};

struct Backend {
  std::string name;

  /// Also checks that the list is consistent, that its padding is in place, and that nothing around it was written.
  std::function<Outcome(const Problem&, const Form&)> run;

  /// The pairs that for_each_neighbor sees, which have no shifts, and as counts those that reduce_neighbors sees.
  std::function<Outcome(const Problem&, const Form&)> visit;
};

inline void PrintTo(const Backend& backend, std::ostream* out) { *out << backend.name; }

std::vector<Backend> backends();

class OnEachBackend : public ::testing::TestWithParam<Backend> {
 protected:
  static Outcome run(const Problem& problem, const Form& form = {}) { return GetParam().run(problem, form); }

  /// Expects no fault, and the given pairs with the very bits of their vectors and distances.
  static void expect_answer(const Problem& problem, const Form& form, const Answer& expected);

  /// The same for the callbacks.
  static void expect_visits(const Problem& problem, const Form& form, const Answer& expected);

  /// Compares every kind of output with the oracle, and returns the oracle's answer.
  static Answer check(const Problem& problem, Form form = {});
};

#define VICINAL_ON_EACH_BACKEND(Suite)                                            \
  class Suite : public OnEachBackend {}; /* NOLINT(bugprone-macro-parentheses) */ \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(backends()), ::testing::PrintToStringParamName())

}  // namespace vicinal::test
