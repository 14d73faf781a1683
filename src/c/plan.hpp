#pragma once

#include <functional>
#include <string>
#include <utility>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/core/hardware/macros.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/scatter/detail/compiled.hpp>

#include "queue.hpp"

namespace vicinal::c {

/// The caller's integer, on the plan's device, in which a run has left its number of pairs. By default there is none.
struct Total {
  const void* data = nullptr;
  bool wide = false;

  VICINAL_INLINE std::int64_t read() const {
    if (data == nullptr) return 0;
    return wide ? *static_cast<const std::int64_t*>(data) : *static_cast<const std::int32_t*>(data);
  }
};

}  // namespace vicinal::c

// NOLINTNEXTLINE(readability-identifier-naming)
struct vicinal_plan {
  virtual ~vicinal_plan() = default;

  std::int32_t kind = 0, device = VICINAL_HOST;
  vicinal::Status status;            ///< Of the distributed plans, only a Verlet list has one.
  const void* local_list = nullptr;  ///< Of a distributed Verlet list: this rank's VerletList.

  /// If the last run only counted: stores its pairs, on the queue given.
  std::function<void(const vicinal_queue&, const vicinal::detail::AnyOutput&)> store_counted;
  vicinal::c::Total total;  ///< Of that run.
};

namespace vicinal::c {

template <class Plan>
struct Holder : vicinal_plan {
  template <class... Arguments>
  explicit Holder(const Arguments&... arguments) : plan(arguments...) {}

  Plan plan;
};

template <class Exec>
struct CompiledHarmonicsPlan {
  struct Capacity {};
  static constexpr const char* label = "vicinal::harmonics::status";

  static void lay_out(detail::Arena& /*memory*/, const Capacity& /*capacity*/) {}
  static void prepare(const Exec& exec, detail::Arena /*memory*/, const Capacity& /*capacity*/) {
    detail::warm_up_files_without_plans(exec);
  }
};

/// Harmonics need only a status.
template <class Exec>
struct HarmonicsPlan : detail::Plan<Exec, CompiledHarmonicsPlan<Exec>> {
  using detail::Plan<Exec, CompiledHarmonicsPlan<Exec>>::Plan;
};

/// So does a scatter that is given its scratch with each call.
template <class Exec>
using ScatterOncePlan = detail::Plan<Exec, detail::CompiledOneCall<Exec>>;

/// The width or the length that a list needs after an overflow, and otherwise 0.
std::int64_t needed_by(const StatusReport& report);

detail::LentMemory lent_memory(const Arrays& in, void* memory, std::size_t bytes);

/// Throws InvalidArgument unless the plan is of that kind.
void check_kind(const vicinal_plan* plan, std::int32_t kind);

/// The same, unless the plan is on the queue's device, and of that kind. Without a kind it must have a status.
void check_plan(const vicinal_queue& queue, const vicinal_plan* plan, std::int32_t kind = 0);

/// The same, unless the plan's last run only counted.
void check_has_counted(const vicinal_queue& queue, const vicinal_plan* plan);

/// Runs work(exec, plan, arrays) as on_queue does, with the Plan that `kind` stands for.
template <template <class> class Plan, class Work>
vicinal_result on_plan(const vicinal_queue* queue, vicinal_plan* plan, std::int32_t kind, const Work& work) noexcept {
  return on_queue(queue, [&]<class Exec>(const Exec& exec, const Arrays& in) {
    check_plan(*queue, plan, kind);
    plan->store_counted = nullptr;
    work(exec, static_cast<Holder<Plan<Exec>>*>(plan)->plan, in);
  });
}

}  // namespace vicinal::c
