#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/rank_in_bucket.hpp>
#include <vicinal/core/detail/scan.hpp>
#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/hardware/teams.hpp>

namespace vicinal::detail {

/// How much of a BucketSort is in use. It lives in device memory.
struct SortSize {
  int items;
  int buckets;
};

/// The order within each bucket.
enum class BucketOrder {
  stable,
  stable_in_crowds,  ///< The same. A GPU takes one more launch, and far less time for buckets of many thousands.
  any,               ///< It may change from run to run.
};

/// A stable counting sort of items by bucket number. The caller's kernels clear() each bucket and then add() each item,
/// which lets them fuse that with their own work; finish() does the rest.
struct BucketSort {
  SortSize* size = nullptr;  ///< The caller sets it. With no items, finish() reads nothing but the buckets.
  int* start = nullptr;      ///< After finish(), bucket b holds the positions [start[b], start[b + 1]).
  int* bucket_at = nullptr;  ///< After finish(), the bucket at each position. Before, each item's turn in its bucket.
  int* bucket_of = nullptr;  ///< By item. Free after finish(), as is `arrivals`, which follows it in memory.
  int* arrivals = nullptr;
  Scan scan;

  BucketSort() = default;
  BucketSort(Arena& memory, std::int64_t items, std::int64_t buckets, bool warp)
      : size(memory.take<SortSize>(1)),
        start(memory.take<int>(buckets + 1)),
        bucket_at(memory.take<int>(items)),
        bucket_of(memory.take<int>(2 * (items + 1))),
        arrivals(bucket_of == nullptr ? nullptr : bucket_of + items),
        scan(memory, std::max(items, buckets), warp) {}

  VICINAL_INLINE void clear(std::int64_t bucket) const { start[bucket] = 0; }

  VICINAL_INLINE void add(int item, int bucket) const {
    bucket_of[item] = bucket;
    bucket_at[item] = Kokkos::atomic_fetch_add(&start[bucket], 1);
  }

  /// Calls place(item, position) for each item, and on a CPU any place.prepare(item) somewhat earlier. `most` bounds
  /// *size.
  template <class Exec, class Place>
  void finish(const Queue<Exec>& queue, SortSize most, const Place& place,
              BucketOrder order = BucketOrder::stable) const;

  /// The same within a kernel, for a few items. All threads of a team of warps call it, once they have synchronised.
  template <class Lanes, class Shown, class Place>
  VICINAL_INLINE void finish(const Team<Lanes, Shown>& team, const Place& place) const;
};

struct BucketStarts {
  using Value = int;
  const SortSize* sizes;
  int* start;

  VICINAL_INLINE std::int64_t size() const { return sizes->buckets; }
  VICINAL_INLINE int read(std::int64_t bucket) const { return start[bucket]; }
  VICINAL_INLINE void write(std::int64_t bucket, int sum) const { start[bucket] = sum; }
};

struct ListArrivals {
  static constexpr bool is_often_gated = true;
  BucketSort sort;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (item >= sort.size->items) return;
    sort.arrivals[sort.start[sort.bucket_of[item]] + sort.bucket_at[item]] = static_cast<int>(item);
  }
};

/// The Items of SortWindows.
struct Arrivals {
  BucketSort sort;
  int* values;

  VICINAL_INLINE bool share_bucket(int first, int last) const {
    return last < sort.size->items && last < sort.start[sort.bucket_of[values[first]] + 1];
  }
  VICINAL_INLINE static auto order_at(int /*position*/) {
    return [](int a, int b) { return a < b; };
  }
};

// Threads arrive in a bucket in any order. A CPU sorts each bucket; on a GPU each item finds its rank_in_bucket.
struct SortArrivals {
  BucketSort sort;

  VICINAL_INLINE void operator()([[maybe_unused]] std::int64_t bucket) const {
    KOKKOS_IF_ON_HOST((sort_bucket(bucket);))
  }

  void sort_bucket(std::int64_t bucket) const {
    if (sort.size->items == 0 || bucket >= sort.size->buckets) return;
    int* const first = sort.arrivals + sort.start[bucket];
    int* const last = sort.arrivals + sort.start[bucket + 1];
    if (!std::is_sorted(first, last)) std::sort(first, last);
  }
};

/// With `AsListed`, each item stays at the position of its arrival.
template <class Place, bool AsListed>
struct PlaceItems {
  static constexpr bool is_often_gated = true;
  BucketSort sort;
  Place place;
  bool windows_are_sorted = false;

  VICINAL_INLINE void operator()(std::int64_t arrival) const {
    if (arrival >= sort.size->items) return;
    const int item = sort.arrivals[arrival], bucket = sort.bucket_of[item];
    if constexpr (AsListed) {  // Items in random order would keep a CPU waiting for each.
      const int later = sort.arrivals[Kokkos::min<std::int64_t>(arrival + items_ahead, sort.size->items - 1)];
      prefetch(sort.bucket_of + later);
      if constexpr (requires { place.prepare(later); }) place.prepare(later);
    }
    int position = static_cast<int>(arrival);
    if constexpr (!AsListed) {
      const int first = sort.start[bucket], last = sort.start[bucket + 1];
      position = first + rank_in_bucket(first, last, windows_are_sorted,
                                        [&](int other) { return sort.arrivals[other] < item; });
    }
    sort.bucket_at[arrival] = bucket;
    place(item, position);
  }
};

template <class Exec, class Place>
void BucketSort::finish(const Queue<Exec>& queue, SortSize most, const Place& place, BucketOrder order) const {
  const char* const label = "vicinal::bucket_sort::place";
  scan(queue, most.buckets, BucketStarts{size, start});
  launch(queue, "vicinal::bucket_sort::list", most.items, ListArrivals{*this});
  if (order != BucketOrder::any) {
    if constexpr (has_cpu_threads<Exec>) {
      launch(queue, "vicinal::bucket_sort::order", most.buckets, SortArrivals{*this});
    } else {
      const bool sorted =
          order == BucketOrder::stable_in_crowds && sort_windows(queue, most.items, Arrivals{*this, arrivals});
      return launch(queue, label, most.items, PlaceItems<Place, false>{*this, place, sorted});
    }
  }
  launch(queue, label, most.items, PlaceItems<Place, true>{*this, place});
}

template <class Lanes, class Shown, class Place>
VICINAL_INLINE void BucketSort::finish(const Team<Lanes, Shown>& team, const Place& place) const {
  team.share_tasks(1, [&](int /*task*/) VICINAL_HOT { Scan::on_lanes<Lanes>(BucketStarts{size, start}); });
  team.share_items(size->items, ListArrivals{*this});
  team.share_items(size->items, PlaceItems<Place, false>{*this, place});
}

}  // namespace vicinal::detail
