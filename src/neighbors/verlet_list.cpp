#include <algorithm>
#include <chrono>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

#include "../core/check_sizes.hpp"
#include "check_filter.hpp"
#include "make_search.hpp"
#include "max_pairs.hpp"
#include "named_arrays.hpp"
#include "passes.hpp"
#include "verlet_build.hpp"
#include "verlet_watch.hpp"
#include "write_tiles.hpp"

namespace vicinal::detail {
namespace {

BinCapacity sizes_of(const VerletCapacity& capacity) { return {capacity.points, 0, capacity.systems}; }

void check_options(const Device& device, const VerletOptions& options) {
  check_cutoff(options.cutoff);
  if (!(options.skin >= 0 && options.skin <= 1e100)) {
    refuse("options.skin is ", options.skin, ", but must be finite and not negative");
  }
  check_optional_scalar(device, "options.rebuild", options.rebuild.array);
}

/// Of all that the host passes and the stored rows depend on, but the cutoff. What the device reads has fingerprints of
/// its own.
std::uint64_t settings_of(const GeometryInput& input, const VerletOptions& options, const PairRules& rules) {
  const PointInput& set = input.points;
  const DistanceRules& d = rules.distances;
  return Fingerprint()
      .add(options.skin, options.kind, options.self, input.systems, set.most_live, set.most_owned)
      .add(set.positions.dimensions, set.positions.array.wide(), set.batch.given(), set.images.given(), set.ids.given())
      .add(d.type_count, d.radii.given(), d.radius_rule, rules.exclusions.any(), set.half_rule)
      .value();
}

/// The list as its readers see it after an update.
VerletStorage storage_of(const VerletUpdate& update, const Search& search, ListKind kind) {
  const VerletLayout& list = update.list;
  DistanceRules rules = update.rules.distances;
  if (rules.table.given()) {
    rules.table = {list.table, {rules.type_count, 1}, sizeof(double)};
    rules.row_types = rules.types = {list.types(), {1}, sizeof(int)};
  }
  if (rules.radii.given()) rules.row_radii = rules.radii = {list.radii, {1}, sizeof(double)};
  return {{.state = &list.state->shown,
           .settings = update.shown_settings(),
           .has_rules = rules.any(),
           .square_cutoff = least_square_beyond(update.cutoff),
           .shape = row_shape(update.set),
           .row_scratch = search.row_scratch<std::int64_t>(),
           .scan = list.bins.points.sort.scan,
           .status = search.status},
          list.pool,
          &list.state->groups,
          list.points,
          list.bins.points.positions,
          list.bins.points.images,
          list.cells,
          list.bins.grids,
          rules,
          update.cutoff,
          kind == ListKind::half,
          search.space.half && (update.set.owned.given() || update.set.most_owned < update.set.most_live),
          &list.state->identity,
          &list.state->usable};
}

/// With a thread for each row.
struct ClearSums {
  VerletStorage list;

