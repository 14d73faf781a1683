#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/launch.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>

// The checks of a filter: on the host, and then on the device.
namespace vicinal::detail {

/// Throws InvalidArgument for whatever the host can see to be wrong. `queries` is null if there is one set.
PairRules check_filter(const Device& device, const PairFilter& filter, const Points* queries, const Points& points,
                       std::int64_t most_rows, double cutoff);

/// Item k checks point k, row k and entry k of the table. A fault calls cancel().
template <class Cancel>
struct CheckRules {
  PairRules rules;
  PointInput points, queries;
  int systems;
  bool two_sets;
  double cutoff;
  Status status;
  Cancel cancel;

  VICINAL_INLINE void operator()(std::int64_t k) const {
    const DistanceRules& d = rules.distances;
    if (k < std::int64_t{d.type_count} * d.type_count) take_table_entry(k);
    if (k < points.live(systems)) check_point(d.types, d.radii, k);
    if (k >= queries.rows(systems)) return;
    if (two_sets) check_point(d.row_types, d.row_radii, k);
    if (rules.exclusions.any() && !exclusions_are_valid(static_cast<int>(k))) reject(Fault::bad_exclusion, k);
  }

 private:
  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    cancel();
  }

  VICINAL_INLINE void take_table_entry(std::int64_t k) const {
    const DistanceRules& d = rules.distances;
    const double entry = d.table.real(k / d.type_count, k % d.type_count);
    if (!(entry >= 0 && entry <= cutoff)) return reject(Fault::bad_type_cutoff, k);
    const double reach = (entry + d.skin) / (cutoff + d.skin);
    if (d.shortfalls != nullptr) d.shortfalls[k] = static_cast<float>(1 - reach * reach);
  }

  VICINAL_INLINE void check_point(const Strided& types, const Strided& radii, std::int64_t k) const {
    const DistanceRules& d = rules.distances;
    if (types.given() && (types.integer(k) < 0 || types.integer(k) >= d.type_count)) reject(Fault::bad_type, k);
    if (radii.given() && !(radii.real(k) >= 0 && radii.real(k) <= d.largest_radius(cutoff))) {
      reject(Fault::bad_radius, k);
    }
  }

  VICINAL_INLINE bool exclusions_are_valid(int row) const {
    const ExclusionRules& exclusions = rules.exclusions;
    const ExclusionRules::Range range = exclusions.range(row);
    bool valid = range.begin >= 0 && range.begin <= range.end && range.end <= exclusions.extent;
    if (!valid || exclusions.ids.given()) return valid;  // An id may belong to a point that is elsewhere.
    for (std::int64_t k = range.begin; k < range.end; ++k) {
      const std::int64_t j = exclusions.entries.integer(row, k);
      valid &= j >= -1 && j < points.extent;
    }
    return valid;
  }
};

template <class Exec, class Cancel>
void check_rules(const Queue<Exec>& queue, const PairRules& rules, const GeometryInput& input, double cutoff,
                 const Status& status, const Cancel& cancel) {
  const DistanceRules& d = rules.distances;
  if (!d.table.given() && !d.row_radii.given() && !rules.exclusions.any()) return;
  const auto items = std::max<std::int64_t>(
      {input.points.most_live, input.queries.most_owned, std::int64_t{d.type_count} * d.type_count});
  launch(queue, "vicinal::filter::check", items,
         CheckRules<Cancel>{rules, input.points, input.queries, input.systems, input.two_sets, cutoff, status, cancel});
}

}  // namespace vicinal::detail
