#include "check_filter.hpp"

#include <string>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/error.hpp>

#include "list_output.hpp"

namespace vicinal::detail {
namespace {

constexpr std::int64_t type_limit = 1 << 15;

Strided by_point(const Device& device, const std::string& name, const Array& array, const Points& set) {
  const std::int64_t n = set.positions.array.extent[0];
  if (n > 0 || array.given()) check_required(device, name, array, {n}, "(n)");
  return array;
}

DistanceRules check_distances(const Device& device, const PairFilter& filter, const Points* queries,
                              const Points& points, double cutoff) {
  DistanceRules rules;
  rules.lower = filter.lower_cutoff;
  if (!(rules.lower >= 0 && rules.lower <= cutoff)) {
    refuse("filter.lower_cutoff is ", rules.lower, ", but must lie between 0 and the cutoff, ", cutoff);
  }
  const Points& rows = queries != nullptr ? *queries : points;
  const std::string rows_name = queries != nullptr ? "queries" : "points";

  if (const Array& table = filter.type_cutoffs.array; table.given()) {
    check_required(device, "filter.type_cutoffs", table, {table.extent[0], table.extent[0]}, "(types, types)");
    if (table.extent[0] < 1 || table.extent[0] > type_limit) {
      refuse("filter.type_cutoffs has ", table.extent[0], " types, but must have 1 to ", type_limit);
    }
    rules.table = table;
    rules.type_count = static_cast<int>(table.extent[0]);
    rules.types = by_point(device, "points.types", points.types.array, points);
    rules.row_types = by_point(device, rows_name + ".types", rows.types.array, rows);
  }

  if (points.radii.array.given() || rows.radii.array.given()) {
    rules.radius_rule = filter.radius_rule;
    rules.row_radii = by_point(device, rows_name + ".radii", rows.radii.array, rows);
    if (queries == nullptr || filter.radius_rule != RadiusRule::row) {
      rules.radii = by_point(device, "points.radii", points.radii.array, points);
    }
  }
  return rules;
}

ExclusionRules check_exclusions(const Device& device, const Exclusions& exclusions, const Points& points,
                                std::int64_t most_rows) {
  const Array &entries = exclusions.neighbors.array, &offsets = exclusions.offsets.array;
  const char* const name = "filter.exclusions.neighbors";
  if (offsets.given()) {
    check_required(device, "filter.exclusions.offsets", offsets, {any_extent}, "(rows + 1)");
    check_required(device, name, entries, {any_extent}, "(entries)");
  } else {
    check_optional(device, name, entries, {any_extent, any_extent}, "(rows, width)");
  }
  if (!entries.given()) return {};

  const std::int64_t rows = offsets.given() ? offsets.extent[0] - 1 : entries.extent[0];
  if (rows < most_rows) {
    refuse("filter.exclusions has ", rows, " rows, but the search has ", most_rows, "; give each row its exclusions");
  }
  if (offsets.given()) return {packed(entries), offsets, points.ids.array, entries.extent[0]};
  return {entries, {}, points.ids.array, entries.extent[1]};
}

}  // namespace

PairRules check_filter(const Device& device, const PairFilter& filter, const Points* queries, const Points& points,
                       std::int64_t most_rows, double cutoff, ListKind kind) {
  PairRules rules = {check_distances(device, filter, queries, points, cutoff),
                     check_exclusions(device, filter.exclusions, points, most_rows)};
  rules.distances.symmetric = kind == ListKind::half;
  if (kind == ListKind::half && rules.distances.row_radii.given() && filter.radius_rule == RadiusRule::row) {
    refuse("filter.radius_rule is row, but in a half list either point may have the row; use larger, or a full list");
  }
  return rules;
}

}  // namespace vicinal::detail
