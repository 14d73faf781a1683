#pragma once

#include <algorithm>
#include <cstdint>

#include "../core/hardware/harmonics_tuning.hpp"
#include "job.hpp"

// How the entries of a call are cut into tiles, batches and tasks.
namespace vicinal::detail::harmonics {

/// What decides how a kernel's work is cut up.
struct Shape {
  bool warp;
  int width;     ///< Points in a pack.
  int capacity;  ///< Of the table.
  int pitch;
  int most_points;  ///< In a tile.
  bool by_rows;
};

inline Cut cut_of(const Job& job, const Shape& shape) {
  Cut cut;
  // An odd pitch gives each thread of a warp a bank of its own.
  cut.pitch = shape.warp ? shape.pitch | 1 : shape.pitch;
  cut.tile = std::min(shape.most_points, shape.capacity / cut.pitch) / shape.width * shape.width;
  // On a CPU, several packs only pay where one is little work.
  if (!shape.warp && !shape.by_rows) {
    cut.tile = std::clamp(1024 / cut.pitch / shape.width * shape.width, shape.width, cut.tile);
  }
  // Then each tile's output is whole 32-byte sectors.
  if (const int whole = job.wide ? 4 : 8; shape.warp && !shape.by_rows && cut.tile > whole)
    cut.tile -= cut.tile % whole;

  const std::int64_t entries = job.lines * job.length;
  const int tiles = !shape.warp || shape.by_rows ? batch_capacity : entries < 200000 ? 1 : 2;
  cut.batch = cut.tile * std::min(tiles, batch_capacity / cut.tile);
  if (shape.by_rows) {
    cut.task = shape.warp ? 1 : 8;
  } else {
    cut.task = cut.batch * (shape.warp ? 1 : std::clamp(1024 / job.slots(), 1, 16));
  }
  return cut;
}

}  // namespace vicinal::detail::harmonics
