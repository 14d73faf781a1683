#include "queues.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace vicinal::pools {
namespace {

struct IdleQueue {
  vicinal_queue* queue;
  int threads;
};

struct IdleQueues {
  std::mutex mutex;
  std::map<std::int32_t, std::vector<IdleQueue>> by_device;
};

/// The queues are never destroyed, since their last stream may be gone.
IdleQueues& idle_queues() {
  static auto* const queues = new IdleQueues;
  return *queues;
}

IdleQueue take_idle_queue(std::int32_t device) {
  const std::lock_guard lock(idle_queues().mutex);
  std::vector<IdleQueue>& idle = idle_queues().by_device[device];
  if (idle.empty()) return {nullptr, 0};
  const IdleQueue last = idle.back();
  idle.pop_back();
  return last;
}

std::atomic<int> wanted_threads = 0;  // 0 leaves the choice to OpenMP.
std::atomic<int> calls_in_flight = 0;
std::atomic<std::thread::id> holder;

void pause() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

}  // namespace

Lease::Lease(std::int32_t its_device, void* stream)
    : device(its_device), is_capturing(stream != nullptr && vicinal_stream_is_capturing(stream) != 0) {
  const IdleQueue idle = take_idle_queue(device);
  queue = idle.queue;
  threads_ = idle.threads;
  if (queue == nullptr) {
    need_eager("it is the first of vicinal on this GPU; call it once before the capture");
    check(vicinal_queue_create(device, nullptr, &queue));
  }
  if (device != VICINAL_HOST) {
    check(vicinal_queue_set_stream(queue, stream));
  } else if (threads_ != wanted_threads) {
    check(vicinal_queue_set_threads(queue, threads_ = wanted_threads));
  }
}

Lease::~Lease() {
  if (device != VICINAL_HOST) vicinal_queue_set_stream(queue, nullptr);
  const std::lock_guard lock(idle_queues().mutex);
  idle_queues().by_device[device].push_back({queue, threads_});
}

void Lease::need_eager(const char* reason) const {
  if (is_capturing) throw Failure("CaptureError", std::string("this call cannot be captured, because ") + reason);
}

void set_threads(std::int64_t threads) {
  if (threads != 1) {  // The library knows the limits.
    vicinal_queue* trial = nullptr;
    check(vicinal_queue_create(VICINAL_HOST, nullptr, &trial));
    const vicinal_result result =
        vicinal_queue_set_threads(trial, static_cast<std::int32_t>(std::min<std::int64_t>(threads, INT32_MAX)));
    vicinal_queue_destroy(trial);
    check(result);
  }
  wanted_threads = static_cast<int>(threads);
}

CallInFlight::CallInFlight() {
  const auto is_held = [] {
    const std::thread::id id = holder;
    return id != std::thread::id() && id != std::this_thread::get_id();
  };
  for (++calls_in_flight; is_held(); ++calls_in_flight) {
    --calls_in_flight;
    while (is_held()) pause();
  }
}

CallInFlight::~CallInFlight() { --calls_in_flight; }

void hold_calls() {
  for (std::thread::id nobody; !holder.compare_exchange_strong(nobody, std::this_thread::get_id()); nobody = {})
    pause();
  while (calls_in_flight > 0) pause();
}

void resume_calls() { holder = std::thread::id(); }

}  // namespace vicinal::pools
