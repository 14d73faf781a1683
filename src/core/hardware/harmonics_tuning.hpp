#pragma once

#include <algorithm>

// The constants of the harmonics that were chosen by measurement.
namespace vicinal::detail::harmonics {

/// Up to this degree the recursion is unrolled and works in the caller's type, and a table holds all degrees of its
/// points. Above, it is a loop in double, and the table holds the last few degrees.
inline constexpr int unrolled_degrees = 16;

/// The most entries whose vectors are fetched together.
inline constexpr int batch_capacity = 64;

/// A warp's shared memory. Values of low degrees gain from more warps, and float gradients of high degrees from a stage
/// that holds four points, since each pass over the stage loads all rungs.
enum class ScratchSize { small, usual, large };
inline constexpr int last_small_degree = 5, first_large_degree = 12;

/// Numbers in the table. On a warp, these are 32 points of degree 8. With derivatives they are fewer, since the stage
/// needs room too and more warps then hide more latency.
constexpr int table_capacity(bool warp, bool unrolled, int derivatives, bool wide, ScratchSize size) {
  if (!warp) return unrolled && wide ? 4096 : 8192;
  if (size != ScratchSize::usual) return size == ScratchSize::small ? 1184 : 2320;
  if (!unrolled || derivatives == 0) return 2592;
  return derivatives == 2 ? 1568 : wide ? 1160 : 2592;
}

/// Numbers in which a warp lays out derivatives as they will lie in memory: at least those of one point.
constexpr int staging_capacity(int components, bool wide, ScratchSize size) {
  return std::max(components * (unrolled_degrees + 1) * (unrolled_degrees + 1), size == ScratchSize::large ? 3472
                                                                                : wide                     ? 868
                                                                                                           : 1944);
}

}  // namespace vicinal::detail::harmonics
