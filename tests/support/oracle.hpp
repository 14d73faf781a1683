#pragma once

#include "support/problem.hpp"

namespace vicinal::test {

/// The answer by brute force over all pairs and images, with a row for each position and each row in the order (j, S).
/// It shares no code with the library.
Answer brute_force(const Problem& problem);

}  // namespace vicinal::test
