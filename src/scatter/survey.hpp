#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>

#include "../core/verdict.hpp"
#include "merge_tree.hpp"
#include "segments.hpp"

// A caller that wants its faults at once need not wait for the results. A kernel's first tasks check all offsets, and
// tell the host while the others work.
namespace vicinal::detail::scatter {

/// Both are zero between calls.
struct SurveyCounts {
  Position arrivals, crowded;
};

struct Survey {
  Segments segments;
  Status status;
  SurveyCounts* counts;
  HostVerdict* verdict;  ///< Optional. It is ok if there is no fault and no crowded block.
  Position tasks;

  static Position tasks_for(Position groups, bool warp) {
    return static_cast<Position>(std::clamp<std::int64_t>(groups / survey_groups, 1, enough_tasks(warp) / 4));
  }

  template <class Lanes>
  VICINAL_INLINE void run(Position task) const {
    const std::int64_t share = blocks_of(segments.groups, tasks);
    const std::int64_t end = Kokkos::min<std::int64_t>((task + 1) * share, segments.groups);
    Position offender = no_position;
    bool crowded = false;
    for (std::int64_t next = task * share + Lanes::thread(); next < end; next += Lanes::threads) {
      const auto group = static_cast<Position>(next);
      if (segments.is_bad(group)) offender = Kokkos::min(offender, group);
      crowded |= segments.begins_crowded_block(group);
    }
    if (offender != no_position) status.record_offender(Fault::bad_segment, offender);
    if (verdict == nullptr) return;

    if (crowded) Kokkos::atomic_store(&counts->crowded, 1U);
    if (!arrives_last<Lanes>(&counts->arrivals, tasks) || Lanes::thread() != 0) return;
    const bool ok = Kokkos::atomic_exchange(&counts->crowded, 0U) == 0 && status.report().ok();
    Kokkos::memory_fence();
    *static_cast<volatile HostVerdict*>(verdict) = ok ? HostVerdict::ok : HostVerdict::look_closer;
  }
};

/// Has survey.tasks more tasks than the kernel.
template <class Kernel>
struct SurveyFirst {
  template <class Lanes>
  using Scratch = typename Kernel::template Scratch<Lanes>;
  static constexpr int resident = Kernel::resident;

  Survey survey;
  Kernel kernel;

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    if (task < survey.tasks) return survey.run<Lanes>(static_cast<Position>(task));
    kernel.template run<Lanes>(task - survey.tasks, scratch);
  }
};

/// Returns whether the survey gave a verdict of ok, for which it waits.
template <class Exec, class Kernel>
bool launch_surveyed(const Exec& exec, const char* label, const Survey& survey, std::int64_t tasks,
                     const Kernel& kernel) {
  const auto enqueue = [&] {
    launch_lanes(Queue<Exec>{exec}, label, survey.tasks + tasks, SurveyFirst<Kernel>{survey, kernel});
  };
  if (survey.verdict != nullptr) return verdict_is_ok(exec, *survey.verdict, enqueue);
  enqueue();
  return false;
}

}  // namespace vicinal::detail::scatter
