#include "plan.hpp"

#include "structs.hpp"

namespace vicinal::python {

pools::Allocate PlanMemory::from(nb::handle allocate, std::int32_t device) {
  return [this, allocate, device](std::size_t bytes) {
    array = allocate(bytes);
    return borrow(array, "scratch", Access::write_new, device).data;
  };
}

Plan::Plan(std::int32_t kind, nb::handle capacity, std::int32_t on, Stream stream, nb::handle allocate)
    : pools::Plan(Lease(on, stream), kind, Given<vicinal_capacity>(capacity, on).value, from(allocate, on)) {}

Plan::Plan(ForOneCall tag, std::int32_t kind, nb::handle capacity, std::int32_t on, Stream stream, nb::handle allocate)
    : pools::Plan(tag, Lease(on, stream), kind, Given<vicinal_capacity>(capacity, on).value, from(allocate, on)) {}

void Plan::finish(Stream stream) {
  const Lease lease(device, stream);
  without_gil([&] { pools::Plan::finish(lease); });
}

std::int64_t Plan::finish_counting(Stream stream) {
  const Lease lease(device, stream);
  return without_gil([&] { return pools::Plan::finish_counting(lease); });
}

}  // namespace vicinal::python
