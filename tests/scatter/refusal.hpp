#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include <vicinal/core/error.hpp>

namespace vicinal::test {

/// Whether `call` throws an InvalidArgument that names `argument`.
inline ::testing::AssertionResult refuses(const std::string& argument, const std::function<void()>& call) {
  try {
    call();
  } catch (const InvalidArgument& error) {
    if (std::string(error.what()).find(argument) != std::string::npos) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << '"' << error.what() << "\" does not name " << argument;
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace vicinal::test
