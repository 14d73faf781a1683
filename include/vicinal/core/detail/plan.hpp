#pragma once

#include <cstddef>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/status.hpp>

namespace vicinal::detail {

/// Every plan's memory begins with its status.
inline Status status_in(const Workspace& workspace) { return Status(Arena(workspace.block()).take<StatusReport>(1)); }

/// A plan's memory, once `exec` is known to be on the plan's device. The status is already taken.
template <class Exec>
Arena memory_for(const Exec& exec, const Workspace& workspace) {
  Arena memory(workspace.block());
  check_same_device(device_of(exec), workspace.device());
  memory.take<StatusReport>(1);
  return memory;
}

/// Memory from a front end that orders its work by streams.
struct LentMemory {
  Array bytes;
};

/// What all plans share. A plan holds all scratch memory and the status, and belongs to a device: it runs on any
/// instance of that device, on one at a time. It can be moved, but not copied.
//
// `Compiled` is the part of the operation that is compiled into the library. It has a type Capacity, a `label` for the
// memory, and
//   lay_out(arena, capacity)             checks the capacity, and takes all scratch from the arena
//   prepare(exec, arena, capacity)       warms up each source file that launches, and enqueues any initialisation
template <class Exec, class Compiled>
class Plan {
 public:
  /// The struct that states the largest problem that the plan takes.
  using Capacity = typename Compiled::Capacity;

  /// Allocates the scratch for `capacity` on the device of `exec`, and synchronises.
  Plan(const Exec& exec, const Capacity& capacity)
      : capacity_(capacity), workspace_(exec, Compiled::label, bytes_needed(capacity)) {
    prepare(exec);
  }

  /// Runs on the caller's memory: a contiguous View of at least bytes_needed() bytes, which must outlive the plan.
  template <WritableView Bytes>
    requires(sizeof(typename Bytes::value_type) == 1)
  Plan(const Exec& exec, const Capacity& capacity, const Bytes& memory)
      : capacity_(capacity), workspace_(device_of(exec), array_of(memory), bytes_needed(capacity)) {
    prepare(exec);
  }

  /// The same without synchronising, so another instance must wait for `exec` before it runs the plan.
  Plan(const Exec& exec, const Capacity& capacity, const LentMemory& memory)
      : capacity_(capacity), workspace_(device_of(exec), memory.bytes, bytes_needed(capacity)) {
    enqueue_preparation(exec);
  }

  /// The size in bytes of the memory of a plan, which depends on nothing but its capacity.
  static std::size_t bytes_needed(const Capacity& capacity) {
    Arena counter;
    counter.take<StatusReport>(1);
    Compiled::lay_out(counter, capacity);
    return counter.bytes();
  }

  /// The faults of all runs since it was last cleared.
  Status status() const { return status_in(workspace_); }

  /// The capacity that the plan was made with.
  const Capacity& capacity() const { return capacity_; }

  friend const Workspace& workspace_of(const Plan& plan) { return plan.workspace_; }

 private:
  void enqueue_preparation(const Exec& exec) const {
    Compiled::prepare(exec, memory_for(exec, workspace_), capacity_);
    status().clear(exec);
  }

  void prepare(const Exec& exec) const {
    enqueue_preparation(exec);
    // The plan may run on another instance next, which would not wait for this one.
    exec.fence("vicinal::plan::prepare");
  }

  Capacity capacity_;
  Workspace workspace_;
};

}  // namespace vicinal::detail
