#pragma once

#include <cstdint>
#include <limits>

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/detail/rank_plan.hpp>
#include <vicinal/distributed/detail/travellers.hpp>
#include <vicinal/distributed/ghosts.hpp>
#include <vicinal/neighbors/detail/triplet_walk.hpp>
#include <vicinal/neighbors/special_pairs.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

namespace vicinal {

/// What an update of a DistributedVerletList also does if it rebuilds. None of it causes a rebuild.
struct RebuildOptions {
  /// Sorts the owned rows in space at the first rebuild, and then after so many more. 0 never does.
  int sort_every = 0;

  /// Replaces the decomposition by a balanced one if a rank's load is above so many times the mean.
  double balance_above = std::numeric_limits<double>::infinity();

  /// (room): the load of each point, which must be among the update's views too. The default is 1.
  RealsIn weights = {};
};

namespace detail {

/// The arguments of an update.
template <class Exec>
struct ListUpdate {
  const Decomposition& decomposition;
  const RankPoints& points;
  std::int64_t& owned;
  const VerletOptions& options;
  Travellers<Exec> travellers;
  RebuildOptions at_rebuild = {};
  Decomposition* balanced = nullptr;  ///< The same as `decomposition`, if that may be replaced.
};

}  // namespace detail

/// A Verlet list across ranks, which all rebuild at the same updates. It migrates the points and keeps their ghosts.
template <ExecutionSpace Exec>
class DistributedVerletList : public detail::RankPlan<Exec, detail::DistributedVerletState> {
 public:
  using detail::RankPlan<Exec, detail::DistributedVerletState>::RankPlan;

  /// If a pair could be missing on any rank, migrates the rows of `points` and `views`, which changes `owned`, and
  /// rebuilds the ghosts and the list. Otherwise copies the positions and radii to the ghosts. Returns whether it
  /// rebuilt.
  ///
  /// Each of `views` is a View, a View with a Role, or a PairValues, which the update then keeps up to date. Exclusions
  /// must be padded, and among them.
  ///
  /// The first update takes points in any distribution. After an error, `owned` still counts this rank's points, and
  /// the next update rebuilds. Collective; pass Rebuild::skip on all ranks or on none. Waits for `exec` before it
  /// decides, and may leave kernels enqueued.
  template <detail::Traveller<Exec>... Views>
  bool update(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
              const VerletOptions& options, Views&&... views) {
    return run(exec, {decomposition, points, owned, options, detail::Travellers<Exec>(exec, views...)}, false);
  }

  /// The same with a sort or a balance, which may replace `decomposition`.
  template <detail::Traveller<Exec>... Views>
  bool update(const Exec& exec, Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
              const VerletOptions& options, const RebuildOptions& at_rebuild, Views&&... views) {
    return run(
        exec,
        {decomposition, points, owned, options, detail::Travellers<Exec>(exec, views...), at_rebuild, &decomposition},
        false);
  }

  /// As update(), but returns while the ghosts' messages travel. Until finish_update(), you may use interior() and
  /// change owned rows, and must leave the ghosts' rows alone. A rebuild is complete when this returns.
  template <detail::Traveller<Exec>... Views>
  bool begin_update(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
                    const VerletOptions& options, Views&&... views) {
    return run(exec, {decomposition, points, owned, options, detail::Travellers<Exec>(exec, views...)}, true);
  }

  /// The same with a sort or a balance, which may replace `decomposition`.
  template <detail::Traveller<Exec>... Views>
  bool begin_update(const Exec& exec, Decomposition& decomposition, const RankPoints& points, std::int64_t& owned,
                    const VerletOptions& options, const RebuildOptions& at_rebuild, Views&&... views) {
    return run(
        exec,
        {decomposition, points, owned, options, detail::Travellers<Exec>(exec, views...), at_rebuild, &decomposition},
        true);
  }

  /// Waits for the messages of begin_update(), and enqueues their unpacking.
  void finish_update(const Exec& exec);

  /// This rank's rows, for trim(), rows(), statistics() and the callbacks. Those can be captured once for all updates
  /// with the same Views and options. Their faults throw on all ranks at the next update that is not told to skip.
  const VerletList<Exec>& local() const;

  /// Rows that have no ghost among their neighbours, from begin_update() on.
  VerletPart<Exec> interior() const;

  /// All other rows, from finish_update() on.
  VerletPart<Exec> boundary() const;

  /// SpecialPairs::update with the points' ids, for a table that migrates with them. After a rebuild, it also checks
  /// that the ranks list each pair in both of its rows, throws any fault on all ranks, and synchronises `exec`.
  /// Collective.
  void update_special_pairs(const Exec& exec, SpecialPairs<Exec>& special, const IntegersIn& partners,
                            const IntegersIn& classes) const;

  /// A handle to the ghosts, for forward copies, reverse sums and local searches.
  Ghosts<Exec> ghosts() const;

  /// For reduce_triplets. Is found at the first call after a rebuild.
  friend detail::GhostCentres ghost_centres(const Exec& exec, const DistributedVerletList& list) {
    return list.centres(exec);
  }

 private:
  bool run(const Exec& exec, const detail::ListUpdate<Exec>& call, bool overlaps);
  detail::GhostCentres centres(const Exec& exec) const;
};

template <ExecutionSpace Exec, class... Memory>
DistributedVerletList(const Exec&, const MpiOptions&, const RankCapacity&, const Memory&...)
    -> DistributedVerletList<Exec>;

}  // namespace vicinal
