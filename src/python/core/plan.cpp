#include "plan.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <vector>

#include "structs.hpp"

namespace vicinal::python {
namespace {

struct IdleQueue {
  vicinal_queue* queue;
  int threads;
};

int wanted_threads = 0;  // 0 leaves the choice to OpenMP.

/// The queues are never destroyed, since their last stream may be gone.
std::vector<IdleQueue>& idle_queues(std::int32_t device) {
  static auto* const pools = new std::map<std::int32_t, std::vector<IdleQueue>>;
  return (*pools)[device];
}

}  // namespace

Lease::Lease(std::int32_t device, Stream stream) : device_(device), threads_(0) {
  if (auto& idle = idle_queues(device); idle.empty()) {
    check(vicinal_queue_create(device, nullptr, &queue));
  } else {
    queue = idle.back().queue;
    threads_ = idle.back().threads;
    idle.pop_back();
  }
  if (device != VICINAL_HOST) {
    check(vicinal_queue_set_stream(queue, reinterpret_cast<void*>(stream)));  // NOLINT(performance-no-int-to-ptr)
  } else if (threads_ != wanted_threads) {
    check(vicinal_queue_set_threads(queue, threads_ = wanted_threads));
  }
}

Lease::~Lease() {
  if (device_ != VICINAL_HOST) vicinal_queue_set_stream(queue, nullptr);
  idle_queues(device_).push_back({queue, threads_});
}

void Lease::reserve(std::int32_t device, int queues) {
  std::list<Lease> leases;
  for (int k = 0; k < queues; ++k) leases.emplace_back(device, 0);
}

void Lease::set_threads(std::int64_t threads) {
  if (threads != 1) {  // The library knows the limits.
    Lease lease(VICINAL_HOST, 0);
    check(vicinal_queue_set_threads(
        lease.queue, static_cast<std::int32_t>(std::clamp<std::int64_t>(threads, INT32_MIN, INT32_MAX))));
    lease.threads_ = static_cast<int>(threads);
  }
  wanted_threads = static_cast<int>(threads);
}

std::size_t Plan::bytes(std::int32_t kind, nb::handle capacity, std::int32_t on) {
  std::size_t needed = 0;
  check(vicinal_plan_bytes(Lease(on, 0).queue, kind, Given<vicinal_capacity>(capacity, on).get(), &needed));
  return needed;
}

Plan::Plan(std::int32_t kind, nb::handle capacity, std::int32_t on, Stream stream, nb::handle memory)
    : device(on), memory_(nb::borrow(memory)) {
  const Given<vicinal_capacity> sizes(capacity, device);
  const vicinal_array words = memory.is_none() ? vicinal_array{} : borrow(memory, "scratch", Access::read, device);
  const std::size_t size = words.shape[0] * sizeof(std::int64_t);
  const Lease lease(device, stream);
  check(without_gil([&] { return vicinal_plan_create(lease.queue, kind, sizes.get(), words.data, size, &handle); }));
}

void Plan::check_faults(Stream stream) {
  const Lease lease(device, stream);
  std::int64_t needed = 0;
  const vicinal_result result = without_gil([&] { return vicinal_plan_check(lease.queue, handle, &needed); });
  raise_unless_ok(lease, result, needed);
}

std::int64_t Plan::check_counted(Stream stream) {
  const Lease lease(device, stream);
  std::int64_t pairs = 0;
  raise_unless_ok(lease, without_gil([&] { return vicinal_check_counted(lease.queue, handle, &pairs); }), 0);
  return pairs;
}

void Plan::raise_unless_ok(const Lease& lease, vicinal_result result, std::int64_t needed) {
  if (result != VICINAL_DEVICE_FAULT) return check(result);
  const std::string message = last_message();
  check(vicinal_plan_clear(lease.queue, handle));
  check(vicinal_queue_wait(lease.queue));
  raise("DeviceFault", message, needed);
}

}  // namespace vicinal::python
