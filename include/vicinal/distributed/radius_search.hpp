#pragma once

#include <cstdint>

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/detail/rank_plan.hpp>
#include <vicinal/distributed/ghosts.hpp>
#include <vicinal/neighbors/radius_search.hpp>

namespace vicinal {

/// A plan for radius searches across ranks. Each owned point gets a row, whose entries are rows of this rank, ghosts
/// included. As (ids(i), ids(j), shift), the pairs of all ranks are those of a search on one.
template <ExecutionSpace Exec>
class DistributedRadiusSearch : public detail::RankPlan<Exec, detail::DistributedSearchState> {
 public:
  using detail::RankPlan<Exec, detail::DistributedSearchState>::RankPlan;

  /// Builds ghosts as GhostPlan::build does, and searches. A fault on any rank, such as an overflow of `output`, throws
  /// on all. Collective, and synchronises `exec`.
  template <NeighborOutput Output>
  void operator()(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
                  const RadiusOptions& options, const Output& output) {
    run(exec, decomposition, points, owned, options, output);
  }

  /// A handle to the ghosts of the last search.
  Ghosts<Exec> ghosts() const;

 private:
  void run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
           const RadiusOptions& options, const detail::AnyOutput& output);
};

template <ExecutionSpace Exec, class... Memory>
DistributedRadiusSearch(const Exec&, const MpiOptions&, const RankCapacity&, const Memory&...)
    -> DistributedRadiusSearch<Exec>;

}  // namespace vicinal
