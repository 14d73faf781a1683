#pragma once

#include <vicinal/vicinal.h>

namespace vicinal::c {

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
