#pragma once

#include <cstdint>

#include "../../pools/plans.hpp"
#include "errors.hpp"
#include "gil.hpp"

namespace vicinal::python {

using Stream = std::uintptr_t;

/// Only a thread that holds the GIL may make or end one, so that a fork never finds the pool locked.
struct Lease : pools::Lease {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Lease(std::int32_t on, Stream stream) : pools::Lease(on, reinterpret_cast<void*>(stream)) {}
};

/// The array of the caller's framework that a plan runs on. As a base, it is made before the plan and outlives it.
struct PlanMemory {
  /// allocate(bytes) gives the array.
  pools::Allocate from(nb::handle allocate, std::int32_t device);

  nb::object array;
};

class Plan : private PlanMemory, public pools::Plan {
 public:
  /// As those of pools::Plan, with a dict for the capacity.
  Plan(std::int32_t kind, nb::handle capacity, std::int32_t on, Stream stream, nb::handle allocate);
  Plan(ForOneCall tag, std::int32_t kind, nb::handle capacity, std::int32_t on, Stream stream, nb::handle allocate);

  /// Calls function(queue, plan, arguments...) without the GIL.
  template <class Function, class... Arguments>
  void run(Stream stream, Function function, const Arguments&... arguments) {
    const Lease lease(device, stream);
    without_gil([&] { pools::Plan::run(lease, function, arguments...); });
  }

  void finish(Stream stream);
  std::int64_t finish_counting(Stream stream);

 protected:
  explicit Plan(std::int32_t on) : pools::Plan(on) {}
};

}  // namespace vicinal::python
