#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/radius_neighbors.hpp>

#include "../neighbors/named_arrays.hpp"
#include "ghost_state.hpp"
#include "rank_plan.hpp"
#include "shared_filter.hpp"

namespace vicinal {
namespace detail {
namespace {

void check_search_options(const RadiusOptions& options, Agreement& agreement) {
  if (options.max_neighbors) {
    refuse("options.max_neighbors is set, but which pairs it keeps would depend on the number of ranks; leave it out");
  }
  if (options.gate.array.given()) refuse("options.gate is given, but messages cannot be gated; leave it out");
  compare_options(options, 0, agreement);
}

}  // namespace

Decomposition for_one_search(Decomposition decomposition, const RadiusOptions& options) {
  const RankGroup group(decomposition.communicator());
  agree(group, "radius_neighbors", [&](Agreement& agreement) {
    check_domain(group, decomposition, agreement);
    check_search_options(options, agreement);
    if (options.filter.exclusions.neighbors.array.given()) {
      refuse("filter.exclusions is given, but its rows would not follow the points; use a DistributedRadiusSearch");
    }
  });
  decomposition.set_ghost_width(options.cutoff);
  return decomposition;
}

struct CopyPoints {
  Strided positions, ids, to_positions, to_ids;
  int dimensions;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    to_ids.set_integer(point, ids.integer(point));
    for (int a = 0; a < dimensions; ++a) to_positions.set<float, double>(positions.real(point, a), point, a);
  }
};

template <class Exec>
void copy_points(const Exec& exec, const RealsIn& positions, const IntegersIn& ids, const RankPoints& to) {
  const std::int64_t n = positions.array.extent[0];
  const Points points = {.positions = positions};
  const int dimensions =
      check_geometry(device_of(exec), {.points = n}, nullptr, points, {}, 1).points.positions.dimensions;
  check_required(device_of(exec), "ids", ids.array, {n}, "(n)");
  launch(Queue<Exec>{exec}, "vicinal::pairs::copy", n,
         CopyPoints{positions.array, ids.array, to.positions.array, to.ids.array, dimensions});
  exec.fence("vicinal::pairs::copy");
}

template <class Exec>
class DistributedSearchState : public GhostState<Exec> {
 public:
  DistributedSearchState(RankContext<Exec>& its_context, Arena& memory)
      : GhostState<Exec>(its_context, memory),
        search(memory, {.points = its_context.capacity.points}),
        filter_sums(memory.take<FilterSums>(1)) {}

  void prepare(const Exec& exec) { search.prepare(exec); }

  InnerPlan<Exec, RadiusSearch<Exec>> search;
  FilterSums* filter_sums;
};

}  // namespace detail

template <ExecutionSpace Exec>
void DistributedRadiusSearch<Exec>::run(const Exec& exec, const Decomposition& decomposition, const RankPoints& points,
                                        std::int64_t owned, const RadiusOptions& options,
                                        const detail::AnyOutput& output) {
  detail::DistributedSearchState<Exec>& state = *this->state();
  state.build(exec, decomposition, points, owned, {}, [&](detail::Agreement& agreement) {
    detail::check_search_options(options, agreement);
    detail::NamedArrays arguments = detail::named_outputs(output);
    state.context.check_current(detail::add_filter(arguments, options.filter));
    return detail::reach_of(detail::device_of(exec), decomposition, points, options.cutoff, 0, options.filter);
  });
  agree_on_search(state.context.ranks(), "searching", [&](detail::Agreement& /*agreement*/) {
    Points local = state.points();
    local.owned = owned;
    local.count = state.layout().count();
    auto request = state.search->pairs(local, decomposition.cell(), options);
    if (const std::optional<detail::BoundingBox>& bounds = state.routes().bounds) request.bounds = &*bounds;
    detail::CompiledSearch<Exec>::run(exec, request, output);
    state.check_ids(exec, state.search->status());
    return sum_filter(exec, options.filter, points.ids.array, owned, state.filter_sums);
  });
}

template <ExecutionSpace Exec>
Ghosts<Exec> DistributedRadiusSearch<Exec>::ghosts() const {
  return Ghosts<Exec>(this->state());
}

#define VICINAL_INSTANTIATE(Exec)                                                                       \
  template void detail::copy_points(const Exec&, const RealsIn&, const IntegersIn&, const RankPoints&); \
  template class detail::RankPlan<Exec, detail::DistributedSearchState>;                                \
  template class DistributedRadiusSearch<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
