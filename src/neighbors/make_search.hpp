#pragma once

#include <algorithm>

#include <vicinal/neighbors/detail/search.hpp>

namespace vicinal::detail {

inline BinCapacity sizes_of(const SearchCapacity& capacity) {
  return {capacity.points, capacity.queries, capacity.systems};
}

/// The memory of a search.
struct SearchLayout {
  Bins bins;
  bool has_warps;
  std::int64_t table_room;  ///< Entries of `squares`. Small problems do without the largest tables.
  float* squares;

  SearchLayout(Arena& memory, const BinCapacity& capacity, bool warp)
      : bins(memory, capacity, warp),
        has_warps(warp),
        table_room(std::clamp<std::int64_t>(capacity.points / 8, 1 << 10, 1 << 16)),
        squares(memory.take<float>(table_room + widest_cpu_pack)) {}
};

/// What the size classes follow.
inline PointSizes point_sizes(const DistanceRules& rules, double cutoff) {
  PointSizes sizes = {.radii = {}, .types = {}, .table = {}, .skin = rules.skin, .inverse_cutoff = 1 / cutoff};
  if (rules.row_radii.given()) {
    sizes.radii[0] = rules.radii;
    sizes.radii[1] = rules.row_radii;
    using Mixing = PointSizes::Mixing;
    sizes.mixing = rules.radius_rule == RadiusRule::sum   ? Mixing::mean
                   : rules.radius_rule == RadiusRule::row ? Mixing::row
                                                          : Mixing::larger;
  } else if (rules.table.given() && rules.type_count <= PointSizes::most_types) {
    sizes.types[0] = rules.types;
    sizes.types[1] = rules.row_types;
    sizes.table = rules.table;
    sizes.mixing = PointSizes::Mixing::larger;
    sizes.type_count = rules.type_count;
  }
  return sizes;
}

/// A search without a gate. `rules` hold for pairs up to `rule_cutoff`.
inline Search make_search(const SearchLayout& layout, const GeometryInput& input, ListKind kind, SelfPair self,
                          PairRules rules, double rule_cutoff, const Status& status) {
  const bool half = kind == ListKind::half, by_id = half && input.points.ids.given();
  const std::int64_t types = rules.distances.type_count;
  if (types > 0 && types * types <= layout.table_room) rules.distances.squares = layout.squares;
  Bins bins = layout.bins;
  bins.task_size = task_size(layout.has_warps, input.queries.most_live);
  const PointSizes sizes = point_sizes(rules.distances, input.cutoff);
  if (!sizes.given() || input.systems < 1 || input.systems > bins.class_room) bins.classes = nullptr;
  if (!input.two_sets) {
    bins.queries = bins.points;
    rules.exclusions.rows = &bins.state->rows;
    rules.exclusions.status = status;
  }
  return {
      .input = input,
      .space = {.bins = bins,
                .points = input.points.positions,
                .queries = input.queries.positions,
                .systems = input.systems,
                .cutoff = input.cutoff,
                .two_sets = input.two_sets,
                .half = half && !by_id,
                .half_by_id = by_id,
                .self = self == SelfPair::include,
                .status = status},
      .bin_options = {.sizes = sizes},
      .filter = {rules, by_id ? HalfIds{input.points.ids, input.points.half_rule == HalfRule::balanced} : HalfIds{}},
      .rule_cutoff = rule_cutoff,
      .gate = {},
      .status = status};
}

}  // namespace vicinal::detail
