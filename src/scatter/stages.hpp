#pragma once

#include <cstdint>

#include "arguments.hpp"
#include "groups.hpp"

// The parts that calls.cpp puts an operation together from. Each is compiled in a source file of its own, which its
// warm_up prepares for capture. All of them only enqueue kernels.
namespace vicinal::detail::scatter {

/// The Groups of offsets that have one line, without a copy of them. See grouping.cpp.
template <class Exec>
struct Segments {
  /// Enough for a reduction.
  static Groups prepare(const Exec& exec, const GroupShape& shape, const Array& offsets, const Scratch& scratch);

  /// Only reports bad offsets, for a gather. It needs no scratch.
  static Groups check(const Exec& exec, const GroupShape& shape, const Array& offsets, const Status& status);
};

/// Fills group_of from the starts, if *flag is set on the device.
template <class Exec>
void expand_starts(const Exec& exec, const Groups& groups, const int* flag);

/// The walk over the groups, for a reduction or a spreading operation that computes in Value. See
/// enqueue_operation.hpp.
template <class Exec, class Value>
struct GroupWalk {
  static void warm_up(const Exec& exec);
  static void run(const Exec& exec, const Groups& groups, const CheckedCall& call);
};

/// The kernels that need no reduction. See lookups.cpp.
template <class Exec>
struct Lookups {
  static void warm_up(const Exec& exec);
  static void run(const Exec& exec, const Groups& groups, const CheckedCall& call);
  static void fill_skipped(const Exec& exec, const Groups& groups, const CheckedCall& call);
  static void gather_by_index(const Exec& exec, const Array& index, const Status& status, const CheckedCall& call);
};

/// A sum, mean, minimum or maximum of 32- or 64-bit values, straight from an index. See atomic/reduce.cpp.
template <class Exec>
struct AtomicReduction {
  static void warm_up(const Exec& exec);

  /// With less scratch, the results are found a part at a time.
  static std::int64_t bytes_needed(const ScatterCall& call);
  static void run(const Exec& exec, const Array& index, const Scratch& scratch, const CheckedCall& call);
};

}  // namespace vicinal::detail::scatter
