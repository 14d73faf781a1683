#pragma once

#include <cstdint>

#include "groups.hpp"
#include "layout.hpp"
#include "stored.hpp"

// How the features of a call are cut into tiles. A reducer (reducer.hpp) works on one tile of one chunk at a time.
namespace vicinal::detail::scatter {

/// What the host needs to know of an Operation and an execution space, without being a template on them.
struct KernelTraits {
  bool on_cpu, warp;
  int threads;
  int pack_size;
  std::int64_t state_bytes, summary_bytes;
  bool exact;
  bool spreads, reads_gradients;
};

template <class Op, class Exec>
KernelTraits traits_of(const Exec& exec) {
  KernelTraits traits{has_cpu_threads<Exec>,
                      has_warps<Exec>,
                      exec.concurrency(),
                      pack_size<typename Op::Value>,
                      sizeof(typename Op::State),
                      0,
                      Op::exact,
                      Op::spreads,
                      Op::reads_gradients};
  if constexpr (Op::spreads) traits.summary_bytes = sizeof(typename Op::Summary);
  return traits;
}

/// The features in a tile of a CpuRowReducer.
inline constexpr int row_slots = 256;

struct FeatureTiles {
  Position tiles;
  Position tiles_per_task;  ///< The tiles that a task takes in turn.
  int columns;  ///< The threads of a warp that share an entry. On a CPU, a measure of an entry's work, for task_cost.
  int column_bits;
  /// Whether to read an entry's features together. The tiles of a chunk are then consecutive tasks.
  bool features_adjacent;
  bool packed;  ///< Whether a thread moves several features at once: a pack on a GPU, or a row on a CPU.

  std::int64_t tasks(std::int64_t chunks) const { return chunks * (tiles / tiles_per_task); }

  /// Refuses more tasks than a launch can have.
  void check_tasks(std::int64_t chunks, const Layout& layout) const;

  /// Calls use(chunk, tile) for each tile of one task.
  template <class Lanes, class Use>
  VICINAL_INLINE void each_tile(std::int64_t task, Position chunks, const Use& use) const {
    const Position turns = Lanes::threads > 1 ? 1 : tiles_per_task;
    const Position inner = features_adjacent ? tiles / turns : chunks, number = static_cast<Position>(task);
    const Position slow = number / inner, fast = number - slow * inner;
    for (Position k = 0; k < turns; ++k)
      use(features_adjacent ? slow : fast, features_adjacent ? fast * turns + k : slow);
  }
};

/// With `packs_output`, a GPU's threads take packs of features only if the output is aligned for them too.
FeatureTiles feature_tiles(const Layout& layout, const GroupSizes& sizes, const KernelTraits& traits,
                           bool packs_output);

}  // namespace vicinal::detail::scatter
