#include "feature_tiles.hpp"

#include <algorithm>

#include "bits.hpp"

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

}  // namespace

void FeatureTiles::check_tasks(std::int64_t chunks, const Layout& layout) const {
  if (tiles > INT32_MAX / chunks)
    refuse("the arrays have ", layout.features.size(), " features, which is too many; split them");
}

FeatureTiles feature_tiles(const Layout& layout, const GroupSizes& sizes, const KernelTraits& traits,
                           bool packs_output) {
  const std::int64_t features = layout.features.size(), row = layout.features.extent[0];
  const Operand& source = layout.operand[input];

  FeatureTiles tiling{};
  tiling.tiles_per_task = 1;
  tiling.columns = 1;
  tiling.features_adjacent = features > 1 && (source.feature[0] < source.axis_stride || sizes.length < 32);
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
    tiling.packed = packs(input) && (!packs_output || packs(output)) && (!traits.reads_gradients || packs(gradient));
    const std::int64_t threads = tiling.packed ? features / traits.pack_size : features;
    tiling.column_bits = traits.warp ? std::min(bits_to_cover(threads), warp_bits) : 0;
    tiling.columns = 1 << tiling.column_bits;
    tiles = blocks_of(threads, tiling.columns);
  }
  // The clamped count is still one that check_tasks refuses.
  tiling.tiles = static_cast<Position>(std::min<std::int64_t>(tiles, no_position));
  return tiling;
}

}  // namespace vicinal::detail::scatter
