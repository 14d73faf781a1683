#pragma once

#include <cstdint>

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/geometry/detail/bins.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

#include "make_search.hpp"
#include "verlet_room.hpp"

namespace vicinal::detail {

/// What a rebuild has asked of the pool, whether it fitted or not.
struct PoolUse {
  std::int64_t units, entries;
  int groups;
};

struct VerletState {
  std::uint64_t identity;     ///< See VerletStorage.
  int rebuild;                ///< The gate of the rebuild. The update's last kernel shuts it.
  int outgrown;               ///< Whether a pair could be missing, by motion or strain.
  int rewrapped;              ///< Whether a point has changed its image.
  int usable;                 ///< Whether the last rebuild succeeded.
  int groups;                 ///< Of the last rebuild.
  double built_cutoff;        ///< Without the skin.
  std::uint64_t settings;     ///< See VerletUpdate.
  std::uint64_t fingerprint;  ///< Of the counts and the type cutoffs.
  PoolUse pool_use;
  SnapshotState shown;  ///< To those who read the list.
  VerletStatistics statistics;
};

/// How one system has changed since the list was built.
struct SystemMotion {
  Matrix strain;              ///< The cell has carried a point at p to p + p . strain.
  double stretch;             ///< See least_stretch. It is 0 until it and the strain have been worked out.
  Vector drift;               ///< An estimate of how far all points have moved beyond that.
  double max_displacement;    ///< How far each point may move, measured with or without the drift.
  unsigned exceeded;          ///< Bit 0: some point has moved further without the drift. Bit 1: with it.
  Shift shared_image;         ///< See ListedPoint::image.
  std::uint64_t fingerprint;  ///< Of its offsets and periodic axes.
};

/// The memory of a Verlet list. The grids and the counts of its bins are those of the last rebuild.
struct VerletLayout : SearchLayout {
  VerletState* state;
  SystemMotion* motions;
  SystemCell* cells;
  ListedPoint* points;
  std::uint64_t* attributes;  ///< By index: a fingerprint of the type, the id and the exclusions.
  double *radii, *table;      ///< Copies, since by the time the list is read the caller's may have changed or be gone.
  PoolRoom room;
  TilePool pool;

  VerletLayout(Arena& memory, const VerletCapacity& capacity, bool warp)
      : SearchLayout(memory, {std::max<std::int64_t>(capacity.points, TileHeader::most_totals), 0, capacity.systems},
                     warp),
        state(memory.take<VerletState>(1)),
        motions(memory.take<SystemMotion>(capacity.systems)),
        cells(memory.take<SystemCell>(capacity.systems)),
        points(memory.take<ListedPoint>(capacity.points)),
        attributes(memory.take<std::uint64_t>(capacity.points)),
        radii(memory.take<double>(capacity.points)),
        table(memory.take<double>(capacity.types * capacity.types)),
        room(capacity, warp),
        pool{memory.take<char>((room.units() << room.unit_bits()) + TilePool::padding), room.units(), room.unit_bits(),
             memory.take<std::uint32_t>(capacity.points), memory.take<std::uint32_t>(capacity.points)} {
    bins.points.positions = memory.take<int>(capacity.points);
  }

  // The bins' arrays are spent once the tiles are stored. Until the next rebuild they hold these, each by index.

  /// Where each point stood at the rebuild, in the image that was binned.
  struct alignas(16) Plane {
    double x, y;
  };
  VICINAL_INLINE Plane* reference_planes() const { return reinterpret_cast<Plane*>(bins.points.records); }
  VICINAL_INLINE double* reference_heights() const { return reinterpret_cast<double*>(bins.points.bin_keys); }
  /// At the rebuild, in its cutoffs and rounded down.
  VICINAL_INLINE float* built_radii() const { return reinterpret_cast<float*>(bins.points.sort.start); }
  VICINAL_INLINE int* types() const { return bins.points.sort.bucket_at; }
};

/// The arguments that the kernels of an update share.
struct VerletUpdate {
  VerletLayout list;
  PointInput set;
  PairRules rules;
  int systems;
  double cutoff, skin;
  std::uint64_t settings;  ///< A fingerprint of those of the host's arguments whose change rebuilds the list.
  Strided rule_on_device;
  Rebuild rule_on_host;

  /// The same for those that readers of the list depend on.
  VICINAL_INLINE std::uint64_t shown_settings() const { return Fingerprint().add(settings, cutoff).value(); }

  /// Negative to skip, and positive to force.
  VICINAL_INLINE std::int64_t rule() const {
    return rule_on_device.given() ? rule_on_device.integer() : static_cast<int>(rule_on_host);
  }

  VICINAL_INLINE void require_rebuild() const { Kokkos::atomic_store(&list.state->rebuild, 1); }

  VICINAL_INLINE Vector reference(int point) const {
    const VerletLayout::Plane plane = list.reference_planes()[point];
    return {{plane.x, plane.y, list.reference_heights()[point]}};
  }

  /// Where the list has a point, and in which image.
  struct Listing {
    int position;
    Shift image;
  };
  VICINAL_INLINE Listing listing_of(int point) const {
    return {list.bins.points.positions[point], list.bins.points.images[point]};
  }

  /// Stores the list's own copy of a point, which now stands at x - image H.
  VICINAL_INLINE void copy(int point, const Listing& listed, const Vector& x, const Shift& image,
                           const Shift& shared_image) const {
    if (const Shift change = listed.image - image; (change[0] | change[1] | change[2]) != 0) {
      list.bins.points.images[point] = image;
      Kokkos::atomic_store(&list.state->rewrapped, 1);
    }
    list.points[listed.position] = {x, point, ListedPoint::pack(image - shared_image)};
    const DistanceRules& from = rules.distances;
    if (from.table.given()) list.types()[point] = from.type_in(from.types, point);
    if (from.radii.given()) list.radii[point] = from.radii.real(point);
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
