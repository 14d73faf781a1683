#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "workloads.hpp"

namespace vicinal::perf {

struct Neighbor {
  std::int64_t j = 0;
  std::array<int, 3> shift = {};
  double distance = 0;
};

double volume(const Cell& cell);

/// The neighbours of one point in rising order of (j, shift), from a loop over all points of its system. A cell may
/// have any shape and thickness, but is periodic along all axes or none.
std::vector<Neighbor> neighbors_of(const Workload& workload, std::int64_t point);

}  // namespace vicinal::perf