  VICINAL_INLINE void operator()(std::int64_t i) const {
    if (i >= list.state->rows) return;
    list.row_scratch[i] = 0;
    const int position = list.positions[i];
    const StoredTile tile = list.pool[list.pool.by_position[position]];
    for (int k = 0; tile.first_row == position && k < TileHeader::most_totals; ++k) tile.totals()[k] = 0;
  }
};

}  // namespace

template <class Exec>
void CompiledVerlet<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_capacity(sizes_of(capacity));
  check_between("capacity.width", capacity.width, 0, 1 << 29);
  check_between("capacity.types", capacity.types, 0, 1 << 15);
  const VerletLayout layout(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledVerlet<Exec>::prepare(const Exec& exec, Arena memory, const Capacity& capacity) {
  warm_up_search(exec);
  warm_up_callbacks(exec);
  warm_up_central_forces(exec);
  VerletTrimPass<Exec>::warm_up(exec);
  launch(Queue<Exec>{exec}, "vicinal::verlet::reset", capacity.systems + 1,
         ResetVerlet{VerletLayout(memory, capacity, has_warps<Exec>), capacity.systems,
                     std::chrono::steady_clock::now().time_since_epoch().count()});
}

template <class Exec>
CheckedUpdate check_update(const Exec& exec, const Plan<Exec, CompiledVerlet<Exec>>& plan, const Points& points,
                           const Cells& cells, const VerletOptions& options) {
  Arena memory = memory_for(exec, workspace_of(plan));
  const VerletLayout list(memory, plan.capacity(), has_warps<Exec>);
  const Device device = device_of(exec);
  const Status status = plan.status();
  check_options(device, options);
  const GeometryInput input =
      check_geometry(device, sizes_of(plan.capacity()), nullptr, points, cells, options.cutoff + options.skin);
  const PairRules rules =
      check_filter(device, options.filter, nullptr, points, input.points.most_owned, options.cutoff, options.kind);
  check_within_ghosts("the cutoff plus the skin", input.cutoff, points);
  check_within_plan("filter.type_cutoffs", rules.distances.type_count, "types", plan.capacity().types);

  // Exclusions apply when the rows are built, and the lower cutoff when they are read. Other rules apply in both.
  PairRules build_rules = rules;
  build_rules.distances.lower = 0;
  build_rules.distances.skin = options.skin;
  Search search = make_search(list, input, options.kind, options.self, build_rules, options.cutoff, status);
  search.gate = Gate(Strided{&list.state->rebuild, {}, sizeof(int)});
  search.space.max_pairs = check_max_pairs(options.max_pairs);

  const VerletUpdate update{.list = list,
                            .set = input.points,
                            .rules = rules,
                            .systems = input.systems,
                            .cutoff = options.cutoff,
                            .skin = options.skin,
                            .settings = settings_of(input, options, rules),
                            .rule_on_device = options.rebuild.array,
                            .rule_on_host = options.rebuild.on_host};
  return {update, search, storage_of(update, search, options.kind)};
}

template <class Exec>
VerletStorage CompiledVerlet<Exec>::update(const Exec& exec, const Owner& plan, const Points& points,
                                           const Cells& cells, const VerletOptions& options) {
  const auto [update, search, stored] = check_update(exec, plan, points, cells, options);
  const GeometryInput& input = search.input;
  const VerletLayout& list = update.list;
  const Status status = plan.status();
  const Queue<Exec> always{exec}, gated{exec, search.gate};
  const int most_live = input.points.most_live;
  launch_lanes(always, "vicinal::verlet::watch_systems", std::max(input.systems, 1), WatchSystems{update, input.cells});
  launch(always, "vicinal::verlet::watch_points", most_live, WatchPoints{update});
  begin_search(exec, search, INT64_MAX);
  search.traverse(exec, "vicinal::verlet::build", 0, WriteTiles{list.pool, &list.state->pool_use});
  launch(gated, "vicinal::verlet::remember", most_live, RememberPoints{update});
  const DistanceRules& rules = update.rules.distances;
  launch(gated, "vicinal::verlet::copy_table", std::int64_t{rules.type_count} * rules.type_count,
         CopyTable{rules.table, rules.type_count, list.table});
  launch(always, "vicinal::verlet::finish", 1, FinishUpdate{update, search.space.max_pairs, status});
  return stored;
}

template <class Exec>
void CompiledVerlet<Exec>::trim(const Exec& exec, const VerletStorage& rows, const AnyOutput& output,
                                bool already_counted) {
  const ListOutput list = check_output(device_of(exec), output, rows.shape);
  check_separate_outputs(named_outputs(output), {});
  VerletTrimPass<Exec>::run(exec, rows, list, already_counted);
}

template <class Exec>
const VerletStatistics* CompiledVerlet<Exec>::statistics(const Owner& plan) {
  Arena memory(workspace_of(plan).block());
  memory.take<StatusReport>(1);
  return &VerletLayout(memory, plan.capacity(), has_warps<Exec>).state->statistics;
}

template <class Exec>
void CompiledVerlet<Exec>::clear_sums(const Exec& exec, const VerletStorage& rows) {
  if (rows.is_part) launch(Queue<Exec>{exec}, "vicinal::verlet::clear_sums", rows.shape.most_rows, ClearSums{rows});
}

#define VICINAL_INSTANTIATE(Exec)                                                                                   \
  template struct CompiledVerlet<Exec>;                                                                             \
  template CheckedUpdate check_update(const Exec&, const CompiledVerlet<Exec>::Owner&, const Points&, const Cells&, \
                                      const VerletOptions&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
