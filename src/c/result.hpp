#pragma once

#include <vicinal/vicinal.h>

#include <stdexcept>

namespace vicinal::c {

/// An error that names its own code, for those that this file cannot know.
class ErrorWithResult : public std::runtime_error {
 public:
  ErrorWithResult(vicinal_result its_result, const char* message) : runtime_error(message), result(its_result) {}

  vicinal_result result;
};

/// Inside a handler: the code of the exception in flight, whose text becomes this thread's message.
vicinal_result result_of_exception() noexcept;

/// The boundary that no exception crosses.
template <class Work>
vicinal_result guarded(const Work& work) noexcept {
  try {
    work();
    return VICINAL_OK;
  } catch (...) {
    return result_of_exception();
  }
}

}  // namespace vicinal::c
