#pragma once

#include <cstdint>
#include <optional>

#include <vicinal/core/array.hpp>
#include <vicinal/neighbors/filter.hpp>

namespace vicinal {

/// The largest problem that a search takes.
struct SearchCapacity {
  Size points = 0;   ///< The number of points, over all systems.
  Size queries = 0;  ///< The number of queries, for searches between two sets.
  Size systems = 1;  ///< The number of systems. A batch vector has this many, unless there is a cell for each.
};

/// Whether a list has each pair twice or once.
enum class ListKind {
  full,  ///< Each pair stands in both of its rows.
  half,  ///< Keeps i < j, and for i = j the shift whose first non-zero entry is positive. For one set of points.
};

/// What becomes of (i, i, 0). Other images of a point, and other points at the same place, are always neighbours.
enum class SelfPair {
  exclude,  ///< A point is not its own neighbour.
  include   ///< Each row has its own point, at the distance 0.
};

/// The order of the entries within a row.
enum class RowOrder {
  any,     ///< Unspecified, but the same in every run and for any thread count.
  sorted,  ///< By (j, S).
};

/// Which pairs a row keeps when it has more than max_neighbors.
enum class Keep {
  nearest,       ///< The first by (distance, j, S).
  lowest_index,  ///< The first by (j, S).
};

/// The options of a radius search.
struct RadiusOptions {
  /// A pair (i, j, S) is kept when the length of x[j] - x[i] + S H is strictly below this.
  double cutoff = 0;

  ListKind kind = ListKind::full;     ///< Whether the list is full or half.
  SelfPair self = SelfPair::exclude;  ///< Whether a point is its own neighbour.
  RowOrder order = RowOrder::any;     ///< The order of the entries within a row.

  /// Truncates longer rows, which is then no fault.
  std::optional<std::int64_t> max_neighbors = std::nullopt;
  Keep keep = Keep::nearest;  ///< Which pairs a truncated row keeps.

  /// One integer in device memory. While it is 0, the search does nothing and leaves its outputs as they are.
  IntegersIn gate = {};

  PairFilter filter = {};  ///< Further conditions that a pair must meet.

  /// Lets the search give up with Fault::too_many_pairs once it has found more, so that a cutoff in the wrong unit does
  /// not take quadratic time. Only crowded rows are counted, so it is no bound on what a search stores.
  std::optional<std::int64_t> max_pairs = std::nullopt;
};

}  // namespace vicinal
