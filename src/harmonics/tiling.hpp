#pragma once

#include <algorithm>
#include <cstdint>

#include "../core/hardware/harmonics_tuning.hpp"
#include "job.hpp"

// How the host divides the entries of a call. A task takes one or more batches, whose vectors are loaded together. A
// batch is one or more tiles, each of as many points as the table in scratch memory holds.
namespace vicinal::detail::harmonics {

/// What a kernel and its execution space allow.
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
  // With an odd pitch, the threads of a warp write their rows without bank conflicts.
  tiling.pitch = limits.warp ? limits.pitch | 1 : limits.pitch;
  tiling.tile = std::min(limits.most_points, limits.capacity / tiling.pitch) / limits.width * limits.width;
  // On a CPU, a tile of several packs only pays at low degrees, where one pack is little work.
  if (!limits.warp && !limits.by_rows) {
    tiling.tile = std::clamp(cpu_task_numbers / tiling.pitch / limits.width * limits.width, limits.width, tiling.tile);
  }
  // Round down, so that each tile's output is a whole number of 32-byte memory sectors.
  if (const int whole = job.wide ? 4 : 8; limits.warp && !limits.by_rows && tiling.tile > whole)
    tiling.tile -= tiling.tile % whole;

  const std::int64_t entries = job.lines * job.length;
  const int tiles = !limits.warp || limits.by_rows ? batch_capacity : entries < 200000 ? 1 : 2;
  tiling.batch = tiling.tile * std::min(tiles, batch_capacity / tiling.tile);
  if (limits.by_rows) {
    tiling.task = limits.warp ? 1 : 8;
  } else {
    tiling.task = tiling.batch * (limits.warp ? 1 : std::clamp(cpu_task_numbers / job.slots(), 1, 16));
  }
  return tiling;
}

}  // namespace vicinal::detail::harmonics
