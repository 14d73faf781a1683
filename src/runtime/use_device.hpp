#pragma once

#include <Kokkos_Core.hpp>

#include <vicinal/core/hardware/device.hpp>

namespace vicinal::detail {

/// The calling thread's current CUDA device.
struct CurrentDevice {
#ifdef KOKKOS_ENABLE_CUDA
  static int get() {
    int ordinal = 0;
    check_cuda(cudaGetDevice(&ordinal), "asking for the current device");
    return ordinal;
  }
  static bool set(int ordinal) noexcept { return cudaSetDevice(ordinal) == cudaSuccess; }
#else
  static int get() { return 0; }
  static bool set(int /*ordinal*/) noexcept { return false; }
#endif
};

/// Makes a device current while it lives, since Kokkos would do so and leave it. A negative ordinal does nothing.
template <class Current = CurrentDevice>
class UseDevice {
 public:
  explicit UseDevice(int ordinal) : ordinal_(ordinal), before_(ordinal < 0 ? ordinal : Current::get()) {
    if (ordinal_ != before_) Current::set(ordinal_);  // Whatever needs the device reports a failure.
  }
  UseDevice(const UseDevice&) = delete;
  UseDevice& operator=(const UseDevice&) = delete;
  ~UseDevice() {
    if (ordinal_ != before_) Current::set(before_);
  }

 private:
  int ordinal_, before_;
};

}  // namespace vicinal::detail
