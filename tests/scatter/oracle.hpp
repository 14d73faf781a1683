#pragma once

#include <functional>

#include "scatter/problem.hpp"

// Plain serial loops in long double and 128-bit integers, which share no code with the library.
namespace vicinal::test {

/// One group of one feature. Its numbers count through Array::values.
struct Members {
  std::int64_t slot;                           ///< In an array with a value for each group.
  std::int64_t first, stride;                  ///< Of the axis, in an array with a value for each entry.
  const std::vector<std::int64_t>& positions;  ///< Along the axis, in rising order.

  std::int64_t size() const { return std::ssize(positions); }
  std::int64_t operator[](std::int64_t member) const { return first + positions[member] * stride; }
};

/// Visits each group of each feature of a source of this shape. An index out of range is skipped.
void for_each_group(const Groups& groups, const Shape& entries, const Options& options,
                    const std::function<void(const Members&)>& visit);

struct Expected {
  Reals out;
  Reals slack;  ///< The error that arithmetic in float or double may add, before the result is rounded to its type.
  Reals arg;
};

/// For calls whose integer results fit their type.
Expected oracle(const Groups& groups, const Call& call);

/// The result of counts().
Array oracle_counts(const Groups& groups);

}  // namespace vicinal::test
