#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>

#include "../core/hardware/edge_tuning.hpp"
#include "../neighbors/list_output.hpp"
#include "../neighbors/mutual_exclusions.hpp"
#include "rank_context.hpp"

// The checks of a search's options that need all ranks: that they have the same options and type cutoffs, and that each
// exclusion has its reverse, whichever rank owns that row. A kernel hashes the last two into checksums. Those of the
// table must be equal on all ranks, and those of the exclusions must add up to zero (see signed_hash).
namespace vicinal::detail {

/// Checks the cutoff of RadiusOptions or VerletOptions, and has the ranks compare what the host knows of them.
template <class Options>
void compare_options(const Options& options, double skin, Agreement& agreement) {
  check_cutoff(options.cutoff);
  const PairFilter& filter = options.filter;
  const Array& table = filter.type_cutoffs.array;
  agreement.require_same("the cutoff, skin, kind, self or filter of their options",
                         Fingerprint()
                             .add(options.cutoff, skin + 0.0, options.kind, options.self)
                             .add(filter.lower_cutoff + 0.0, filter.radius_rule, table.given() ? table.extent[0] : 0)
                             .value());
}

struct FilterSums {
  std::uint64_t table, exclusions;
};

/// A task takes a block of entries of the table, and a block of rows.
struct SumFilter {
  static constexpr int block = edge_tuning::item_block;

  Strided table;
  std::int64_t types;
  ExclusionRules exclusions;
  Strided classes;  ///< If given, the exclusions are special pairs, whose two entries must have the same one.
  std::int64_t rows;
  FilterSums* sums;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    FilterSums own = {};
    for (std::int64_t k = task * block + Lanes::thread(); k < (task + 1) * block; k += Lanes::threads) {
      if (k < types * types) own.table += Fingerprint().add(k, table.real(k / types, k % types) + 0.0).value();
      if (k < rows) own.exclusions += checksum_of(static_cast<int>(k));
    }
    own = {Lanes::sum(own.table), Lanes::sum(own.exclusions)};
    if (Lanes::thread() != 0) return;
    Kokkos::atomic_add(&sums->table, own.table);
    Kokkos::atomic_add(&sums->exclusions, own.exclusions);
  }

 private:
  VICINAL_INLINE std::uint64_t checksum_of(int row) const {
    const ExclusionRules::Range range = exclusions.range(row);
    std::uint64_t sum = 0;
    for (std::int64_t k = range.begin; k < range.end; ++k) {
      const std::int64_t id = exclusions.entries.integer(row, k);
      bool counts = id != -1;
      for (std::int64_t earlier = range.begin; counts && earlier < k; ++earlier) {
        counts = exclusions.entries.integer(row, earlier) != id;
      }
      if (!counts) continue;
      sum += signed_hash(exclusions.ids.integer(row), id) * (classes.given() ? 2 * classes.integer(row, k) + 1 : 1);
    }
    return sum;
  }
};

/// Enqueues the checksums into `sums`, and returns them. Synchronises `exec`, unless there is nothing to add up.
template <class Exec>
FilterSums sum_filter(const Exec& exec, const PairFilter& filter, const Array& ids, std::int64_t owned,
                      FilterSums* sums, const Strided& classes = {}) {
  const Array &table = filter.type_cutoffs.array, &entries = filter.exclusions.neighbors.array,
              &offsets = filter.exclusions.offsets.array;
  const std::int64_t types = table.given() ? table.extent[0] : 0, rows = entries.given() ? owned : 0;
  if (types == 0 && rows == 0) return {};
  const ExclusionRules exclusions = {offsets.given() ? packed(entries) : Strided(entries), offsets, ids,
                                     entries.extent[offsets.given() ? 0 : 1]};
  launch(Queue<Exec>{exec}, "vicinal::distributed::clear_sums", 1, SetAll<FilterSums>{sums, {}});
  launch_lanes(Queue<Exec>{exec}, "vicinal::distributed::sum_filter",
               blocks_of(std::max(types * types, rows), SumFilter::block),
               SumFilter{table, types, exclusions, classes, rows, sums});
  return read_value(exec, sums);
}

/// Collective. Throws the fault on all ranks unless their checksums add up to zero.
inline void check_cancels(const RankGroup& ranks, std::uint64_t checksum, Fault fault, const char* message) {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, ranks.get()), "MPI_Allreduce");
  if (checksum == 0) return;
  StatusReport report;
  Status(&report).record_offender(fault, 0);
  throw DeviceFault(report, message);
}

/// Collective. Runs search(agreement), which is local and returns its filter's checksums, and compares those across
/// the ranks.
template <class LocalSearch>
void agree_on_search(const RankGroup& ranks, const char* call, const LocalSearch& search) {
  FilterSums sums = {};
  const Agreement agreed = agree(ranks, call, [&](Agreement& agreement) {
    sums = search(agreement);
    agreement.require_same("the entries of filter.type_cutoffs", sums.table);
    agreement.maxima[0] = sums.exclusions != 0 ? 1 : 0;
  });
  if (agreed.maxima[0] == 0) return;
  check_cancels(ranks, sums.exclusions, Fault::one_sided_exclusion,
                "an exclusion names an id that no rank owns, or whose own row does not exclude it; list each "
                "excluded pair in both of its rows");
}

}  // namespace vicinal::detail
