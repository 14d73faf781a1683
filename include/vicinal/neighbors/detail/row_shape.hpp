#pragma once

#include <cstdint>

#include <vicinal/core/error.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

namespace vicinal::detail {

/// What the host knows of the rows that an operation puts out.
struct RowShape {
  std::int64_t most_rows = 0;
  bool device_decides = false;  ///< Whether there may be fewer.
  int dimensions = 3;

  /// Throws InvalidArgument if an output with so many rows is certainly too small.
  void check_room(const char* name, std::int64_t rows) const {
    if (rows < 0 || (rows < most_rows && !device_decides)) {
      refuse(name, " has room for ", rows, " rows, but the search has ", most_rows,
             "; enlarge it, or set `owned` to ask for fewer rows");
    }
  }
};

inline RowShape row_shape(const PointInput& set) {
  return {set.most_owned, set.count.given() || set.owned.given() || set.offsets.given(), set.positions.dimensions};
}

}  // namespace vicinal::detail
