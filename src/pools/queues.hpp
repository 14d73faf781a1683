#pragma once

#include <vicinal/vicinal.h>

#include <cstdint>

#include "failure.hpp"

// Making a queue allocates, which is slow and would spoil a capture. So calls borrow theirs from a pool.
namespace vicinal::pools {

/// A queue of a device, moved to a stream for as long as this lives.
class Lease {
 public:
  /// Throws a CaptureError if the stream is in a capture and the pool has no queue for it.
  Lease(std::int32_t its_device, void* stream);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  /// Throws a CaptureError in a capture. The reason completes "this call cannot be captured, because".
  void need_eager(const char* reason) const;

  const std::int32_t device;
  const bool is_capturing;
  vicinal_queue* queue = nullptr;

 private:
  int threads_ = 0;
};

/// The host's queues get so many from now on.
void set_threads(std::int64_t threads);

/// A fork waits for the calls that hold one of these, since its child would find the library's locks taken for good.
class CallInFlight {
 public:
  CallInFlight();
  CallInFlight(const CallInFlight&) = delete;
  CallInFlight& operator=(const CallInFlight&) = delete;
  ~CallInFlight();
};

/// Waits for the calls in flight, and holds back those of other threads until resume_calls().
void hold_calls();
void resume_calls();

}  // namespace vicinal::pools
