#pragma once

#include <cstdint>

#include <vicinal/scatter/detail/compiled.hpp>

// The routes that run a OneCall without building a Groups. one_call.cpp chooses between these and a Scatter's kernels.
// Each checks the arrays of the call, and has a warm_up for its source file.
namespace vicinal::detail::scatter {

inline bool is_extremum(const AnyOperation& operation) {
  return operation == AnyOperation{Reduction::min} || operation == AnyOperation{Reduction::max};
}

/// Whether it is one of the sums that only an AtomicScatter offers.
inline bool sums_into_doubles(const OneCall& call) {
  return call.summand != Summand::value ||
         (call.operation == AnyOperation{Reduction::sum} && call.source.storage == Storage::float32 &&
          call.out.storage == Storage::float64);
}

/// A sum, mean, minimum or maximum of 32- or 64-bit values by an index.
template <class Exec>
struct AtomicReduction {
  static void warm_up(const Exec& exec);

  /// With less scratch, the results are found a part at a time.
  static std::int64_t bytes_needed(const OneCall& call);
  static void run(const Exec& exec, const OneCall& call, const GroupShape& shape, const Scratch& scratch);
};

template <class Exec>
struct IndexGather {
  static void warm_up(const Exec& exec);
  static void run(const Exec& exec, const OneCall& call, const GroupShape& shape, const Status& status);
};

/// A sum, mean, minimum, maximum or gather by offsets that have one line.
template <class Exec>
struct ByGivenOffsets {
  static void warm_up(const Exec& exec);

  /// The scratch of a reduction, which is the same for any source.
  static std::int64_t bytes_needed();
  static void reduce(const Exec& exec, const OneCall& call, const GroupShape& shape, const Scratch& scratch);
  static void gather(const Exec& exec, const OneCall& call, const GroupShape& shape, const Status& status);
};

}  // namespace vicinal::detail::scatter
