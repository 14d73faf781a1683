#pragma once

#include <algorithm>

// The constants of the harmonics that were chosen by measurement. harmonics/tile.hpp describes the table that they
// size.
namespace vicinal::detail::harmonics {

/// Up to this degree the recursion is unrolled and works in the caller's type, and a table holds all degrees of its
/// points. Above, it is a loop in double, and the table holds the last few degrees.
inline constexpr int unrolled_degrees = 16;

/// The most entries whose vectors are fetched together.
inline constexpr int batch_capacity = 64;

/// The channels of a sum that are worked on together, and the slots of its gradient that are in scratch at a time.
inline constexpr int channel_block = 8, gradient_slots = 32;

/// At low degrees a CPU takes more points at a time, until they have about this many harmonics.
inline constexpr int cpu_task_numbers = 1024;

/// How many warps of a backward kernel should fit on a multiprocessor. `wide` means that it works in double.
constexpr int backward_resident(bool wide) { return wide ? 8 : 16; }

/// How much shared memory a warp takes. Values of low degrees run faster with less, since more warps then fit. Float
/// gradients of high degrees run faster with a staging buffer of four points, since each refill of that buffer loads
/// the GradientTerms of all slots again.
enum class ScratchSize { small, usual, large };
inline constexpr int last_small_degree = 5, first_large_degree = 12;

/// The numbers that a tile's table holds. On a warp, 2592 are 32 points of degree 8. Some kernels with derivatives take
/// fewer, since they also need a staging buffer, and more resident warps hide more latency. `wide` means double.
constexpr int table_capacity(bool warp, bool unrolled, int derivatives, bool wide, ScratchSize size) {
  if (!warp) return unrolled && wide ? 4096 : 8192;
  if (size != ScratchSize::usual) return size == ScratchSize::small ? 1184 : 2320;
  if (!unrolled || derivatives == 0) return 2592;
  return derivatives == 2 ? 1568 : wide ? 1160 : 2592;
}

/// The numbers in the buffer where a warp arranges derivatives in the output's layout: at least those of one point.
constexpr int staging_capacity(int components, bool wide, ScratchSize size) {
  return std::max(components * (unrolled_degrees + 1) * (unrolled_degrees + 1), size == ScratchSize::large ? 3472
                                                                                : wide                     ? 868
                                                                                                           : 1944);
}

}  // namespace vicinal::detail::harmonics
