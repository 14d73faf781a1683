#pragma once

#include <cstdint>

#include "groups.hpp"
#include "layout.hpp"

// What the host decides about a walk over groups before launching it. This depends on the operation only through its
// KernelTraits, so it is compiled once.
namespace vicinal::detail::scatter {

/// What the host needs to know of an Operation and an execution space, without being a template on them.
struct KernelTraits {
  bool on_cpu, warp;
  int threads;
  int pack_size;
  bool exact, spreads, reads_gradients;
  std::int64_t state_bytes, summary_bytes;
};

/// How the tasks of ReduceGroups divide the work. The features are cut into tiles, and a reducer (reducer.hpp) works on
/// one tile of one chunk (chunks.hpp) at a time.
struct Tiling {
  Position tiles = 0;
  Position tiles_per_task = 1;  ///< The tiles that a task takes in turn.
  int column_bits = 0;          ///< Log2 of the threads of a warp that share an entry.
  int columns = 1;              ///< Their number. On a CPU, a measure of an entry's work, for task_cost.
  /// Whether to read an entry's features together. The tiles of a chunk are then consecutive tasks.
  bool features_adjacent = false;
  bool packed = false;  ///< Whether a thread moves several features at once: a pack on a GPU, or a row on a CPU.

  int chunk_bits = 0, piece_bits = 0;
  Position chunks = 0;
  Position places = 0;      ///< For the states of the pieces of long groups, or 0 if a line is too short to have any.
  int lane_share_bits = 0;  ///< Log2 of the members that a lane should take of an average piece.

  std::int64_t tasks() const { return std::int64_t{chunks} * (tiles / tiles_per_task); }
};

Tiling tiling_of(const Groups& groups, const Layout& layout, const KernelTraits& traits);

/// The kernels that replace or follow ReduceGroups if the device finds the entries permuted. Zero or null means unused.
struct PermutedPlan {
  char* summaries = nullptr;  ///< For an EmitInOrder.
  std::int64_t blocks = 0;    ///< Of a StreamEntries.

  std::int64_t slabs = 0;  ///< These three are for a ReduceSlab.
  int lane_bits = 0;
  Position* done = nullptr;
};

PermutedPlan permuted_plan_of(const Groups& grouping, const Layout& layout, const KernelTraits& traits,
                              const Tiling& tiling);

}  // namespace vicinal::detail::scatter
