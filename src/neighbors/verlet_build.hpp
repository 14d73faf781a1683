#pragma once

#include <cstdint>

#include "verlet_state.hpp"

// The kernels that follow the search in a rebuild of a Verlet list, and the one that ends each update.
namespace vicinal::detail {

/// With a thread for each point: copies it into the list, and saves what later updates compare it with.
struct RememberPoints : VerletUpdate {
  static constexpr bool is_often_gated = true;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const BinnedSet& binned = list.bins.points;
    const int point = static_cast<int>(item);
    if (point >= binned.sort.size->items) return;
    const int system = binned.system_of(point, systems), first = binned.first[system];
    const Matrix& vectors = list.bins.grids[system].lattice.cell;
    const Vector x = set.positions[point];
    const Listing listed = listing_of(point);
    const Shift image = listed.image;
    const Vector home = image.is_zero() ? x : x - combine(image, vectors);

    copy(point, listed, x, image, binned.images[first]);
    list.reference_planes()[point] = {home[0], home[1]};
    list.reference_heights()[point] = home[2];
    if (rules.distances.radii.given()) {
      list.built_radii()[point] = static_cast<float>(rules.distances.radii.real(point) / cutoff * (1 - 0x1p-23));
    }
    if (has_attributes()) list.attributes[point] = attributes_of(point, set.rows(systems));
    if (point != first) return;

    list.cells[system].set_vectors(vectors);
    list.motions[system].stretch = 0;
    list.motions[system].shared_image = image;
  }
};

/// Item k copies entry k of the type cutoffs.
struct CopyTable {
  Strided from;
  int types;
  double* to;

  VICINAL_INLINE void operator()(std::int64_t k) const { to[k] = from.real(k / types, k % types); }
};

/// On one thread: updates the statistics, notes whether a rebuild succeeded, and clears the flag that enables the
/// rebuild's kernels.
struct FinishUpdate : VerletUpdate {
  std::int64_t max_pairs;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    VerletState state = *list.state;
    if (state.rebuild != 0) {
      finish_rebuild(state);
    } else if (state.outgrown != 0) {
      ++state.statistics.unsafe_skips;
    }
    if (state.rebuild != 0 || state.rewrapped != 0) ++state.statistics.revision;
    ++state.statistics.updates;
    state.statistics.just_rebuilt = state.rebuild != 0;
    state.shown.settings = shown_settings();
    state.rebuild = state.outgrown = state.rewrapped = 0;
    *list.state = state;
  }

 private:
  VICINAL_INLINE void finish_rebuild(VerletState& state) const {
    const BinState& bins = *list.bins.state;
    const bool has_all_points = bins.bad_systems == 0 && list.bins.points.sort.size->items == bins.live_points;
    const std::int64_t needed =
        list.room.needed_width(state.pool_use.entries, state.pool_use.units << list.pool.unit_bits);
    if (needed > 0 && has_all_points) status.record_need(Fault::row_overflow, needed);

    // The rebuilds go on while the exclusions are one-sided, so that clearing the status does not hide them.
    state.usable = has_all_points && needed == 0 && bins.crowded_pairs <= max_pairs &&
                   !status.report().has(Fault::one_sided_exclusion);
    if (state.usable == 0) ++state.statistics.failed_rebuilds;
    ++state.statistics.rebuilds;
    state.shown.rows = needed == 0 ? bins.rows : 0;
    state.groups = state.pool_use.groups;
    state.pool_use = {};
    state.built_cutoff = cutoff;
    state.settings = settings;
  }
};

/// Gives a new list its first state.
struct ResetVerlet {
  VerletLayout list;
  std::int64_t systems;
  std::int64_t time;  ///< When it was made.

  VICINAL_INLINE void operator()(std::int64_t system) const {
    if (system < systems) list.motions[system] = {};
    if (system > 0) return;
    *list.state = {};
    list.state->identity = Fingerprint().add(reinterpret_cast<std::uintptr_t>(list.state), time).value();
  }
};

}  // namespace vicinal::detail
