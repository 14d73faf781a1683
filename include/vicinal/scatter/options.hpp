#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <vicinal/scatter/grouping.hpp>

namespace vicinal {

/// What a reduction does with the values that its output already holds.
enum class OutputMode {
  overwrite,  ///< They are ignored and replaced.
  combine,    ///< Each is one more member of its group, and the last. An empty group keeps it.
};

/// An integer or a real number, which keeps a 64-bit integer exact.
struct Number {
  /// Converts from a signed integer.
  template <std::signed_integral Integer>
  constexpr Number(Integer value) : real(static_cast<double>(value)), integer(value) {}
  /// Converts from a real number.
  constexpr Number(double value) : real(value) {}

  double real;                          ///< The value as a double.
  std::optional<std::int64_t> integer;  ///< The exact value, if it was given as an integer.
};

/// The options of all scatter operations. The same ones may be passed to an operation and to its backward.
struct ScatterOptions {
  /// The axis of this source, if it is not the one that a grouping of rank 1 was given.
  std::optional<int> axis = {};

  /// Whether the values in the output count too. Only reductions can combine. Of their backwards, only those of sum,
  /// min and max accept that.
  OutputMode mode = OutputMode::overwrite;

  /// The result for an empty group, or from a softmax or a gather for a skipped entry. By default 0, but 1 for a
  /// product and -infinity for logsumexp and log_softmax. The gradient of a skipped entry is always 0.
  std::optional<Number> fill = {};

  /// The variance of n members divides by max(n - correction, 1). Use 0 for that of a population.
  int correction = 1;
};

/// The result of scatter_min and scatter_max.
template <class Values, class Positions>
struct Extrema {
  Values values;  ///< The minimum or maximum of each group.
  Positions arg;  ///< The position of each along the axis, as std::int64_t.
};

/// The most that a Scatter will be asked to group. The number of features is free.
struct ScatterCapacity {
  Size entries = 0;  ///< The number of entries, skipped ones included, over all lines of an index of rank 2 or more.
  Size groups = 0;   ///< The number of groups, over all lines.
  GroupedBy by = GroupedBy::index;  ///< The most general kind of grouping that the plan will be given.
};

/// The scratch of an AtomicScatter. Any call works with any size, but is slower if it has less than about 20 bytes for
/// each value of its output.
struct AtomicScatterCapacity {
  Size bytes = 128 << 20;  ///< The size of the scratch, by default 128 MiB.
};

}  // namespace vicinal
