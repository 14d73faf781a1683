#pragma once

#include <cstdint>

#include <vicinal/core/array.hpp>

namespace vicinal {

/// A neighbour list that already exists, from vicinal or from another code, and usually with a skin. Row i belongs to
/// point i. All Views may have any layout, and are read at each run or replay.
///
/// A periodic cell needs exactly one of `shifts`, `owners`, `nearest_image_within` and Points::images.
struct StoredList {
  /// (rows, width), or (capacity) with `offsets`. Required.
  IntegersIn neighbors = {};

  /// (rows): how many entries of each padded row count. Without it, all but those that are -1.
  IntegersIn lengths = {};

  /// (rows + 1): row i is the entries [offsets(i), offsets(i + 1)).
  IntegersIn offsets = {};

  /// (rows, width, d) or (capacity, d): the shift of each entry.
  IntegersIn shifts = {};

  /// The rows to use, in any order. The others are never read, and come out empty. An empty View selects none.
  IntegersIn subset = {};

  /// How many entries of `subset` count; by default all.
  Count subset_size = {};

  /// The bits of an entry that are its index. The rest are the other code's tags.
  std::int64_t index_mask = -1;

  /// (n): for each ghost, the point that it is a periodic image of, and for any other point itself. An entry that names
  /// a ghost then comes out as that owner, with the ghost's shift. A ghost's own row must then be empty.
  IntegersIn owners = {};

  /// If not 0, each entry means the image of j that is nearest to i. The value is the reach that the list was built
  /// with, skin included. The cell must be at least twice that thick, or a row could name one point twice.
  double nearest_image_within = 0;
};

}  // namespace vicinal
