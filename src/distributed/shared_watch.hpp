#pragma once

#include "../neighbors/verlet_build.hpp"
#include "../neighbors/verlet_watch.hpp"

// The kernels that decide whether a distributed Verlet list must be rebuilt. The proof in verlet_watch.hpp holds for
// the whole system if each point is checked by its owner, and all ranks subtract the same drift. So ghosts need no
// check of their motion. WatchRows checks with a thread for each point, and ReportMotion gathers this rank's result for
// the host. If the list is kept, FollowGhosts copies each ghost's new position into the list.
namespace vicinal::detail {

/// The drift that all ranks subtract. The proof holds for any value, so it is extrapolated from the last updates.
/// Measuring it first would take a second reduction.
class DriftForecast {
 public:
  Vector next() const { return measured_ + step_; }

  void note(const Vector& measured, bool rebuilt) {
    step_ = measured - measured_;
    measured_ = rebuilt ? Vector{} : measured;
  }

 private:
  Vector measured_ = {}, step_ = {};
};

/// Sets a point's listed image from the list's, which notices when the caller has wrapped the point.
VICINAL_INLINE void follow_image(const VerletLayout& list, int point, Shift* images) {
  if (images == nullptr) return;
  const Shift image = Shift{} - list.bins.points.images[point];
  if (!(image - images[point]).is_zero()) images[point] = image;
}

struct WatchRows : WatchPoints {
  int owned;
  Shift* images;

  VICINAL_INLINE void operator()(std::int64_t row) const {
    const int point = static_cast<int>(row);
    if (point < owned) {
      WatchPoints::operator()(point);
      follow_image(list, point, images);
    } else if (attributes_of(point, owned) != list.attributes[point]) {
      require_rebuild();  // The caller, or another plan, has written over the ghosts' ids or types.
    }
  }
};

/// What one rank contributes to the decision.
struct MotionReport {
  bool changed;       ///< Whether anything but motion calls for a rebuild.
  unsigned exceeded;  ///< See SystemMotion.
  std::int64_t rule;
  Vector drift;
};

struct ReportMotion : VerletUpdate {
  int owned;
  MotionReport* report;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t /*task*/) const {
    MotionReport found = {list.state->rebuild != 0, 0, rule(), {}};
    if (!found.changed && owned > 0) {
      SystemCell cell = list.cells[0];
      cell.size = owned;
      found.exceeded = list.motions[0].exceeded;
      found.drift = sample_drift<Lanes>(*this, cell, list.motions[0].strain);
    }
    if (Lanes::thread() == 0) *report = found;
  }
};

struct FollowGhosts : VerletUpdate {
  int owned;
  Shift* images;

  VICINAL_INLINE void operator()(std::int64_t ghost) const {
    const int point = owned + static_cast<int>(ghost);
    const SystemCell& cell = list.cells[0];
    const SystemMotion& motion = list.motions[0];
    const Listing listed = listing_of(point);
    const Vector x = set.positions[point], start = reference(point);
    // Most ghosts are periodic images, and few have been wrapped. Trying their last image saves finding the nearest.
    const Vector u = x - start - combine(start, motion.strain) - combine(listed.image, cell.vectors);
    if (dot(u, u) < cell.square_half_thickness && !rules.distances.radii.given()) {
      list.points[listed.position].coordinates = x;
      return;
    }
    copy(point, listed, x, displacement(*this, point, cell, motion.strain).image, motion.shared_image);
    follow_image(list, point, images);
  }
};

/// Lets the rows without ghosts be read before the update has finished.
struct ShowSettings : VerletUpdate {
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { list.state->shown.settings = shown_settings(); }
};

struct FinishSharedUpdate : FinishUpdate {
  bool outgrown;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    list.state->outgrown = outgrown ? 1 : 0;
    FinishUpdate::operator()(item);
  }
};

}  // namespace vicinal::detail
