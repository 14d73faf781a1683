#pragma once

#include <algorithm>
#include <cstdint>

#include "job.hpp"

// Every constant that was chosen by measurement.
namespace vicinal::detail::harmonics {

/// Up to this degree the recursion is unrolled and works in the caller's type, and a table holds all degrees of its
/// points. Above, it is a loop in double, and the table holds the last few degrees.
inline constexpr int unrolled_degrees = 16;

/// The most entries whose vectors are fetched together.
inline constexpr int batch_capacity = 64;

/// A warp's shared memory. Values of low degrees gain from more warps, and float gradients of high degrees from a stage
/// that holds four points, since each pass over the stage loads all rungs.
enum class Room { small, usual, large };
inline constexpr int last_small_degree = 5, first_large_degree = 12;

/// Numbers in the table. On a warp, these are 32 points of degree 8. With derivatives they are fewer, since the stage
/// needs room too and more warps then hide more latency.
constexpr int table_capacity(bool warp, bool low, int derivatives, bool wide, Room room) {
  if (!warp) return low && wide ? 4096 : 8192;
  if (room != Room::usual) return room == Room::small ? 1184 : 2320;
  if (!low || derivatives == 0) return 2592;
  return derivatives == 2 ? 1568 : wide ? 1160 : 2592;
}

/// Numbers in which a warp lays out derivatives as they will lie in memory: at least those of one point.
constexpr int stage_capacity(int components, bool wide, Room room) {
  return std::max(components * harmonic_count(unrolled_degrees), room == Room::large ? 3472 : wide ? 868 : 1944);
}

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
