#include "reduce_plan.hpp"

#include <algorithm>

#include "bits.hpp"
#include "stored.hpp"

namespace vicinal::detail::scatter {

Tiling tiling_of(const ReduceRequest& request, const KernelTraits& traits) {
  const Layout& layout = request.layout;
  const GroupSizes& sizes = request.groups.sizes;
  const std::int64_t features = layout.features.size();
  Tiling tiling{feature_tiles(layout, sizes, traits, traits.spreads), 0, 0, lane_share_bits(traits.spreads), false};

  const auto chunks = [&] { return blocks_of(sizes.all_cost(), std::int64_t{1} << tiling.chunk_bits); };
  const auto has_long_groups = [&] { return sizes.length >> tiling.chunk_bits > 1; };
  const std::int64_t states = partial_bytes(sizes.all_cost()) / traits.state_bytes;
  tiling.chunk_bits = std::max(bits_to_cover(task_cost(traits.warp, tiling.columns)), request.groups.least_chunk_bits);
  const auto too_few_tasks = [&] { return tiling.tasks(chunks()) < enough_tasks(traits.warp); };
  const auto lacks_memory = [&] {
    return chunks() * features > states || chunks() * tiling.tiles > arrival_counters(sizes.all_cost());
  };
  while (tiling.chunk_bits > request.groups.least_chunk_bits && too_few_tasks()) --tiling.chunk_bits;
  while (has_long_groups() && lacks_memory()) ++tiling.chunk_bits;

  tiling.check_tasks(chunks(), layout);
  tiling.chunks = static_cast<Position>(chunks());
  tiling.long_groups = has_long_groups();
  return tiling;
}

PermutedPlan permuted_plan_of(const ReduceRequest& request, const KernelTraits& traits, const Tiling& tiling) {
  const Layout& layout = request.layout;
  const GroupSizes& sizes = request.groups.sizes;
  const std::int64_t features = layout.features.size(), groups = sizes.all_groups();
  std::int64_t free_bytes = partial_bytes(sizes.all_cost());
  PermutedPlan plan;
  const bool short_rows = features * bytes_of(layout.operand[output].storage) < short_row_bytes;
  if (sizes.kind != GroupedBy::index || !short_rows) return plan;

  if (traits.on_cpu) {
    if (features > 1) return plan;
    plan.blocks = std::min(stream_blocks(sizes.all_entries(), groups), free_bytes / (groups * traits.state_bytes));
    if (traits.exact) plan.blocks = std::min<std::int64_t>(plan.blocks, traits.threads);
    return plan;
  }

  if (traits.spreads) {
    // The summaries go at the end, since ReduceGroups and ReduceSlab each lay out the rest differently.
    free_bytes = (free_bytes - groups * features * traits.summary_bytes) / 32 * 32;
    const bool simple = features == layout.features.extent[0] && features * sizes.all_entries() <= most_entries;
    if (!simple || free_bytes < tiling.chunks * features * traits.state_bytes) return plan;
    plan.summaries = request.partials + free_bytes;
  }

  const std::int64_t strides =
      layout.operand[input].axis_stride + (traits.reads_gradients ? layout.operand[gradient].axis_stride : 0);
  const std::int64_t slabs = blocks_of(sizes.length * strides, slab_bytes), members = sizes.length / groups;
  const bool fits = groups * (traits.state_bytes + std::int64_t{sizeof(Position)}) <= free_bytes;
  if (!traits.warp || features > 1 || sizes.lines > 1 || !fits || !slabs_pay(slabs, groups, members)) return plan;
  plan.slabs = slabs;
  plan.lane_bits = std::clamp(bits_to_cover(members / slabs) - 2, 2, 5);
  plan.done = reinterpret_cast<Position*>(request.partials + groups * traits.state_bytes);
  return plan;
}

}  // namespace vicinal::detail::scatter
