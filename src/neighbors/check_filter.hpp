#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>
#include <vicinal/neighbors/options.hpp>

#include "../core/hardware/edge_tuning.hpp"
#include "mutual_exclusions.hpp"

// The checks of a filter: on the host, and then on the device.
namespace vicinal::detail {

/// Throws InvalidArgument for whatever the host can see to be wrong. `queries` is null if there is one set.
PairRules check_filter(const Device& device, const PairFilter& filter, const Points* queries, const Points& points,
                       std::int64_t most_rows, double cutoff, ListKind kind);

/// Item k checks point k, row k and entry k of the table, and a task takes a block of items. A fault calls cancel().
template <class Cancel>
struct CheckRules {
  static constexpr int block = edge_tuning::item_block;

  PairRules rules;
  PointInput points, queries;
  int systems;
  bool two_sets;
  double cutoff;
  std::uint64_t* imbalance;  ///< The checksum of the exclusions, which starts as 0. Null if it is not wanted.
  Status status;
  Cancel cancel;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const DistanceRules& d = rules.distances;
    const int live = points.live(systems), rows = queries.rows(systems);
    std::uint64_t checksum = 0;
    for (std::int64_t k = task * block + Lanes::thread(); k < (task + 1) * block; k += Lanes::threads) {
      if (k < std::int64_t{d.type_count} * d.type_count) take_table_entry(k);
      if (k < live) check_point(d.types, d.radii, k);
      if (k >= rows) continue;
      if (two_sets) check_point(d.row_types, d.row_radii, k);
      if (rules.exclusions.any() && !exclusions_are_valid(static_cast<int>(k), rows, checksum)) {
        reject(Fault::bad_exclusion, k);
      }
    }
    if (imbalance == nullptr) return;
    checksum = Lanes::sum(checksum);
    if (Lanes::thread() == 0) Kokkos::atomic_add(imbalance, checksum);
  }

 private:
  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    cancel();
  }

  VICINAL_INLINE void take_table_entry(std::int64_t k) const {
    const DistanceRules& d = rules.distances;
    const double entry = d.table.real(k / d.type_count, k % d.type_count);
    const bool is_asymmetric = d.symmetric && entry != d.table.real(k % d.type_count, k / d.type_count);
    if (!(entry >= 0 && entry <= cutoff) || is_asymmetric) return reject(Fault::bad_type_cutoff, k);
    const double reach = (entry + d.skin) / (cutoff + d.skin);
    if (d.squares != nullptr) d.squares[k] = static_cast<float>(reach * reach);
  }

  VICINAL_INLINE void check_point(const Strided& types, const Strided& radii, std::int64_t k) const {
    const DistanceRules& d = rules.distances;
    if (types.given() && (types.integer(k) < 0 || types.integer(k) >= d.type_count)) reject(Fault::bad_type, k);
    if (radii.given() && !(radii.real(k) >= 0 && radii.real(k) <= d.largest_radius(cutoff))) {
      reject(Fault::bad_radius, k);
    }
  }

  VICINAL_INLINE bool exclusions_are_valid(int row, int rows, std::uint64_t& checksum) const {
    const ExclusionRules& exclusions = rules.exclusions;
    const ExclusionRules::Range range = exclusions.range(row);
    bool valid = range.begin >= 0 && range.begin <= range.end && range.end <= exclusions.extent;
    if (!valid || exclusions.ids.given()) return valid;  // An id may belong to a point that is elsewhere.
    for (std::int64_t k = range.begin; k < range.end; ++k) {
      const std::int64_t j = exclusions.entries.integer(row, k);
      valid &= j >= -1 && j < points.extent;
      checksum += j >= 0 && j < rows ? signed_hash(row, j) : 0;
    }
    return valid;
  }
};

/// `imbalance` is a word of the plan that is 0.
template <class Exec, class Cancel>
void check_rules(const Queue<Exec>& queue, const PairRules& rules, const GeometryInput& input, double cutoff,
                 std::uint64_t* imbalance, const Status& status, const Cancel& cancel) {
  const DistanceRules& d = rules.distances;
  const ExclusionRules& exclusions = rules.exclusions;
  if (!d.table.given() && !d.row_radii.given() && !exclusions.any()) return;
  const auto items = std::max<std::int64_t>(
      {input.points.most_live, input.queries.most_owned, std::int64_t{d.type_count} * d.type_count});
  const bool sums = exclusions.any() && exclusions.rows != nullptr && !exclusions.ids.given();
  launch_lanes(queue, "vicinal::filter::check", blocks_of(items, CheckRules<Cancel>::block),
               CheckRules<Cancel>{rules, input.points, input.queries, input.systems, input.two_sets, cutoff,
                                  sums ? imbalance : nullptr, status, cancel});
  if (!sums) return;
  const Gate unbalanced(Strided{.data = imbalance, .element_size = sizeof(*imbalance)});
  const std::int64_t threads = std::min<std::int64_t>(input.queries.most_owned, 1 << 14);
  launch(Queue<Exec>{queue.exec, unbalanced}, "vicinal::filter::find_one_sided", threads,
         FindOneSided{exclusions, queue.gate, threads});
}

}  // namespace vicinal::detail
