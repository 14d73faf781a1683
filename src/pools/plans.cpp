#include "plans.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <list>
#include <map>
#include <mutex>
#include <vector>

namespace vicinal::pools {
namespace {

constexpr std::int64_t most_spare_items = 1 << 14;
constexpr std::size_t most_bytes_of_a_spare = 4 << 20, most_spare_bytes = 32 << 20;
constexpr int queues_for_captures = 4;

/// These plans are only a status, and so serve any call.
constexpr std::array status_kinds = {VICINAL_HARMONICS_PLAN, VICINAL_SCATTER_ONCE_PLAN, VICINAL_EDGE_VECTORS_PLAN};
constexpr std::array other_kinds = {VICINAL_RADIUS_PLAN,       VICINAL_VERLET_PLAN, VICINAL_KNN_PLAN,
                                    VICINAL_SAMPLING_PLAN,     VICINAL_GRID_PLAN,   VICINAL_FEATURE_RADIUS_PLAN,
                                    VICINAL_MATCHING_PLAN,     VICINAL_WALK_PLAN,   VICINAL_SCATTER_PLAN,
                                    VICINAL_EDGE_SAMPLING_PLAN};

/// One of each of the status_kinds. The first also takes the faults of all other kinds.
using Collectors = std::array<vicinal_plan*, status_kinds.size()>;

struct Gpus {
  std::mutex mutex;
  std::map<std::int32_t, Collectors> started;
};

/// Never destroyed, since graphs may still replay as the process ends.
Gpus& gpus() {
  static auto* const all = new Gpus;
  return *all;
}

vicinal_plan* with_own_memory(const Lease& lease, std::int32_t kind, const vicinal_capacity& capacity) {
  vicinal_plan* made = nullptr;
  check(vicinal_plan_create(lease.queue, kind, &capacity, nullptr, 0, &made));
  return made;
}

Collectors collectors_of(const Lease& lease) {
  const std::lock_guard lock(gpus().mutex);
  if (const auto found = gpus().started.find(lease.device); found != gpus().started.end()) return found->second;
  lease.need_eager("it is the first of vicinal on this GPU; call it once before the capture");
  std::list<Lease> spare_queues;
  for (int k = 0; k < queues_for_captures; ++k) spare_queues.emplace_back(lease.device, nullptr);
  const auto empty = VICINAL_NEW(vicinal_capacity);
  for (const std::int32_t kind : other_kinds) vicinal_plan_destroy(with_own_memory(lease, kind, empty));
  Collectors made;
  std::ranges::transform(status_kinds, made.begin(),
                         [&](std::int32_t kind) { return with_own_memory(lease, kind, empty); });
  return gpus().started[lease.device] = made;
}

void pass_faults(const Lease& lease, const vicinal_plan* from, const vicinal_plan* to) {
  check(vicinal_plan_collect(lease.queue, from, to));
  check(vicinal_plan_clear(lease.queue, from));
}

[[noreturn]] void throw_and_clear(const Lease& lease, const vicinal_plan* plan, std::int64_t needed) {
  const std::string message = vicinal_message();
  check(vicinal_plan_clear(lease.queue, plan));
  check(vicinal_queue_wait(lease.queue));
  throw Failure("DeviceFault", message, needed);
}

/// Raises the sizes to powers of two. Returns false if any is too large for a spare plan.
bool round_up(vicinal_capacity& capacity) {
  for (std::int64_t* size : {&capacity.points, &capacity.queries, &capacity.entries, &capacity.groups}) {
    if (*size < 0 || *size > most_spare_items) return false;
    if (*size > 0) *size = static_cast<std::int64_t>(std::bit_ceil(std::max<std::uint64_t>(*size, 16)));
  }
  return capacity.systems <= most_spare_items;
}

std::mutex shelves_mutex;

}  // namespace

/// The idle plans of one device, kind and capacity.
struct Plan::Shelf {
  std::vector<vicinal_plan*> idle;
};

/// Null once the device has as many shelves as it may. Those stay for good, since freeing a GPU's memory is slow.
Plan::Shelf* Plan::shelf_for(const Lease& lease, std::int32_t kind, const vicinal_capacity& room) {
  static auto* const shelves = new std::map<std::array<std::int64_t, 9>, Shelf>;
  static auto* const bytes_by_device = new std::map<std::int32_t, std::size_t>;
  const std::array<std::int64_t, 9> key = {lease.device,    kind,         room.points, room.queries,   room.systems,
                                           room.dimensions, room.entries, room.groups, room.grouped_by};
  if (const auto found = shelves->find(key); found != shelves->end()) return &found->second;
  if (std::ranges::count(status_kinds, kind) == 0) {
    std::size_t bytes = 0;
    std::size_t& in_use = (*bytes_by_device)[lease.device];
    check(vicinal_plan_bytes(lease.queue, kind, &room, &bytes));
    if (bytes > most_bytes_of_a_spare || in_use + bytes > most_spare_bytes) return nullptr;
    in_use += bytes;
  }
  return &(*shelves)[key];
}

Plan::Plan(const Lease& lease, std::int32_t kind, const vicinal_capacity& capacity, const Allocate& allocate)
    : device(lease.device) {
  create(lease, kind, capacity, allocate);
}

Plan::Plan(ForOneCall /*tag*/, const Lease& lease, std::int32_t kind, const vicinal_capacity& capacity,
           const Allocate& allocate)
    : device(lease.device) {
  const auto* const status_kind = std::ranges::find(status_kinds, kind);
  if (lease.is_capturing && status_kind != status_kinds.end()) {
    handle = collectors_of(lease)[status_kind - status_kinds.begin()];
    is_collector_ = true;
    return;
  }
  vicinal_capacity room = capacity;
  if (!lease.is_capturing && round_up(room)) {
    const std::lock_guard lock(shelves_mutex);
    shelf_ = shelf_for(lease, kind, room);
    if (shelf_ != nullptr && !shelf_->idle.empty()) {
      handle = shelf_->idle.back();
      shelf_->idle.pop_back();
      return;
    }
  }
  if (shelf_ == nullptr) {
    create(lease, kind, capacity, allocate);
  } else {
    // Not in the framework's memory, which may be a pool that is not meant to hold anything for long.
    start_gpu(lease);
    handle = with_own_memory(lease, kind, room);
  }
}

void Plan::create(const Lease& lease, std::int32_t kind, const vicinal_capacity& capacity, const Allocate& allocate) {
  start_gpu(lease);
  std::size_t bytes = 0;
  check(vicinal_plan_bytes(lease.queue, kind, &capacity, &bytes));
  check(vicinal_plan_create(lease.queue, kind, &capacity, allocate(bytes), bytes, &handle));
}

Plan::~Plan() {
  if (shelf_ != nullptr && is_checked_) {
    const std::lock_guard lock(shelves_mutex);
    shelf_->idle.push_back(handle);
  } else if (!is_collector_) {
    vicinal_plan_destroy(handle);
  }
}

void Plan::finish(const Lease& lease) {
  if (is_collector_) return;
  if (lease.is_capturing) return pass_faults(lease, handle, collectors_of(lease)[0]);
  std::int64_t needed = 0;
  const vicinal_result result = vicinal_plan_check(lease.queue, handle, &needed);
  throw_faults(lease, result, needed);
}

std::int64_t Plan::finish_counting(const Lease& lease) {
  std::int64_t total = 0;
  throw_faults(lease, vicinal_check_counted(lease.queue, handle, &total), 0);
  return total;
}

void Plan::throw_faults(const Lease& lease, vicinal_result result, std::int64_t needed) {
  if (result == VICINAL_DEVICE_FAULT) throw_and_clear(lease, handle, needed);
  check(result);
  is_checked_ = true;
}

void start_gpu(const Lease& lease) {
  if (lease.device != VICINAL_HOST) collectors_of(lease);
}

void check_replays() {
  std::unique_lock lock(gpus().mutex);
  const std::map<std::int32_t, Collectors> started = gpus().started;
  lock.unlock();
  for (const auto& [device, collectors] : started) {
    check(vicinal_gpu_wait(device));
    const Lease lease(device, nullptr);
    for (std::size_t k = 1; k < collectors.size(); ++k) pass_faults(lease, collectors[k], collectors[0]);
    std::int64_t needed = 0;
    const vicinal_result result = vicinal_plan_check(lease.queue, collectors[0], &needed);
    if (result == VICINAL_DEVICE_FAULT) throw_and_clear(lease, collectors[0], needed);
    check(result);
  }
}

void forget_gpus() { gpus().started.clear(); }

}  // namespace vicinal::pools
