#include "reduce_plan.hpp"

#include <algorithm>

#include "stored.hpp"

namespace vicinal::detail::scatter {
namespace {

bool moves_packs(const Operand& operand, const Axes& features, int pack_size) {
  const int element = bytes_of(operand.storage);
  auto bits =
      reinterpret_cast<std::intptr_t>(operand.data) | operand.axis_stride | operand.feature[1] | operand.feature[2];
  for (const std::int64_t stride : operand.line) bits |= stride;
  return operand.feature[0] == element && features.extent[0] % pack_size == 0 &&
         bits % (std::int64_t{pack_size} * element) == 0;
}

Tiling feature_tiles(const GroupSizes& sizes, const Layout& layout, const KernelTraits& traits) {
  const std::int64_t features = layout.features.size(), row = layout.features.extent[0];
  const Operand& source = layout.operand[input];

  Tiling tiling;
  tiling.features_adjacent = features > 1 && (source.feature[0] < source.axis_stride || sizes.length < long_run);
  std::int64_t tiles = features;
  if (tiling.features_adjacent && traits.on_cpu && row < simd_lanes && sizes.kind != GroupedBy::index) {
    // Too few features to fill a SIMD register, so one task takes them in turn while the rows are in its cache.
    tiling.tiles_per_task = static_cast<Position>(row);
    tiling.columns = 16;
  } else if (tiling.features_adjacent && traits.on_cpu) {
    tiling.packed = true;
    tiles = features / row * blocks_of(row, row_slots);
    tiling.columns = static_cast<int>(std::min<std::int64_t>(row, row_slots));
  } else if (tiling.features_adjacent) {
    const auto packs = [&](Role role) { return moves_packs(layout.operand[role], layout.features, traits.pack_size); };
    tiling.packed = packs(input) && (!traits.spreads || packs(output)) && (!traits.reads_gradients || packs(gradient));
    const std::int64_t threads = tiling.packed ? features / traits.pack_size : features;
    tiling.column_bits = traits.warp ? std::min(bits_to_cover(threads), warp_bits) : 0;
    tiling.columns = 1 << tiling.column_bits;
    tiles = blocks_of(threads, tiling.columns);
  }
  // The clamped count is still one that tiling_of refuses.
  tiling.tiles = static_cast<Position>(std::min<std::int64_t>(tiles, no_position));
  return tiling;
}

}  // namespace

Tiling tiling_of(const Groups& groups, const Layout& layout, const KernelTraits& traits) {
  Tiling tiling = feature_tiles(groups.sizes, layout, traits);
  const std::int64_t features = layout.features.size();
  const auto parts = [&](int bits) { return blocks_of(groups.sizes.all_cost(), std::int64_t{1} << bits); };

  int bits = std::max(bits_to_cover(task_cost(traits.warp, tiling.columns)), groups.least_chunk_bits);
  const std::int64_t enough_chunks = blocks_of(enough_tasks(traits.warp), tiling.tiles / tiling.tiles_per_task);
  while (bits > groups.least_chunk_bits && parts(bits) < enough_chunks) --bits;
  if (tiling.tiles > INT32_MAX / parts(bits)) {
    refuse("the arrays have ", features, " features, which is too many; split them");
  }
  tiling.chunk_bits = bits;
  tiling.chunks = static_cast<Position>(parts(bits));

  const auto places = [&] { return groups.sizes.length >> bits > 1 ? parts(bits) : 0; };
  const std::int64_t most_places =
      std::min(groups.partial_bytes / traits.state_bytes / features, groups.directory_size() / tiling.tiles);
  while (places() > most_places) ++bits;
  tiling.piece_bits = bits;
  tiling.places = static_cast<Position>(places());
  tiling.lane_share_bits = lane_share_bits(traits.spreads);
  return tiling;
}

PermutedPlan permuted_plan_of(const Groups& grouping, const Layout& layout, const KernelTraits& traits,
                              const Tiling& tiling) {
  const GroupSizes& sizes = grouping.sizes;
  const std::int64_t features = layout.features.size(), groups = sizes.all_groups();
  std::int64_t free_bytes = grouping.partial_bytes;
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
    if (!simple || free_bytes < tiling.places * features * traits.state_bytes) return plan;
    plan.summaries = grouping.partials + free_bytes;
  }

  const std::int64_t strides =
      layout.operand[input].axis_stride + (traits.reads_gradients ? layout.operand[gradient].axis_stride : 0);
  const std::int64_t slabs = blocks_of(sizes.length * strides, slab_bytes), members = sizes.length / groups;
  const bool fits = groups * (traits.state_bytes + std::int64_t{sizeof(Position)}) <= free_bytes;
  if (!traits.warp || features > 1 || sizes.lines > 1 || !fits || !slabs_pay(slabs, groups, members)) return plan;
  plan.slabs = slabs;
  plan.lane_bits = slab_lane_bits(members / slabs);
  plan.done = reinterpret_cast<Position*>(grouping.partials + groups * traits.state_bytes);
  return plan;
}

}  // namespace vicinal::detail::scatter
