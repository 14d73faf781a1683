#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/geometry/detail/bins.hpp>

#include "assign_bins.hpp"
#include "make_grids.hpp"

// Sorts the points into bins (a cell list), with a counting sort. BeginBinning clears the buckets, and MakeGrids gives
// each system a grid. AssignBins counts each point in the bucket of its bin. The sort then scans the counts, and
// PlacePoint writes each point to its sorted position. geometry/detail/bins.hpp describes the result.
namespace vicinal::detail {

template <class Exec>
void fill_bins(const Queue<Exec>& queue, const Bins& bins, const GeometryInput& input, std::int64_t most_rows,
               const Status& status) {
  const Binning binning{bins, input, status};
  const SortSize points = {input.points.most_live, binning.most_buckets(input.points)};
  const SortSize queries = {input.queries.most_live, binning.most_buckets(input.queries)};

  const std::int64_t blocks = blocks_of(std::max(points.buckets, queries.buckets), box_block);
  launch_lanes(queue, "vicinal::bins::begin", 1 + blocks, BeginBinning{{binning}, most_rows});
  if (!binning.makes_grid_at_once())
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
