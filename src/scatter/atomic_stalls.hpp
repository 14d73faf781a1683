#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/detail/fingerprint.hpp>

#include "atomic_targets.hpp"

// An atomic sum of floats stalls once it is some 2^24 times its terms, since each of them is then rounded away.
// Watching every addition would need atomics that return a value, which are far slower. So the finished sums are probed
// instead: for a sample of the source, the error of adding each term to its group's sum is added up. Errors of ordinary
// rounding cancel, while those of a stall all point the same way.
namespace vicinal::detail::scatter {

struct StallTally {
  float error;         ///< As a share of the sum. It is 0 between calls.
  std::int32_t group;  ///< One of those that added to it.
};

struct StallProbe {
  /// Results share these tallies by a hash. There are enough that the errors of a billion terms stay below the
  /// tolerance.
  static constexpr int tallies = 1 << 14;
  static constexpr float tolerance = 0x1p-7F;
  /// An addition errs by at most 2^-24 of the sum, so fewer entries cannot pass the tolerance.
  static constexpr std::int64_t fewest_entries = 1 << 17;
  /// Of every `spacing` runs of elements, one is sampled.
  static constexpr std::int64_t run = 32, spacing = 256;

  Targets targets;
  const char* source;
  Frame frame;
  std::int64_t stride[most_tensor_axes][3];  ///< By Targets::Track.
  std::int64_t elements;
  StallTally* tally;

  std::int64_t samples() const { return blocks_of(elements, run * spacing) * run; }

  VICINAL_INLINE void operator()(std::int64_t sample) const {
    const std::int64_t stretch = sample / run;
    const auto chosen = static_cast<std::int64_t>(Fingerprint().add(stretch).value() % spacing);
    std::int64_t element = (stretch * spacing + chosen) * run + sample % run, at[3] = {};
    if (element >= elements) return;
    VICINAL_UNROLL
    for (int r = most_tensor_axes - 1; r >= 0; --r) {
      if (frame.extent[r] == 1) continue;
      for (int track = 0; track < 3; ++track) at[track] += element % frame.extent[r] * stride[r][track];
      element /= frame.extent[r];
    }

    const char* const index = targets.index.data + at[Targets::index_track];
    const std::int64_t group = targets.index.storage == Storage::int64 ? *reinterpret_cast<const std::int64_t*>(index)
                                                                       : *reinterpret_cast<const std::int32_t*>(index);
    if (group < 0 || group >= targets.groups) return;
    const std::int64_t result = at[Targets::out_track] + group * targets.along;
    const float sum = *reinterpret_cast<const float*>(targets.out + result);
    const float term = *reinterpret_cast<const float*>(source + at[Targets::source_track]);
    // Few terms are this small beside their sum, which spares the others an atomic.
    if (!(Kokkos::fabs(term) < 0x1p-14F * Kokkos::fabs(sum)) || Kokkos::isinf(sum)) return;
    const float error = (((sum + term) - sum) - term) / sum * spacing;
    StallTally& own = tally[Fingerprint().add(result).value() % tallies];
    if (Kokkos::atomic_load(&own.group) != group) Kokkos::atomic_store(&own.group, static_cast<std::int32_t>(group));
    Kokkos::atomic_add(&own.error, error);
  }
};

struct JudgeTallies {
  StallTally* tally;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t k) const {
    if (Kokkos::fabs(tally[k].error) > StallProbe::tolerance)
      status.record_offender(Fault::stalled_sum, tally[k].group);
    tally[k].error = 0;
  }
};

struct ClearTallies {
  StallTally* tally;

  VICINAL_INLINE void operator()(std::int64_t k) const { tally[k] = {}; }
};

}  // namespace vicinal::detail::scatter
