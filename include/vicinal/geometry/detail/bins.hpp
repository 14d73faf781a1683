#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/bucket_sort.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/geometry/detail/bin_table.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/geometry/detail/size_classes.hpp>

namespace vicinal::detail {

/// One set of points, sorted by system, size class, bucket and index, or see Bins::on_curve. A point's "index" is its
/// number in the caller's arrays, and its "position" is its place in this order. A system has the same range of both.
struct BinnedSet {
  static constexpr int hint_spacing = 32;
  static constexpr int padding = widest_cpu_pack;  ///< Lets a pack be loaded from the last position.

  BucketSort sort;
  std::uint64_t* bin_keys = nullptr;
  BinTable* tables = nullptr;  ///< One for each of Bins::grids.
  /// By position: the bits of Location::local, and then the point's "entry". That is twice its index, plus 1 if its
  /// image is not zero.
  Quad<int>* records = nullptr;
  Shift* images = nullptr;   ///< By index: the binned position is x - image H.
  int* positions = nullptr;  ///< By index, for an owner of the bins that gives them room.
  int* first = nullptr;      ///< By system, and one more: its first point.
  int* system_hints = nullptr;
  BoundingBox* block_boxes = nullptr;
  int number = 0;  ///< 1 for queries that are a set of their own.

  BinnedSet() = default;
  BinnedSet(Arena& memory, int set, std::int64_t points, std::int64_t systems, std::int64_t grids, bool warp)
      : sort(memory, points, BinTable::first_bucket(points, grids), warp),
        bin_keys(memory.take<std::uint64_t>(BinTable::first_bucket(points, grids))),
        tables(memory.take<BinTable>(grids)),
        records(memory.take<Quad<int>>(points + padding)),
        images(memory.take<Shift>(points)),
        first(memory.take<int>(systems + 1)),
        system_hints(memory.take<int>(blocks_of(points, hint_spacing))),
        block_boxes(memory.take<BoundingBox>(points / box_block)),
        number(set) {}

  VICINAL_INLINE int entry(int position) const { return records[position].word[3]; }

  /// A bucket is cut into groups of at most `most` positions, which is a power of two. If there are several, each has
  /// at least most / 2. Returns the first cut from `position` on, which may be the bucket's end.
  VICINAL_INLINE int next_group(int bucket, int position, int most) const {
    const int begin = sort.start[bucket], end = sort.start[bucket + 1];
    const int last = Kokkos::max(begin, Kokkos::min(begin + ((end - begin - 1) & -most), end - most / 2));
    return position > last ? end : Kokkos::min(position + ((begin - position) & (most - 1)), last);
  }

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
};

/// The counts and faults of one run, which only the device knows.
struct BinState {
  int live_points;
  int live_queries;
  int rows;                    ///< The queries that get a row. 0 after a fault.
  int bad_systems;             ///< Set by a fault that leaves the grids unusable.
  std::uint64_t imbalance;     ///< The checksum of a search's exclusions.
  std::int64_t crowded_pairs;  ///< For max_pairs: those found so far by the groups that take several tiles.
  int listed_spans;            ///< See Bins::spans.
  unsigned drawn_tasks;        ///< See launch_convoys.
};

/// The spatial index: pointers into a plan's memory.
struct Bins {
  BinState* state = nullptr;
  Grid* grids = nullptr;           ///< By system, and then those of further size classes: see grid_number.
  SizeClasses* classes = nullptr;  ///< By system. Null in a run whose points are all in one class.
  int class_room = 0;              ///< In systems. A batch of small ones gains little from classes, and has none.
  bool on_curve = false;           ///< Whether the points of a bin follow its BinCurve, rather than their indices.
  TaskSize task_size = {};
  /// Only for warps: the first group of each span of the queries that has one, in no fixed order.
  int* spans = nullptr;
  BinnedSet points;
  BinnedSet queries;

  Bins() = default;
  Bins(Arena& memory, const BinCapacity& capacity, bool warp)
      : state(memory.take<BinState>(1)),
        class_room(capacity.systems <= capacity.points / 1024 ? static_cast<int>(capacity.systems) : 1) {
    const std::int64_t most_grids = std::max(capacity.systems, std::int64_t{class_room} * SizeClasses::most);
    grids = memory.take<Grid>(most_grids);
    classes = memory.take<SizeClasses>(class_room);
    if (warp) spans = memory.take<int>(most_warp_spans(std::max(capacity.points, capacity.queries)));
    queries = points = BinnedSet(memory, 0, capacity.points, capacity.systems, most_grids, warp);
    if (capacity.queries > 0) queries = BinnedSet(memory, 1, capacity.queries, capacity.systems, most_grids, warp);
  }

  VICINAL_INLINE int class_count(int system) const { return classes == nullptr ? 1 : classes[system].count; }

  VICINAL_INLINE int class_at(const BinnedSet& set, int system, int position) const {
    int size_class = 0;
    while (classes != nullptr && position >= classes[system].first[set.number][size_class + 1]) ++size_class;
    return size_class;
  }

  /// The first class has the system's own grid. Those of the others differ from it only in their bins.
  VICINAL_INLINE int grid_number(int system, int size_class) const { return size_class * class_room + system; }

  /// Makes the rest of the run find nothing. With atomic_store, nvcc would take a traversal that calls this for
  /// divergent.
  VICINAL_INLINE void give_up() const {
    Kokkos::atomic_and(&state->rows, 0);
    Kokkos::atomic_and(&points.sort.size->items, 0);
    Kokkos::atomic_and(&queries.sort.size->items, 0);
  }
};

/// What a search wants of its bins.
struct BinOptions {
  PointSizes sizes;
  double narrowest = 0;    ///< The least width of a bin, as a share of the reach of its points.
  bool truncates = false;  ///< Whether a row keeps only some of its pairs.
};

/// Enqueues the binning of `input`. With one set, bins.queries must be bins.points. A fault is recorded in `status`,
/// and leaves the bins without points and rows. So do more rows than `most_rows`.
template <class Exec>
void fill_bins(const Queue<Exec>& queue, const Bins& bins, const GeometryInput& input, const BinOptions& options,
               std::int64_t most_rows, const Status& status);

/// Lets the first fill_bins be captured.
template <class Exec>
void warm_up_binning(const Exec& exec);

}  // namespace vicinal::detail
