#pragma once

#include <algorithm>
#include <cstdint>

#include "../core/hardware/harmonics_tuning.hpp"
#include "job.hpp"

// How the entries of a call are cut into tiles, batches and tasks.
namespace vicinal::detail::harmonics {

/// What decides how a kernel's work is cut up.
struct TilingLimits {
  bool warp;
  int width;     ///< Points in a pack.
  int capacity;  ///< Of the table.
  int pitch;
  int most_points;  ///< In a tile.
  bool by_rows;
};

inline Tiling tiling_of(const Job& job, const TilingLimits& limits) {
  Tiling tiling;
  // An odd pitch gives each thread of a warp a bank of its own.
  tiling.pitch = limits.warp ? limits.pitch | 1 : limits.pitch;
  tiling.tile = std::min(limits.most_points, limits.capacity / tiling.pitch) / limits.width * limits.width;
  // On a CPU, several packs only pay where one is little work.
  if (!limits.warp && !limits.by_rows) {
    tiling.tile = std::clamp(1024 / tiling.pitch / limits.width * limits.width, limits.width, tiling.tile);
  }
  // Then each tile's output is whole 32-byte sectors.
  if (const int whole = job.wide ? 4 : 8; limits.warp && !limits.by_rows && tiling.tile > whole)
    tiling.tile -= tiling.tile % whole;

  const std::int64_t entries = job.lines * job.length;
  const int tiles = !limits.warp || limits.by_rows ? batch_capacity : entries < 200000 ? 1 : 2;
  tiling.batch = tiling.tile * std::min(tiles, batch_capacity / tiling.tile);
  if (limits.by_rows) {
    tiling.task = limits.warp ? 1 : 8;
  } else {
    tiling.task = tiling.batch * (limits.warp ? 1 : std::clamp(1024 / job.slots(), 1, 16));
  }
  return tiling;
}

}  // namespace vicinal::detail::harmonics
