#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/hardware/launch.hpp>

namespace vicinal::detail {

/// How much of a BucketSort is in use. It lives in device memory.
struct SortSize {
  int items;
  int buckets;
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
  void finish(const Queue<Exec>& queue, SortSize most, const Place& place) const;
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
  BucketSort sort;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (item >= sort.size->items) return;
    sort.arrivals[sort.start[sort.bucket_of[item]] + sort.bucket_at[item]] = static_cast<int>(item);
  }
};

// Threads arrive in a bucket in any order. A CPU sorts each bucket; on a GPU each item counts the smaller ones, which
// keeps all threads busy however uneven the buckets are.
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

template <class Place, bool ArrivalsSorted>
struct PlaceItems {
  BucketSort sort;
  Place place;

  VICINAL_INLINE void operator()(std::int64_t arrival) const {
    if (arrival >= sort.size->items) return;
    const int item = sort.arrivals[arrival], bucket = sort.bucket_of[item];
    if constexpr (ArrivalsSorted) {  // Items in random order would keep a CPU waiting for each.
      const int later = sort.arrivals[Kokkos::min<std::int64_t>(arrival + items_ahead, sort.size->items - 1)];
      prefetch(sort.bucket_of + later);
      if constexpr (requires { place.prepare(later); }) place.prepare(later);
    }
    int position = static_cast<int>(arrival);
    if constexpr (!ArrivalsSorted) {
      const int first = sort.start[bucket], last = sort.start[bucket + 1];
      position = first;
      for (int other = first; other < last; ++other) position += sort.arrivals[other] < item ? 1 : 0;
    }
    sort.bucket_at[arrival] = bucket;
    place(item, position);
  }
};

template <class Exec, class Place>
void BucketSort::finish(const Queue<Exec>& queue, SortSize most, const Place& place) const {
  scan(queue, most.buckets, BucketStarts{size, start});
  launch(queue, "vicinal::bucket_sort::list", most.items, ListArrivals{*this});
  if constexpr (has_cpu_threads<Exec>) {
    launch(queue, "vicinal::bucket_sort::order", most.buckets, SortArrivals{*this});
  }
  launch(queue, "vicinal::bucket_sort::place", most.items, PlaceItems<Place, has_cpu_threads<Exec>>{*this, place});
}

}  // namespace vicinal::detail
