#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/geometry/detail/bin_curve.hpp>

#include "assign_bins.hpp"

// Puts the points of each filled bin in the order of its BinCurve. As in a BucketSort, a CPU sorts each bucket, and on
// a GPU each point finds its rank_in_bucket.
namespace vicinal::detail {

/// The Items of SortWindows.
struct BinnedRecords {
  PlacePoint place;
  double cutoff;
  Quad<int>* values;

  VICINAL_INLINE bool share_bucket(int first, int last) const {
    const BucketSort& sort = place.binned.sort;
    return last < sort.size->items && sort.bucket_at[first] == sort.bucket_at[last];
  }
  VICINAL_INLINE auto order_at(int position) const {
    return [curve = BinCurve(values, place.grid_at(position), cutoff)](const Quad<int>& a, const Quad<int>& b)
               VICINAL_HOT { return curve.is_before(a, b); };
  }
};

/// An item for each position.
template <bool SortsBuckets>
struct OrderOnCurve : BinnedRecords {
  bool windows_are_sorted;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const BucketSort& sort = place.binned.sort;
    if (item >= sort.size->items) return;
    const int position = static_cast<int>(item), bucket = sort.bucket_at[position];
    const int begin = sort.start[bucket], end = sort.start[bucket + 1];
    if (SortsBuckets && position != begin) return;

    const auto less = order_at(position);
    if constexpr (SortsBuckets) {
      KOKKOS_IF_ON_HOST((std::sort(values + begin, values + end, less);))
    } else {
      const Quad<int> own = values[position];
      const int rank = rank_in_bucket(begin, end, windows_are_sorted,
                                      [&](int other) VICINAL_HOT { return less(values[other], own); });
      sort.arrivals[begin + rank] = own.word[3] >> 1;
    }
  }
};

template <class Exec>
void order_on_curve(const Queue<Exec>& queue, const PlacePoint& place, double cutoff) {
  const int items = place.set.most_live;
  const BinnedRecords records{place, cutoff, place.binned.records};
  const bool sorted = sort_windows(queue, items, records);
  launch(queue, "vicinal::bins::order_on_curve", items, OrderOnCurve<has_cpu_threads<Exec>>{records, sorted});
  if constexpr (!has_cpu_threads<Exec>) {
    launch(queue, "vicinal::bins::place_on_curve", items, PlaceItems<PlacePoint, true>{place.binned.sort, place});
  }
}

}  // namespace vicinal::detail
