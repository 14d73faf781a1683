#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/traversal.hpp>

#include "verlet_state.hpp"

// The kernels that rebuild a Verlet list from filled bins, and the one that ends each update. The list is padded: row i
// is `width` tags of 32 bits from tags[i * width] on. The traversal writes the rows, and a thread for each point saves
// the position that later updates measure its motion from.
namespace vicinal::detail {

/// The consumer that stores each pair as a tag. See EntryKind::tags.
struct WriteTags {
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using Spare = HitLists<Lanes, std::uint32_t>;

  std::uint32_t* tags;
  int* lengths;
  std::int64_t width;
  int* failed;
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& /*visit*/, NoScratch& /*scratch*/) const {}

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, NoScratch& /*scratch*/, Spare<Lanes>& lists) const {
    using Half = typename Lanes::Half;
    const int* const first = visit.space.bins.points.first + visit.system;
    const int base = first[0], bits = index_bits(first[1] - base);
    const auto tag = [&tile = visit.tile, base, bits](int slot) VICINAL_HOT {
      return static_cast<std::uint32_t>(tile[slot].j - base) | static_cast<std::uint32_t>(tile[slot].code >> 1) << bits;
    };
    visit.marks.template each_row<Half>(
        visit.tile_size, visit.all_rows(), lists, tag, [&](int row, const std::uint32_t* hits) VICINAL_HOT {
          const std::int64_t found = Kokkos::min(visit.group.found[row], width);
          const int n = static_cast<int>(Kokkos::min<std::int64_t>(visit.marks.sizes[row], width - found));
          store_run<Half>(
              tags + visit.group.index(row) * width + found, n, [&](auto k) VICINAL_HOT { return hits[k]; }, n, 0U);
        });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, NoScratch& /*scratch*/) const {
    each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) {
      const std::int64_t found = visit.group.found[row];
      lengths[visit.group.index(row)] = static_cast<int>(Kokkos::min(found, width));
      if (found <= width) return;
      status.record_need(Fault::row_overflow, found);
      Kokkos::atomic_store(failed, 1);
    });
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t /*i*/) const {}
};

/// Saves each point's reference position, radius and attributes, and copies it into the snapshot.
struct RememberPoints : VerletUpdate {
  Status status;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const BinnedSet& binned = list.bins.points;
    const int point = static_cast<int>(item);
    if (point >= binned.sort.size->items) return;
    const int system = binned.system_of(point, systems);
    const Grid& grid = list.bins.grids[system];
    const Vector x = set.positions[point];
    const Shift image = binned.images[point];
    const Vector home = image.is_zero() ? x : x - combine(image, grid.lattice.cell);

    snapshot.set(point, x, point, image);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) list.references[a][point] = home[a];
    if (snapshot.system_by_point != nullptr) snapshot.system_by_point[point] = system;
    if (rules.distances.radii.given()) list.radii[point] = rules.distances.radii.real(point);
    if (has_attributes()) list.attributes[point] = attributes_of(point, set.rows(systems));
    if (point != binned.first[system]) return;

    SystemCell& cell = snapshot.systems[system];
    cell.vectors = grid.lattice.cell;
    cell.first = point;
    cell.size = binned.first[system + 1] - point;
    if (index_bits(cell.size) + grid.wrap_bits() > 32) {
      status.record_offender(Fault::system_too_large, system);
      Kokkos::atomic_store(&list.state->failed, 1);
      Kokkos::atomic_store(&list.bins.state->rows, 0);
    }
  }
};

/// On one thread: updates the statistics, notes whether a rebuild succeeded, and clears the flag that enables the
/// rebuild's kernels.
struct FinishUpdate : VerletUpdate {
  std::int64_t max_pairs;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    VerletState& state = *list.state;
    if (state.rebuild != 0) {
      const BinState& bins = *list.bins.state;
      // The rebuilds go on while the exclusions are one-sided, so that clearing the status does not hide them.
      state.usable = bins.crowded_pairs <= max_pairs && !status.report().has(Fault::one_sided_exclusion) &&
                     state.failed == 0 && bins.bad_systems == 0 &&
                     list.bins.points.sort.size->items == bins.live_points;
      if (state.usable == 0) ++state.statistics.failed_rebuilds;
      snapshot.state->rows = bins.rows;
      snapshot.state->settings = settings;
      ++state.statistics.rebuilds;
    } else if (state.outgrown != 0) {
      ++state.statistics.unsafe_skips;
    }
    ++state.statistics.updates;
    state.statistics.just_rebuilt = state.rebuild != 0;
    state.rebuild = state.outgrown = state.failed = 0;
  }
};

/// Gives a new list its first state.
struct ResetVerlet {
  VerletLayout list;
  std::int64_t systems;

  VICINAL_INLINE void operator()(std::int64_t system) const {
    if (system < systems) list.motions[system] = {};
    if (system > 0) return;
    *list.state = {};
    *list.stored.snapshot.state = {};
  }
};

}  // namespace vicinal::detail
