#pragma once

#include <map>
#include <string>

#include "support/problem.hpp"

// How a Problem is put to the library, and what comes back.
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
  bool list_has_counts = true;  ///< Without them, a truncating search need not meet all pairs.
};

struct Outcome : Answer {
  std::map<std::string, std::int64_t> faults;  ///< By name: the capacity needed, or the offender.
  std::int64_t total = 0;
};

}  // namespace vicinal::test
