#pragma once

#include <cstdint>

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/geometry/detail/bins.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

#include "make_search.hpp"
#include "rule_copies.hpp"
#include "stored_layout.hpp"

namespace vicinal::detail {

struct VerletState {
  int rebuild;                ///< The gate of the rebuild. The update's last kernel shuts it.
  int outgrown;               ///< Whether a pair could be missing, by motion or strain.
  int failed;                 ///< Whether the rebuild met a fault.
  int usable;                 ///< Whether the last rebuild succeeded.
  std::uint64_t fingerprint;  ///< Of the counts and the type cutoffs.
  VerletStatistics statistics;
};

/// How one system has changed since the list was built.
struct SystemMotion {
  Matrix strain;              ///< The cell has carried a point at p to p + p . strain.
  Vector drift;               ///< An estimate of how far all points have moved beyond that.
  double max_displacement;    ///< How far each point may move, measured with or without the drift.
  unsigned exceeded;          ///< Bit 0: some point has moved further without the drift. Bit 1: with it.
  std::uint64_t fingerprint;  ///< Of its offsets and periodic axes.
};

/// The memory of a Verlet list. Its bins are those of the last rebuild.
struct VerletLayout : SearchLayout {
  StoredLayout stored;
  VerletState* state;
  SystemMotion* motions;
  Triple<double*> references;  ///< Where each point stood at the rebuild, in the image that was binned.
  double* radii;               ///< At the rebuild.
  std::uint64_t* attributes;   ///< A fingerprint of each point's type, id and exclusions.
  RuleCopies rule_copies;
  int* lengths;
  std::uint32_t* tags;
  std::int64_t width;

  VerletLayout(Arena& memory, const BinCapacity& capacity, std::int64_t row_width, std::int64_t types, bool warp)
      : SearchLayout(memory, capacity, warp),
        stored(memory, capacity, warp),
        state(memory.take<VerletState>(1)),
        motions(memory.take<SystemMotion>(capacity.systems)),
        references{{memory.take<double>(capacity.points), memory.take<double>(capacity.points),
                    memory.take<double>(capacity.points)}},
        radii(memory.take<double>(capacity.points)),
        attributes(memory.take<std::uint64_t>(capacity.points)),
        rule_copies(memory, capacity.points, types),
        lengths(memory.take<int>(capacity.points)),
        tags(memory.take<std::uint32_t>(capacity.points * row_width)),
        width(row_width) {}

  Entries entries() const {
    Entries entries;
    entries.neighbors = {tags, {width, 1}, sizeof(*tags)};
    entries.lengths = {lengths, {1}, sizeof(*lengths)};
    entries.extent = width;
    entries.grids = bins.grids;

    return entries;
  }
};

/// The arguments that the kernels of an update share.
struct VerletUpdate {
  VerletLayout list;
  Snapshot snapshot;
  PointInput set;
  PairRules rules;
  int systems;
  double cutoff, skin;
  std::uint64_t settings;  ///< A fingerprint of the host's arguments.
  Strided rule_on_device;
  Rebuild rule_on_host;

  CopyRules rules_to_copy() const { return {list.rule_copies, rules.distances, set, systems}; }

  /// Negative to skip, and positive to force.
  VICINAL_INLINE std::int64_t rule() const {
    return rule_on_device.given() ? rule_on_device.integer() : static_cast<int>(rule_on_host);
  }

  VICINAL_INLINE void require_rebuild() const { Kokkos::atomic_store(&list.state->rebuild, 1); }

  VICINAL_INLINE Vector reference(int point) const {
    return {{list.references[0][point], list.references[1][point], list.references[2][point]}};
  }

  VICINAL_INLINE bool has_attributes() const {
    return rules.distances.table.given() || rules.exclusions.any() || set.ids.given();
  }

  VICINAL_INLINE std::uint64_t attributes_of(int point, int rows) const {
    Fingerprint attributes;
    if (rules.distances.table.given()) attributes.add(rules.distances.types.integer(point));
    if (set.ids.given()) attributes.add(set.ids.integer(point));
    if (rules.exclusions.any() && point < rows) {
      const ExclusionRules::Range range = rules.exclusions.range(point);
      const bool valid = range.begin >= 0 && range.begin <= range.end && range.end <= rules.exclusions.extent;
      attributes.add(valid);
      for (auto k = range.begin; valid && k < range.end; ++k)
        attributes.add(rules.exclusions.entries.integer(point, k));
    }
    return attributes.value();
  }
};

/// An update that the host has checked.
struct CheckedUpdate {
  VerletUpdate update;
  Search search;  ///< The rebuild.
  VerletStorage stored;
};

/// Throws InvalidArgument for whatever the host can see to be wrong, and enqueues nothing.
template <class Exec>
CheckedUpdate check_update(const Exec& exec, const Plan<Exec, CompiledVerlet<Exec>>& plan, const Points& points,
                           const Cells& cells, const VerletOptions& options);

}  // namespace vicinal::detail
