#pragma once

#include <cstdint>
#include <optional>

#include <vicinal/core/array.hpp>
#include <vicinal/neighbors/filter.hpp>

namespace vicinal {

/// The largest problem that a search takes.
struct SearchCapacity {
  Size points = 0;
  Size queries = 0;  ///< For searches between two sets.
  Size systems = 1;  ///< Also the number of systems of a batch vector, unless there is a cell for each.
};

enum class ListKind {
  full,  ///< Each pair stands in both of its rows.
  half,  ///< Keeps i < j, and for i = j the shift whose first non-zero entry is positive. For one set of points.
};

/// What becomes of (i, i, 0). Other images of a point, and other points at the same place, are always neighbours.
enum class SelfPair { exclude, include };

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

  ListKind kind = ListKind::full;
  SelfPair self = SelfPair::exclude;
  RowOrder order = RowOrder::any;

  /// Truncates longer rows, which is then no fault.
  std::optional<std::int64_t> max_neighbors = std::nullopt;
  Keep keep = Keep::nearest;

  /// One integer in device memory. While it is 0, the search does nothing and leaves its outputs as they are.
  IntegersIn gate = {};

  PairFilter filter = {};

  /// Lets the search give up with Fault::too_many_pairs once it has found more, so that a cutoff in the wrong unit does
  /// not take quadratic time. Only crowded rows are counted, so it is no bound on what a search stores.
  std::optional<std::int64_t> max_pairs = std::nullopt;
};

}  // namespace vicinal
