#pragma once

#include <cstdint>

#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/points.hpp>

namespace vicinal::detail {

/// The sizes that a plan was made for.
struct BinCapacity {
  std::int64_t points = 0;
  std::int64_t queries = 0;
  std::int64_t systems = 1;
};

/// Throws InvalidArgument for a size that is negative or past its limit.
void check_capacity(const BinCapacity& capacity);

/// How many systems the shapes of the arguments imply, or -1 if only a batch vector could tell.
std::int64_t systems_implied(const Points* queries, const Points& points, const Cells& cells);

}  // namespace vicinal::detail
