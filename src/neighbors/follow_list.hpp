#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/neighbors/detail/list_follower.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

// The watch kernel of a plan that follows a Verlet list. Its first thread compares the list's statistics with those of
// the last refresh. Each thread compares a fingerprint of one point's inputs, since those may change without a rebuild.
namespace vicinal::detail {

struct ResetFollower {
  ListFollower follower;

  VICINAL_INLINE void operator()(std::int64_t k) const {
    if (k == 0) *follower.state = {};
    follower.heads[k] = follower.heads[follower.points + k] = 0;
    follower.fingerprints[k] = 0;
  }
};

/// The inputs of a plan that has none but the ids.
struct OnlyIds {
  std::int64_t rows = 0;
  VICINAL_INLINE void add_row(Fingerprint& /*fingerprint*/, std::int64_t /*row*/) const {}
};

template <class Inputs>
struct WatchFollowedList {
  ListFollower follower;
  Inputs inputs;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    Fingerprint fingerprint;
    if (point < follower.id_count) fingerprint.add(follower.ids.integer(point));
    if (point < inputs.rows) inputs.add_row(fingerprint, point);
    const bool changed = fingerprint.replaces(follower.fingerprints[point]);
    if ((point == 0 && plan_refresh()) || changed) Kokkos::atomic_store(&follower.state->index_gate, 1);
  }

 private:
  /// Works out what a refresh would write, and returns whether the list calls for one.
  VICINAL_INLINE bool plan_refresh() const {
    FollowerState& state = *follower.state;
    const EntryRefresh& done = state.done;
    const VerletStatistics &now = follower.rows.statistics(), &seen = done.statistics;
    const bool same_build = done.list == *follower.list_identity && now.rebuilds == seen.rebuilds;
    // A list tries again at each update after a failure, so one that was kept is whole.
    const bool kept = same_build && !now.just_rebuilt;
    const bool faulty = state.is_faulty();

    EntryRefresh& next = state.next;
    next.before = kept && !faulty ? done.now : state.last_sound();
    next.now = {done.next_base, follower.points, 1 - next.before.side, follower.half, follower.rows.size()};
    next.next_base = done.next_base + follower.points;
    next.list = *follower.list_identity;
    next.statistics = now;
    next.settings = Fingerprint().add(follower.id_count, inputs.rows).value();
    next.list_failed = *follower.list_usable == 0;
    state.fill_gate = 0;
    return !kept || faulty || done.list_failed || next.settings != done.settings;
  }
};

/// Throws InvalidArgument if the list or the ids do not fit, and otherwise adds them to the follower.
template <class Exec>
void attach_list(const Exec& exec, ListFollower& follower, const VerletList<Exec>& list, const Array& ids,
                 Status status) {
  const auto& stored = stored_rows(exec, list);
  const std::int64_t points = list.capacity().points, width = list.capacity().width;
  if (points > follower.points || points * width > follower.entries) {
    refuse("list has room for ", points, " points and ", points * width, " entries, but this plan only for ",
           follower.points, " and ", follower.entries, "; give the plan the list's capacity");
  }
  check_optional(device_of(exec), "ids", ids, {any_extent}, "(n)");
  if (ids.given() && ids.extent[0] < stored.shape.most_rows && !stored.shape.device_decides) {
    refuse("ids has ", ids.extent[0], " elements, but the list has ", stored.shape.most_rows,
           " rows; pass an id for each point");
  }
  follower.rows = list.rows();
  follower.list_identity = stored.identity;
  follower.list_usable = stored.usable;
  follower.ids = ids;
  follower.id_count = ids.given() ? std::min(ids.extent[0], points) : 0;
  follower.most_rows = stored.shape.most_rows;
  follower.half = stored.half;
  follower.status = status;
}

template <class Exec, class Inputs>
void watch_followed_list(const Exec& exec, const char* label, const ListFollower& follower, const Inputs& inputs) {
  launch(Queue<Exec>{exec}, label, std::max<std::int64_t>({follower.id_count, inputs.rows, 1}),
         WatchFollowedList<Inputs>{follower, inputs});
}

}  // namespace vicinal::detail
