#pragma once

// The constants that were chosen by measurement in random walks and in the sampling of edges.
namespace vicinal::detail::walk_tuning {

/// Consecutive edges a thread, when the rows of a list without offsets are found. At most 64.
constexpr int checked_edges(bool cpu) { return cpu ? 64 : 8; }

/// Indices a task, when the points of a list are counted.
inline constexpr int count_block = 4096;

/// The walks that one thread advances in turn. Each step waits for two loads, and a CPU overlaps those of several.
constexpr int walks_together(bool cpu) { return cpu ? 16 : 1; }

/// A sampling visits every edge of a row that has at most so many for each one wanted. This decides which edges a seed
/// draws, so it must be the same for all hardware.
inline constexpr int selection_span = 8;

}  // namespace vicinal::detail::walk_tuning
