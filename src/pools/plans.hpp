#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "queues.hpp"

// Plans and their faults. An eager call waits and throws its faults. A captured one passes them to a collector of its
// GPU, where they stay until check_replays().
namespace vicinal::pools {

/// Gives so many bytes on the call's device, which the caller keeps for as long as the plan.
using Allocate = std::function<void*(std::size_t)>;

class Plan {
 public:
  /// A plan to keep, on the memory that `allocate` gives.
  Plan(const Lease& lease, std::int32_t kind, const vicinal_capacity& capacity, const Allocate& allocate);

  /// A plan for one call. To make one takes as long as a small call, and on a GPU a launch too. So small plans have
  /// memory of their own, with room for powers of two, and go back to a pool.
  struct ForOneCall {};
  Plan(ForOneCall, const Lease& lease, std::int32_t kind, const vicinal_capacity& capacity, const Allocate& allocate);

  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// Calls function(queue, plan, arguments...) of the C library.
  template <class Function, class... Arguments>
  void run(const Lease& lease, Function function, const Arguments&... arguments) {
    const vicinal_result result = function(lease.queue, handle, arguments...);
    if (result != VICINAL_INVALID_ARGUMENT) is_checked_ = false;
    check(result);
  }

  /// Ends a call. An eager one synchronises, and throws and clears any fault.
  void finish(const Lease& lease);

  /// The same after an eager run that only counted. Returns its total.
  std::int64_t finish_counting(const Lease& lease);

  const std::int32_t device;
  vicinal_plan* handle = nullptr;

 protected:
  /// For a derived class that makes the handle.
  explicit Plan(std::int32_t its_device) : device(its_device) {}

 private:
  struct Shelf;
  static Shelf* shelf_for(const Lease& lease, std::int32_t kind, const vicinal_capacity& room);
  void create(const Lease& lease, std::int32_t kind, const vicinal_capacity& capacity, const Allocate& allocate);
  void throw_faults(const Lease& lease, vicinal_result result, std::int64_t needed);

  Shelf* shelf_ = nullptr;  ///< Where it goes back to.
  bool is_collector_ = false;
  bool is_checked_ = true;  ///< Whether it has neither work in flight nor a fault.
};

/// Warms up every operation on that GPU, unless that has been done, so that they can be captured.
void start_gpu(const Lease& lease);

/// Waits for the GPUs, and throws a DeviceFault if a replay has met a fault since the last check.
void check_replays();

/// For the child of a fork, which cannot use CUDA.
void forget_gpus();

}  // namespace vicinal::pools
