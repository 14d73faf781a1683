#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/geometry/detail/bins.hpp>

#include "assign_bins.hpp"
#include "make_classes.hpp"
#include "make_grids.hpp"
#include "order_on_curve.hpp"

// Sorts the points into bins (a cell list), with a counting sort. BeginBinning clears the buckets, and MakeGrids gives
// each system a grid, or MakeClasses several. AssignBins counts each point in the bucket of its bin. The sort then
// scans the counts, and PlacePoint writes each point to its sorted position. geometry/detail/bins.hpp describes the
// result.
namespace vicinal::detail {

namespace {

/// Chooses the bins on the host where it knows enough, so that only the buckets in use are cleared and scanned.
void choose_final_grid(Binning& binning) {
  GeometryInput& input = binning.input;
  const auto is_counted = [](const PointInput& set) { return !set.count.given() && !set.offsets.given(); };
  if (input.systems != 1 || !input.cells.grid_is_ready() || binning.bins.classes != nullptr) return;
  if (!is_counted(input.points) || !is_counted(input.queries)) return;
  const BinWidth widths(binning, input.cells.grid, std::max(input.points.most_live, input.queries.most_live), 1);
  if (widths.needs_sample()) return;
  widths.lay_bins(input.cells.grid, widths.widest(), 1);
  binning.has_final_grid = true;
}

}  // namespace

template <class Exec>
void fill_bins(const Queue<Exec>& queue, const Bins& bins, const GeometryInput& input, const BinOptions& options,
               std::int64_t most_rows, const Status& status) {
  Binning binning{bins, input, options, bin_occupancy(has_warps<Exec>), status};
  choose_final_grid(binning);
  const SortSize points = {input.points.most_live, binning.most_buckets(input.points)};
  const SortSize queries = {input.queries.most_live, binning.most_buckets(input.queries)};

  const std::int64_t blocks = blocks_of(std::max(points.buckets, queries.buckets), box_block);
  launch_lanes(queue, "vicinal::bins::begin", 1 + blocks, BeginBinning{{binning}, most_rows});
  if (!binning.makes_grid_at_once())
    launch_lanes(queue, "vicinal::bins::make_grids", input.systems, MakeGrids{binning});
  if (bins.classes != nullptr) {
    const auto tasks_each = static_cast<int>(
        std::min<std::int64_t>(blocks_of(std::max(points.items, queries.items) + 1, std::int64_t{2} * box_block),
                               blocks_of(most_even_tasks(has_warps<Exec>), input.systems)));
    launch_lanes(queue, "vicinal::bins::count_sizes", std::int64_t{tasks_each} * input.systems,
                 CountSizes{binning, tasks_each});
    launch_lanes(queue, "vicinal::bins::make_classes", input.systems,
                 MakeClasses{binning, most_lone_rows(has_warps<Exec>) / input.systems});
  }

  // Both sets are checked before either is sorted, since a fault in one cancels the other.
  launch(queue, "vicinal::bins::assign_points", points.items, AssignBins<0>{binning});
  if (input.two_sets) launch(queue, "vicinal::bins::assign_queries", queries.items, AssignBins<1>{binning});
  const auto sort = [&](const PointInput& set, const BinnedSet& binned, SortSize most) {
    const PlacePoint place{set, bins, binned, input.systems};
    binned.sort.finish(queue, most, place);
    if (bins.on_curve) order_on_curve(queue, place, input.cutoff);
  };
  sort(input.points, bins.points, points);
  if (input.two_sets) sort(input.queries, bins.queries, queries);
}

template <class Exec>
void warm_up_binning(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)                                                                                 \
  template void fill_bins(const Queue<Exec>&, const Bins&, const GeometryInput&, const BinOptions&, std::int64_t, \
                          const Status&);                                                                         \
  template void warm_up_binning(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
