#include "walk_plan.hpp"

#include <algorithm>

#include "bits.hpp"
#include "stored.hpp"

namespace vicinal::detail::scatter {
namespace {

bool moves_packs(const Operand& operand, const Axes& features, int pack_size) {
  const int element = bytes_of(operand.storage);
  auto bits = reinterpret_cast<std::intptr_t>(operand.data) | operand.along | operand.feature[1] | operand.feature[2];
  for (const std::int64_t stride : operand.line) bits |= stride;
  return operand.feature[0] == element && features.extent[0] % pack_size == 0 &&
         bits % (std::int64_t{pack_size} * element) == 0;
}

}  // namespace

Tiling tiling_of(const WalkRequest& request, const WalkTraits& traits) {
  const Layout& layout = request.layout;
  const GroupSizes& sizes = request.groups.sizes;
  const std::int64_t features = layout.features.size(), row = layout.features.extent[0];
  const Operand& source = layout.operand[input];

  Tiling tiling{};
  tiling.bundle = 1;
  tiling.across = features > 1 && (source.feature[0] < source.along || sizes.length < 32);
  std::int64_t tiles = features;
  int columns = 1;
  if (tiling.across && traits.on_host && row < vector_ways && sizes.kind != GroupedBy::index) {
    // Too few to fill a vector, so one task takes them in turn while the rows are in its cache.
    tiling.bundle = static_cast<Position>(row);
    columns = 16;
  } else if (tiling.across && traits.on_host) {
    tiling.packed = true;
    tiles = features / row * blocks_of(row, row_slots);
    columns = static_cast<int>(std::min<std::int64_t>(row, row_slots));
  } else if (tiling.across) {
    const auto packs = [&](Role role) { return moves_packs(layout.operand[role], layout.features, traits.pack_size); };
    tiling.packed = packs(input) && (!traits.spreads || packs(output)) && (!traits.reads_gradients || packs(gradient));
    const std::int64_t threads = tiling.packed ? features / traits.pack_size : features;
    tiling.column_bits = traits.warp ? std::min(bits_to_cover(threads), 5) : 0;
    columns = 1 << tiling.column_bits;
    tiles = blocks_of(threads, columns);
  }

  const auto cells = [&] { return blocks_of(sizes.all_cost(), std::int64_t{1} << tiling.cell_bits); };
  const auto has_long_groups = [&] { return sizes.length >> tiling.cell_bits > 1; };
  const std::int64_t states = partial_bytes(sizes.all_cost()) / traits.state_bytes;
  tiling.cell_bits = std::max(bits_to_cover(task_cost(traits.warp, columns)), request.groups.granule_bits);
  const auto too_few_tasks = [&] { return cells() * tiles / tiling.bundle < enough_tasks(traits.warp); };
  const auto lacks_room = [&] {
    return cells() * features > states || cells() * tiles > arrival_counters(sizes.all_cost());
  };
  while (tiling.cell_bits > request.groups.granule_bits && too_few_tasks()) --tiling.cell_bits;
  while (has_long_groups() && lacks_room()) ++tiling.cell_bits;

  if (tiles > INT32_MAX / cells()) refuse("the arrays have ", features, " features, which is too many; split them");
  tiling.cells = static_cast<Position>(cells());
  tiling.tiles = static_cast<Position>(tiles);
  tiling.share_bits = share_bits(traits.spreads);
  tiling.long_groups = has_long_groups();
  return tiling;
}

ScatteredPlan scattered_plan_of(const WalkRequest& request, const WalkTraits& traits, const Tiling& tiling) {
  const Layout& layout = request.layout;
  const GroupSizes& sizes = request.groups.sizes;
  const std::int64_t features = layout.features.size(), groups = sizes.all_groups();
  std::int64_t room = partial_bytes(sizes.all_cost());
  ScatteredPlan plan;
  const bool short_rows = features * bytes_of(layout.operand[output].storage) < short_row_bytes;
  if (sizes.kind != GroupedBy::index || !short_rows) return plan;

  if (traits.on_host) {
    if (features > 1) return plan;
    plan.blocks = std::min(stream_blocks(sizes.all_entries(), groups), room / (groups * traits.state_bytes));
    if (traits.exact) plan.blocks = std::min<std::int64_t>(plan.blocks, traits.threads);
    return plan;
  }

  if (traits.spreads) {
    // The summaries go last, since a walk and a ReduceSlab each use the rest in their own way.
    room = (room - groups * features * traits.summary_bytes) / 32 * 32;
    const bool simple = features == layout.features.extent[0] && features * sizes.all_entries() <= most_entries;
    if (!simple || room < tiling.cells * features * traits.state_bytes) return plan;
    plan.summaries = request.partials + room;
  }

  const std::int64_t strides =
      layout.operand[input].along + (traits.reads_gradients ? layout.operand[gradient].along : 0);
  const std::int64_t slabs = blocks_of(sizes.length * strides, slab_bytes), members = sizes.length / groups;
  const bool fits = groups * (traits.state_bytes + std::int64_t{sizeof(Position)}) <= room;
  if (!traits.warp || features > 1 || sizes.lines > 1 || !fits || !slabs_pay(slabs, groups, members)) return plan;
  plan.slabs = slabs;
  plan.way_bits = std::clamp(bits_to_cover(members / slabs) - 2, 2, 5);
  plan.done = reinterpret_cast<Position*>(request.partials + groups * traits.state_bytes);
  return plan;
}

}  // namespace vicinal::detail::scatter
