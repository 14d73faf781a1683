#pragma once

#include <cstdint>

#include <vicinal/core/detail/bucket_sort.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/geometry/detail/bin_table.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

namespace vicinal::detail {

/// One set of points, sorted by system, then bucket, then index. A point's "index" is its number in the caller's
/// arrays, and its "position" is its place in this order. A system has the same range of both.
struct BinnedSet {
  static constexpr int hint_spacing = 32;
  static constexpr int padding = widest_cpu_pack;  ///< Lets a pack be loaded from the last position.

  BucketSort sort;
  std::uint64_t* bin_keys = nullptr;
  Triple<float*> local = {};  ///< By position: Location::local.
  int* entry = nullptr;       ///< By position: twice the point's index, plus 1 if its image is not zero.
  Shift* images = nullptr;    ///< By index: the binned position is x - image H.
  int* first = nullptr;       ///< By system, and one more: its first point.
  int* system_hints = nullptr;
  BoundingBox* block_boxes = nullptr;

  BinnedSet() = default;
  BinnedSet(Arena& memory, std::int64_t points, std::int64_t systems, bool warp)
      : sort(memory, points, BinTable::first_bucket(points, systems), warp),
        bin_keys(memory.take<std::uint64_t>(BinTable::first_bucket(points, systems))),
        local{{memory.take<float>(points + padding), memory.take<float>(points + padding),
               memory.take<float>(points + padding)}},
        entry(memory.take<int>(points + padding)),
        images(memory.take<Shift>(points)),
        first(memory.take<int>(systems + 1)),
        system_hints(memory.take<int>(blocks_of(points, hint_spacing))),
        block_boxes(memory.take<BoundingBox>(points / box_block)) {}

  /// The system of a live index or position.
  VICINAL_INLINE int system_of(int point, int systems) const {
    if (systems == 1) return 0;
    int low = system_hints[point / hint_spacing];
    if (point < first[low + 1]) return low;
    const int next = point / hint_spacing + 1;
    int high = next * hint_spacing < first[systems] ? system_hints[next] : systems - 1;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (point < first[middle + 1]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  VICINAL_INLINE BinTable table(const Grid& grid, int system) const {
    return {grid, bin_keys, system, first[system], first[system + 1]};
  }
};

/// The counts and faults of one run, which only the device knows.
struct BinState {
  int live_points;
  int live_queries;
  int rows;                    ///< The queries that get a row. 0 after a fault.
  int bad_systems;             ///< Set by a fault that leaves the grids unusable.
  std::uint64_t imbalance;     ///< The checksum of a search's exclusions.
  std::int64_t crowded_pairs;  ///< For max_pairs: those found so far by the groups that take several tiles.
};

/// The spatial index: pointers into a plan's memory.
struct Bins {
  BinState* state = nullptr;
  Grid* grids = nullptr;
  BinnedSet points;
  BinnedSet queries;

  Bins() = default;
  Bins(Arena& memory, const BinCapacity& capacity, bool warp)
      : state(memory.take<BinState>(1)),
        grids(memory.take<Grid>(capacity.systems)),
        points(memory, capacity.points, capacity.systems, warp),
        queries(capacity.queries > 0 ? BinnedSet(memory, capacity.queries, capacity.systems, warp) : points) {}

  /// Makes the rest of the run find nothing.
  VICINAL_INLINE void give_up() const {
    Kokkos::atomic_store(&state->rows, 0);
    Kokkos::atomic_store(&points.sort.size->items, 0);
    Kokkos::atomic_store(&queries.sort.size->items, 0);
  }
};

/// Enqueues the binning of `input`. With one set, bins.queries must be bins.points. A fault is recorded in `status`,
/// and leaves the bins without points and rows. So do more rows than `most_rows`.
template <class Exec>
void fill_bins(const Queue<Exec>& queue, const Bins& bins, const GeometryInput& input, std::int64_t most_rows,
               const Status& status);

/// Lets the first fill_bins be captured.
template <class Exec>
void warm_up_binning(const Exec& exec);

}  // namespace vicinal::detail
