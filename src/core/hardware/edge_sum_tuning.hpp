#pragma once

// The constants of the backward of edge vectors. neighbors/edge_sums.hpp describes the copies that they count.
namespace vicinal::detail::edge_tuning {

/// The most copies of the sums, and the fewest edges for each row of a copy, so that clearing and merging stay cheap.
constexpr int most_sum_copies(bool cpu) { return cpu ? 16 : 32; }
constexpr int edges_a_copied_row(bool cpu) { return cpu ? 8 : 128; }

/// The fewest edges that are worth a thread of a CPU.
inline constexpr int edges_a_cpu_copy = 8192;

/// The points, and the entries of cells, that a task writes.
constexpr int written_points(bool cpu) { return cpu ? 1024 : 32; }
constexpr int written_cell_entries(bool cpu) { return cpu ? 1024 : 1; }

}  // namespace vicinal::detail::edge_tuning
