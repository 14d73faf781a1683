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
  std::int64_t table_room;  ///< Entries of `square_offsets`. Small problems do without the largest tables.
  float* square_offsets;

  SearchLayout(Arena& memory, const BinCapacity& capacity, bool warp)
      : bins(memory, capacity, warp),
        table_room(std::clamp<std::int64_t>(capacity.points / 8, 1 << 10, 1 << 16)),
        square_offsets(memory.take<float>(table_room + widest_cpu_pack)) {}
};

/// A search without a gate. `rules` hold for pairs up to `rule_cutoff`.
inline Search make_search(const SearchLayout& layout, const GeometryInput& input, ListKind kind, SelfPair self,
                          PairRules rules, double rule_cutoff, const Status& status) {
  const bool half = kind == ListKind::half, by_id = half && input.points.ids.given();
  const std::int64_t types = rules.distances.type_count;
  if (types > 0 && types * types <= layout.table_room) rules.distances.square_offsets = layout.square_offsets;
  Bins bins = layout.bins;
  if (!input.two_sets) {
    bins.queries = bins.points;
    rules.exclusions.rows = &bins.state->rows;
    rules.exclusions.status = status;
  }
  return {.input = input,
          .space = {.bins = bins,
                    .points = input.points.positions,
                    .queries = input.queries.positions,
                    .systems = input.systems,
                    .cutoff = input.cutoff,
                    .two_sets = input.two_sets,
                    .half = half && !by_id,
                    .self = self == SelfPair::include,
                    .status = status},
          .filter = {rules, by_id ? input.points.ids : Strided{}},
          .rule_cutoff = rule_cutoff,
          .gate = {},
          .status = status};
}

}  // namespace vicinal::detail
