#pragma once

#include <cstdint>

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/detail/rank_plan.hpp>
#include <vicinal/distributed/ghosts.hpp>

namespace vicinal {

/// A plan that gives each rank copies of the points around its subdomain, and remembers where they came from.
template <ExecutionSpace Exec>
class GhostPlan : public detail::RankPlan<Exec, detail::GhostState> {
 public:
  using detail::RankPlan<Exec, detail::GhostState>::RankPlan;

  /// Writes ghosts behind the `owned` rows of `points` and of each of `views`: every image of every point within the
  /// decomposition's ghost width of this subdomain, and some beyond its edges. The owned points must lie in the
  /// subdomain, as after a Migration. Collective, and synchronises `exec`.
  template <detail::ViewOrFields... Views>
  void build(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
             const Views&... views) {
    run(exec, decomposition, points, owned, detail::fields_of(views...));
  }

  /// A handle to the ghosts, for forward copies, reverse sums and local searches.
  Ghosts<Exec> ghosts() const { return Ghosts<Exec>(this->state()); }

 private:
  void run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
           detail::Fields fields);
};

template <ExecutionSpace Exec, class... Memory>
GhostPlan(const Exec&, const MpiOptions&, const RankCapacity&, const Memory&...) -> GhostPlan<Exec>;

}  // namespace vicinal
