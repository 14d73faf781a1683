#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "check_filter.hpp"
#include "make_search.hpp"
#include "max_pairs.hpp"
#include "passes.hpp"

namespace vicinal::detail {
namespace {

void check_options(const Device& device, const RadiusOptions& options, const GeometryInput& input) {
  if (input.two_sets && options.kind == ListKind::half) {
    refuse("options.kind is half, but queries and points are two sets; use a full list, or one set with `owned`");
  }
  if (options.max_neighbors.value_or(0) < 0) {
    refuse("options.max_neighbors is ", options.max_neighbors.value_or(0),
           ", but must not be negative; leave it out to keep all");
  }
  check_optional_scalar(device, "options.gate", options.gate.array);
}

/// Makes the grid from bounds that the caller knows, which saves measuring the points. It does nothing if that would
/// give more bins than points, since the points' own bounding box is then likely to be better.
void lay_grid_over(const BoundingBox& bounds, GeometryInput& input) {
  Grid grid = input.cells.grid;
  const int points = input.points.most_live;
  if (!grid.set(bounds, input.cutoff).ok || grid.bin_count() > static_cast<std::uint64_t>(points)) return;
  input.cells.grid = grid;
  input.cells.may_be_open = false;
}

}  // namespace

struct CancelBins {
  Bins bins;
  VICINAL_INLINE void operator()() const { bins.give_up(); }
};

template <class Exec>
Search check_search(const Exec& exec, const SearchRequest<Exec>& request) {
  Arena memory = memory_for(exec, workspace_of(request.plan));
  const Device device = device_of(exec);
  const BinCapacity capacity = sizes_of(request.plan.capacity());
  const RadiusOptions& options = request.options;
  const Points* const queries = request.queries ? &*request.queries : nullptr;

  GeometryInput input = check_geometry(device, capacity, queries, request.points, request.cells, options.cutoff);
  if (request.bounds != nullptr) lay_grid_over(*request.bounds, input);
  check_options(device, options, input);
  check_within_ghosts("cutoff", options.cutoff, request.points);
  const PairRules rules = check_filter(device, options.filter, queries, request.points, input.queries.most_owned,
                                       options.cutoff, options.kind);
  Search search = make_search(SearchLayout(memory, capacity, has_warps<Exec>), input, options.kind, options.self, rules,
                              options.cutoff, request.plan.status());
  search.gate = Gate(options.gate.array);
  const bool keeps_nearest = options.max_neighbors && options.keep == Keep::nearest;
  search.space.bins.on_curve = keeps_nearest;
  search.bin_options.truncates = options.max_neighbors.has_value();
  // Each window of indices looks at every bin of the stencil, so those must be few.
  if (!keeps_nearest && (options.max_neighbors || options.order == RowOrder::sorted))
    search.bin_options.narrowest = 0.5;
  search.space.max_pairs = check_max_pairs(options.max_pairs, options.max_neighbors);
  return search;
}

template <class Exec>
void begin_search(const Exec& exec, const Search& search, std::int64_t most_rows) {
  const Queue<Exec> queue{exec, search.gate};
  const GeometryInput& input = search.input;
  fill_bins(queue, search.space.bins, input, search.bin_options, most_rows, search.status);
  check_rules(queue, search.filter.rules, input, search.rule_cutoff, &search.space.bins.state->imbalance, search.status,
              CancelBins{search.space.bins});
}

template <class Exec>
void warm_up_search(const Exec& exec) {
  warm_up_this_file(exec);
  warm_up_binning(exec);
}

#define VICINAL_INSTANTIATE(Exec)                                        \
  template Search check_search(const Exec&, const SearchRequest<Exec>&); \
  template void begin_search(const Exec&, const Search&, std::int64_t);  \
  template void warm_up_search(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
