#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/central_sinks.hpp>
#include <vicinal/neighbors/detail/feed_sink.hpp>

namespace vicinal::detail {

static_assert(total_sums <= TileHeader::most_totals);

/// Feeds a Sink whose slots are CentralSums. It leaves the totals of each group in the group's first tile.
template <class Sink, class Real>
struct FeedCentral : FeedFromTiles<Sink, Real> {
  bool totals;

  template <class Lanes, class Scratch>
  VICINAL_INLINE void finish_group(const Scratch& scratch, int rows, double* group_totals) const {
    using Sums = decltype(Sink::read(scratch.sums[0]));
    if constexpr (Sums::size() > force_sums) {
      each<Lanes, total_sums>(totals ? total_sums : 0, [&](int k) VICINAL_HOT {
        double sum = 0;
        VICINAL_ROLLED
        for (int row = 0; row < rows; ++row) {
          sum += reinterpret_cast<const typename Sums::value_type*>(scratch.sums + row)[force_sums + k];
        }
        group_totals[k] = sum;
      });
    }
  }
};

inline constexpr const char* central_label = "vicinal::central_forces::tiles";

}  // namespace vicinal::detail
