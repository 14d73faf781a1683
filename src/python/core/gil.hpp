#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

// A daemon thread must not be inside the library when the process destroys Kokkos's statics, nor wait for the GIL in
// C++ when Python ends such threads. So an exit waits for the calls in flight, and later ones keep the GIL.
namespace vicinal::python {

/// The GIL guards these.
inline int calls_in_flight = 0;
inline bool is_exiting = false;

/// `work` must not throw.
template <class Work>
auto without_gil(const Work& work) {
  if (is_exiting) return work();
  ++calls_in_flight;
  const auto result = [&] {
    const nanobind::gil_scoped_release released;
    return work();
  }();
  --calls_in_flight;
  return result;
}

inline void prepare_for_exit() {
  is_exiting = true;
  while (calls_in_flight > 0) {
    const nanobind::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace vicinal::python
