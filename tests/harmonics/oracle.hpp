#pragma once

#include "harmonics/call.hpp"

// The right answers, in long double. They share neither code nor recursion with the library.
namespace vicinal::test::harmonic {

using Real = long double;

/// A right answer, and how far rounding may take a result from it.
struct Bounded {
  Real value = 0, slack = 0;
};
using Bounds = std::vector<Bounded>;

/// By the order of the derivative: (M), (3, M) and (3, 3, M). Those past `order` are empty.
using Exact = std::array<Bounds, 3>;
Exact exact_harmonics(const Vector& vector, int l_max, const HarmonicsOptions& options = {}, int order = 0,
                      bool wide = true);

/// Whether the call may let the inputs of each entry reach a result.
std::vector<bool> entries_in_use(const Call& call);

/// Describes the call and the first result that is wrong, or is empty. A result may be infinite only if the type cannot
/// hold the right answer, and is NaN if and only if it depends on a fault.
std::string mismatch(const Call& call, const Results& results);

}  // namespace vicinal::test::harmonic
