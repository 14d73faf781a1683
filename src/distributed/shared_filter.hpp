#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/fingerprint.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>

#include "../neighbors/list_output.hpp"
#include "../neighbors/mutual_exclusions.hpp"
#include "rank_context.hpp"

// The checks of a filter that need all ranks: that they have the same type cutoffs, and that each exclusion has its
// reverse, whichever rank owns that row. A kernel hashes both into checksums. Those of the table must be equal on all
// ranks, and those of the exclusions must add up to zero (see signed_hash).
namespace vicinal::detail {

struct FilterSums {
  std::uint64_t table, exclusions;
};

/// A task takes a block of entries of the table, and a block of rows.
struct SumFilter {
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int block = 256;

  Strided table;
  std::int64_t types;
  ExclusionRules exclusions;
  std::int64_t rows;
  FilterSums* sums;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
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
      if (counts) sum += signed_hash(exclusions.ids.integer(row), id);
    }
    return sum;
  }
};

struct ClearFilterSums {
  FilterSums* sums;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { *sums = {}; }
};

/// Checks a filter across the ranks, beside the agreement that follows a local search.
template <class Exec>
class SharedFilter {
 public:
  explicit SharedFilter(Arena& memory) : on_device_(memory.take<FilterSums>(1)) {}

  /// Call this within an agreement, for a filter that the local search has accepted. It uses agreement.maxima[0].
  void add_checksums(const Exec& exec, const PairFilter& filter, const RankPoints& points, std::int64_t owned,
                     Agreement& agreement) {
    const Array &table = filter.type_cutoffs.array, &entries = filter.exclusions.neighbors.array,
                &offsets = filter.exclusions.offsets.array;
    const std::int64_t types = table.given() ? table.extent[0] : 0, rows = entries.given() ? owned : 0;
    sums_ = {};
    if (types > 0 || rows > 0) {
      const ExclusionRules exclusions = {offsets.given() ? packed(entries) : Strided(entries), offsets,
                                         points.ids.array, entries.extent[offsets.given() ? 0 : 1]};
      launch(Queue<Exec>{exec}, "vicinal::distributed::clear_sums", 1, ClearFilterSums{on_device_});
      launch_lanes(Queue<Exec>{exec}, "vicinal::distributed::sum_filter",
                   blocks_of(std::max(types * types, rows), SumFilter::block),
                   SumFilter{table, types, exclusions, rows, on_device_});
      sums_ = read_value(exec, on_device_);
    }
    agreement.require_same("the entries of filter.type_cutoffs", sums_.table);
    agreement.maxima[0] = sums_.exclusions != 0 ? 1 : 0;
  }

  /// Collective. Throws on all ranks if an exclusion lacks its reverse.
  void check_exclusions(const RankGroup& ranks, const Agreement& agreed) const {
    if (agreed.maxima[0] <= 0) return;
    std::uint64_t sum = sums_.exclusions;
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, ranks.get()), "MPI_Allreduce");
    if (sum == 0) return;
    StatusReport report;
    Status(&report).record_offender(Fault::one_sided_exclusion, 0);
    throw DeviceFault(report,
                      "an exclusion names an id that no rank owns, or whose own row does not exclude it; list each "
                      "excluded pair in both of its rows");
  }

 private:
  FilterSums* on_device_;
  FilterSums sums_ = {};
};

}  // namespace vicinal::detail
