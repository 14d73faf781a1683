#pragma once

#include <cstdint>

#include <vicinal/core/array.hpp>

namespace vicinal {

/// Which periodic image of point j an entry of a StoredList means.
enum class EntryImage {
  stated,   ///< The one that `shifts`, `owners` or Points::images state. A periodic cell needs one of them.
  nearest,  ///< The one nearest to i. The cell must be at least twice the cutoff thick.
};

/// A neighbour list that already exists, from vicinal or from another code, and usually with a skin. Row i belongs to
/// point i. All Views may have any layout, and are read at each run or replay.
struct StoredList {
  /// (rows, width), or (capacity) with `offsets`. Required.
  IntegersIn neighbors = {};

  /// (rows): how many entries of each padded row count. Without it, all but those that are -1.
  IntegersIn lengths = {};

  /// (rows + 1): row i is the entries [offsets(i), offsets(i + 1)).
  IntegersIn offsets = {};

  /// (rows, width, d) or (capacity, d): the shift of each entry.
  IntegersIn shifts = {};

  /// The rows to use, in any order. The others are never read, and come out empty.
  IntegersIn rows = {};

  /// How many entries of `rows` count. By default all.
  Count row_count = {};

  /// The bits of an entry that are its index. The rest are the other code's tags.
  std::int64_t index_mask = -1;

  /// (n): for each ghost, the point that it is a periodic image of, and for any other point itself. An entry that names
  /// a ghost then comes out as that owner, with the ghost's shift.
  IntegersIn owners = {};

  EntryImage image = EntryImage::stated;
};

}  // namespace vicinal
