#pragma once

#include <cstdint>

#include "errors.hpp"
#include "gil.hpp"

namespace vicinal::python {

using Stream = std::uintptr_t;

/// A queue from the pool of its device, moved to a stream. Only a thread that holds the GIL may make or end one.
class Lease {
 public:
  Lease(std::int32_t device, Stream stream);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  /// Fills the pool, since making a queue during a capture would spoil that.
  static void reserve(std::int32_t device, int queues);

  /// The host's queues get so many from now on.
  static void set_threads(std::int64_t threads);

  vicinal_queue* queue = nullptr;

 private:
  std::int32_t device_;
  int threads_;
};

class Plan {
 public:
  static std::size_t bytes(std::int32_t kind, nb::handle capacity, std::int32_t on);

  /// Runs on `memory`, an array of int64. With None, it allocates and synchronises.
  Plan(std::int32_t kind, nb::handle capacity, std::int32_t on, Stream stream, nb::handle memory);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { vicinal_plan_destroy(handle); }

  /// Calls function(queue, plan, arguments...) without the GIL.
  template <class Function, class... Arguments>
  void run(Stream stream, Function function, const Arguments&... arguments) {
    const Lease lease(device, stream);
    check(without_gil([&] { return function(lease.queue, handle, arguments...); }));
  }

  /// Synchronises, and raises and clears any fault.
  void check_faults(Stream stream);

  /// The same after a run that only counted. Returns its number of pairs.
  std::int64_t check_counted(Stream stream);

  const std::int32_t device;
  vicinal_plan* handle = nullptr;

 protected:
  /// For a derived class that makes the handle.
  explicit Plan(std::int32_t on) : device(on) {}

 private:
  void raise_unless_ok(const Lease& lease, vicinal_result result, std::int64_t needed);

  nb::object memory_;
};

}  // namespace vicinal::python
