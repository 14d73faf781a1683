#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

// The execution spaces as values. A test that runs on each is compiled once, and needs no Kokkos header.
namespace vicinal::test {

/// with_space() in support/spaces.hpp leads back to the type.
struct Backend {
  std::string name;
  bool on_host = false;
};

inline void PrintTo(const Backend& backend, std::ostream* out) { *out << backend.name; }

/// A GPU comes first, if there is one.
std::vector<Backend> backends();

using OnEachBackend = ::testing::TestWithParam<Backend>;

/// Declares a suite for TEST_P. The fixture derives from OnEachBackend.
#define VICINAL_ON_EACH_BACKEND(Suite, Fixture)                             \
  class Suite : public Fixture {}; /* NOLINT(bugprone-macro-parentheses) */ \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(backends()), ::testing::PrintToStringParamName())

}  // namespace vicinal::test
