#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace vicinal {

/// The base of everything that vicinal throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument that the host can see to be wrong. Nothing was enqueued.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A launch, a capture or another call into the backend failed.
class BackendError : public Error {
 public:
  using Error::Error;
};

namespace detail {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// Throws InvalidArgument. The parts name the argument, its value and the remedy.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw InvalidArgument(concatenate(parts...));
}

}  // namespace detail
}  // namespace vicinal
