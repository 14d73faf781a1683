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

/// All steps for a small set without size classes, on one team of warps. They take less time than their launches would.
struct BinOnTeam : BeginBinning {
  static constexpr int most_members = most_team_warps;
  using Shown = NoScratch;
  template <class Lanes>
  using Scratch = NoScratch;

  int blocks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t /*task*/, const Team<Lanes, Shown>& team, NoScratch& /*scratch*/) const {
    team.share_tasks(1 + blocks, [&](int task) VICINAL_HOT { begin<Lanes>(task); });
    team.share_tasks(static_cast<int>(blocks_of(input.systems, span)),
                     [&](int task) VICINAL_HOT { MakeGrids::run<Lanes>(task); });
    team.share_items(input.points.most_live, [&](int point) VICINAL_HOT { assign_bin<0>(*this, point); });
    bins.points.sort.finish(team, PlacePoint{input.points, bins, bins.points, input.systems, true});
  }
};

namespace {

/// Chooses the bins on the host where it knows enough, so that only the buckets in use are cleared and scanned.
void choose_final_grid(Binning& binning) {
  GeometryInput& input = binning.input;
  const auto is_counted = [](const PointInput& set) { return !set.count.given() && !set.offsets.given(); };
  if (input.systems != 1 || !input.cells.grid_is_ready() || binning.bins.classes != nullptr) return;
  if (!is_counted(input.points) || !is_counted(input.queries)) return;
  const BinWidth widths(binning, input.cells.grid, std::max(input.points.most_live, input.queries.most_live), 1);
  if (widths.needs_sample()) return;
  widths.lay_bins(binning, input.cells.grid, widths.widest(), 1);
  binning.has_final_grid = true;
}

/// Returns false, and does nothing, unless there are warps and the input is such a set.
template <class Exec>
bool bin_on_team([[maybe_unused]] const Queue<Exec>& queue, [[maybe_unused]] const Binning& binning,
                 [[maybe_unused]] std::int64_t most_rows) {
  if constexpr (has_warps<Exec>) {
    const GeometryInput& input = binning.input;
    const bool is_small = input.points.most_live <= most_points_of_team && input.systems <= most_systems_of_team;
    if (!is_small || input.systems < 1 || input.two_sets || binning.bins.classes != nullptr) return false;
    const auto span = static_cast<int>(blocks_of(input.systems, most_team_warps));
    const auto blocks = static_cast<int>(blocks_of(binning.most_buckets(input.points), box_block));
    launch_teams(queue, "vicinal::bins::on_team", 1, most_team_warps, BinOnTeam{{{binning, span}, most_rows}, blocks});
    return true;
  }
  return false;
}

template <class Exec>
void bin_in_steps(const Queue<Exec>& queue, const Binning& binning, std::int64_t most_rows) {
  const Bins& bins = binning.bins;
  const GeometryInput& input = binning.input;
  const SortSize points = {input.points.most_live, binning.most_buckets(input.points)};
  const SortSize queries = {input.queries.most_live, binning.most_buckets(input.queries)};

  const MakeGrids make_grids{binning, grid_span(has_warps<Exec>, input.systems)};
  const std::int64_t blocks = blocks_of(std::max(points.buckets, queries.buckets), box_block);
  launch_lanes(queue, "vicinal::bins::begin", 1 + blocks, BeginBinning{make_grids, most_rows});
  if (!binning.makes_grid_at_once())
    launch_lanes(queue, "vicinal::bins::make_grids", blocks_of(input.systems, make_grids.span), make_grids);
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
  // Ordering a crowded bin costs less than its pairs do, unless few of those are wanted.
  const bool all_have_rows = !input.two_sets && !input.points.owned.given() && input.points.most_owned == points.items;
  const BucketOrder by_index =
      all_have_rows && !binning.options.truncates ? BucketOrder::stable : BucketOrder::stable_in_crowds;
  const BucketOrder order = bins.on_curve ? BucketOrder::any : by_index;
  const auto sort = [&](const PointInput& set, const BinnedSet& binned, SortSize most, bool has_rows) {
    binned.sort.finish(queue, most, PlacePoint{set, bins, binned, input.systems, has_warps<Exec> && has_rows}, order);
  };
  sort(input.points, bins.points, points, !input.two_sets);
  if (input.two_sets) sort(input.queries, bins.queries, queries, true);
}

}  // namespace

template <class Exec>
void fill_bins(const Queue<Exec>& queue, const Bins& bins, const GeometryInput& input, const BinOptions& options,
               std::int64_t most_rows, const Status& status) {
  Binning binning{bins, input, options, bin_occupancy(has_warps<Exec>), status};
  choose_final_grid(binning);
  if (!bin_on_team(queue, binning, most_rows)) bin_in_steps(queue, binning, most_rows);
  if (!bins.on_curve) return;
  order_on_curve(queue, {input.points, bins, bins.points, input.systems, false}, input.cutoff);
  if (input.two_sets) order_on_curve(queue, {input.queries, bins, bins.queries, input.systems, false}, input.cutoff);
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
