#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/geometry/detail/bin_curve.hpp>

#include "assign_bins.hpp"

// Puts the points of each filled bin in the order of its BinCurve. As in a BucketSort, a CPU sorts each bucket, and on
// a GPU each point counts those that come before it.
namespace vicinal::detail {

/// An item for each position.
template <bool SortsBuckets>
struct OrderOnCurve {
  PlacePoint place;
  double cutoff;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const BucketSort& sort = place.binned.sort;
    if (item >= sort.size->items) return;
    Quad<int>* const records = place.binned.records;
    const int position = static_cast<int>(item), bucket = sort.bucket_at[position];
    const int begin = sort.start[bucket], end = sort.start[bucket + 1];
    if (SortsBuckets && position != begin) return;

    const BinCurve curve(records, place.grid_at(position), cutoff);
    if constexpr (SortsBuckets) {
      KOKKOS_IF_ON_HOST((sort_records(curve, records + begin, records + end);))
    } else {
      const Quad<int> own = records[position];
      int rank = 0;
      for (int other = begin; other < end; ++other) rank += curve.is_before(records[other], own) ? 1 : 0;
      sort.arrivals[begin + rank] = own.word[3] >> 1;
    }
  }

  static void sort_records(const BinCurve& curve, Quad<int>* begin, Quad<int>* end) {
    std::sort(begin, end, [&](const Quad<int>& a, const Quad<int>& b) { return curve.is_before(a, b); });
  }
};

template <class Exec>
void order_on_curve(const Queue<Exec>& queue, const PlacePoint& place, double cutoff) {
  const int items = place.set.most_live;
  launch(queue, "vicinal::bins::order_on_curve", items, OrderOnCurve<has_cpu_threads<Exec>>{place, cutoff});
  if constexpr (!has_cpu_threads<Exec>) {
    launch(queue, "vicinal::bins::place_on_curve", items, PlaceItems<PlacePoint, true>{place.binned.sort, place});
  }
}

}  // namespace vicinal::detail
