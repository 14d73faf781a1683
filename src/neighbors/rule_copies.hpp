#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>

namespace vicinal::detail {

/// A Verlet list's own types, radii and type cutoffs, as of its last update. Reading the list applies them again, by
/// when the caller's may have changed or be gone.
struct RuleCopies {
  int* types;
  double *radii, *table;

  RuleCopies(Arena& memory, std::int64_t points, std::int64_t most_types)
      : types(memory.take<int>(points)),
        radii(memory.take<double>(points)),
        table(memory.take<double>(most_types * most_types)) {}

  /// The same rules, on the copies.
  DistanceRules in_place_of(DistanceRules rules) const {
    if (rules.table.given()) {
      rules.table = {table, {rules.type_count, 1}, sizeof(*table)};
      rules.row_types = rules.types = {types, {1}, sizeof(*types)};
    }
    if (rules.radii.given()) rules.row_radii = rules.radii = {radii, {1}, sizeof(*radii)};
    return rules;
  }
};

/// Item k copies point k and entry k of the table.
struct CopyRules {
  RuleCopies to;
  DistanceRules from;
  PointInput set;
  int systems;

  VICINAL_INLINE void operator()(std::int64_t k) const {
    const std::int64_t types = from.type_count;
    if (k < types * types) to.table[k] = from.table.real(k / types, k % types);
    if (k >= set.live(systems)) return;
    if (types > 0) to.types[k] = from.type_in(from.types, static_cast<int>(k));
    if (from.radii.given()) to.radii[k] = from.radii.real(k);
  }
};

template <class Exec>
void copy_rules(const Queue<Exec>& queue, const CopyRules& copy) {
  const std::int64_t types = copy.from.type_count;
  if (types == 0 && !copy.from.radii.given()) return;
  launch(queue, "vicinal::verlet::copy_rules", std::max<std::int64_t>(copy.set.most_live, types * types), copy);
}

}  // namespace vicinal::detail
