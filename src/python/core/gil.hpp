#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

// No thread may be inside the library when the process forks, since the child would find Kokkos's locks taken for good.
// Nor may a daemon thread when the process destroys Kokkos's statics, or wait for the GIL in C++ when Python ends such
// threads. So a fork and an exit wait for the calls in flight, and meanwhile new ones keep the GIL.
namespace vicinal::python {

/// The GIL guards these.
inline int calls_in_flight = 0;
inline int holds = 0;

template <class Work>
auto without_gil(const Work& work) {
  if (holds > 0) return work();
  struct InFlight {
    InFlight() { ++calls_in_flight; }
    ~InFlight() { --calls_in_flight; }
  } const in_flight;
  const nanobind::gil_scoped_release released;
  return work();
}

inline void hold_calls() {
  ++holds;
  while (calls_in_flight > 0) {
    const nanobind::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// A child has none of the other threads that may have been about to fork.
inline void resume_calls(bool in_child) { holds = in_child || holds == 0 ? 0 : holds - 1; }

}  // namespace vicinal::python
