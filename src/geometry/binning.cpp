#include <algorithm>

#include <vicinal/core/detail/spaces.hpp>
#include <vicinal/geometry/detail/bins.hpp>

#include "binning_kernels.hpp"

namespace vicinal::detail {
namespace {

SortSize most_sorted(const PointInput& set, int systems) {
  return {set.most_live, static_cast<int>(BinTable::first_bucket(set.most_live, systems))};
}

}  // namespace

template <class Exec>
void fill_bins(const Queue<Exec>& queue, const Bins& bins, const GeometryInput& input, std::int64_t most_rows,
               const Status& status) {
  const Binning binning{bins, input, status};
  const SortSize points = most_sorted(input.points, input.systems), queries = most_sorted(input.queries, input.systems);

  const std::int64_t blocks = blocks_of(std::max({points.buckets, queries.buckets, 1}), box_block);
  launch_lanes(queue, "vicinal::bins::begin", blocks, BeginBinning{binning, most_rows});
  launch_lanes(queue, "vicinal::bins::make_grids", input.systems, MakeGrids{binning});

  // Both sets are checked before either is sorted, since a fault in one cancels the other.
  launch(queue, "vicinal::bins::assign_points", points.items, AssignBins<0>{binning});
  if (input.two_sets) launch(queue, "vicinal::bins::assign_queries", queries.items, AssignBins<1>{binning});
  bins.points.sort.finish(queue, points, PlacePoint{input.points, bins.points, bins.grids, input.systems});
  if (input.two_sets) {
    bins.queries.sort.finish(queue, queries, PlacePoint{input.queries, bins.queries, bins.grids, input.systems});
  }
}

template <class Exec>
void warm_up_binning(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)                                                                              \
  template void fill_bins(const Queue<Exec>&, const Bins&, const GeometryInput&, std::int64_t, const Status&); \
  template void warm_up_binning(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
