#pragma once

#include <cstdint>

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/detail/rank_plan.hpp>
#include <vicinal/distributed/ghosts.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

namespace vicinal {

/// A Verlet list across ranks, which all rebuild at the same updates. It migrates the points and keeps their ghosts.
template <ExecutionSpace Exec>
class DistributedVerletList : public detail::RankPlan<Exec, detail::DistributedVerletState> {
 public:
  using detail::RankPlan<Exec, detail::DistributedVerletState>::RankPlan;

  /// If a pair could be missing on any rank, migrates the rows of `points` and `views`, which changes `owned`, and
  /// rebuilds the ghosts, with their rows of `views`, and the list. Otherwise copies the positions and radii to the
  /// ghosts. Returns whether it rebuilt.
  ///
  /// The first update takes points in any distribution. After an error, `owned` still counts this rank's points, and
  /// the next update rebuilds. Collective. Waits for `exec` before it decides, and may leave
  /// kernels enqueued. Exclusions must be padded, and among the `views`.
  template <detail::ViewOrFields... Views>
  bool update(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
              const VerletOptions& options, const Views&... views) {
    return run(exec, decomposition, points, owned, options, detail::fields_of(views...));
  }

  /// This rank's rows, for trim(), rows(), statistics() and the callbacks. Those can be captured once for all updates
  /// with the same Views and options. Their faults throw on all ranks at the next update.
  const VerletList<Exec>& local() const;

  Ghosts<Exec> ghosts() const;

 private:
  bool run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
           const VerletOptions& options, detail::Fields fields);
};

template <ExecutionSpace Exec, class... Memory>
DistributedVerletList(const Exec&, const MpiOptions&, const RankCapacity&, const Memory&...)
    -> DistributedVerletList<Exec>;

}  // namespace vicinal
