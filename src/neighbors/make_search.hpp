#pragma once

#include <vicinal/neighbors/detail/search.hpp>

namespace vicinal::detail {

inline BinCapacity sizes_of(const SearchCapacity& capacity) {
  return {capacity.points, capacity.queries, capacity.systems};
}

/// A search without a gate. `rules` hold for pairs up to `rule_cutoff`.
inline Search make_search(Bins bins, const GeometryInput& input, ListKind kind, SelfPair self, const PairRules& rules,
                          double rule_cutoff, const Status& status) {
  const bool half = kind == ListKind::half, by_id = half && input.points.ids.given();
  if (!input.two_sets) bins.queries = bins.points;
  return {.input = input,
          .space = {.bins = bins,
                    .points = input.points.positions,
                    .queries = input.queries.positions,
                    .systems = input.systems,
                    .cutoff = input.cutoff,
                    .two_sets = input.two_sets,
                    .half = half && !by_id,
                    .self = self == SelfPair::include},
          .filter = {rules, by_id ? input.points.ids : Strided{}},
          .rule_cutoff = rule_cutoff,
          .gate = {},
          .status = status};
}

}  // namespace vicinal::detail
