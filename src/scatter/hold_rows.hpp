#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "layout.hpp"
#include "stored.hpp"

namespace vicinal::detail::scatter {

/// A GPU's memory loses time whenever it turns from reading to writing, so a trickle of results costs thrice its share.
/// Here the first tasks of a ReduceSegments take several blocks each, and hold the results until their end, which those
/// of one wave reach together. The last tasks are short as ever, and even out the rest.
template <class Reduce>
class HoldRows {
  using Word = Pack<std::uint32_t, 4>;
  static constexpr int threads_a_multiprocessor = 2048;

 public:
  template <class Lanes>
  struct Scratch {
    Word held[held_bytes / sizeof(Word)];
  };
  static constexpr int resident = row_resident;

  HoldRows(const Reduce& reduce, int threads) : reduce_(reduce) {
    const auto& job = reduce.job;
    const Operand& out = job.layout.operand[output];
    const bool whole_words = (reinterpret_cast<std::intptr_t>(out.data) | out.along) % sizeof(Word) == 0;
    const bool dense =
        out.along == job.layout.features.size() * bytes_of(out.storage) && job.layout.features.extent[1] == 1;
    if (reduce.second || job.combine || reduce.tiling.tiles > 1 || !dense || !whole_words) return;
    const std::int64_t room = held_bytes / (out.along << job.segments.block_bits), blocks = job.segments.blocks / 8 * 7;
    const std::int64_t wave = blocks_of(threads, threads_a_multiprocessor) * resident;
    if (room < 2 || blocks < 2 * wave) return;
    long_tasks_ = static_cast<Position>(blocks_of(blocks, room * wave) * wave);
    blocks_a_task_ = static_cast<Position>(blocks / long_tasks_);
  }

  std::int64_t tasks() const { return reduce_.tasks() - spared_tasks(); }

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const bool holds = task < long_tasks_;
    const Position turns = holds ? blocks_a_task_ : 1;
    const std::int64_t block_bytes = out().along << reduce_.job.segments.block_bits;
    const auto held = reinterpret_cast<std::intptr_t>(scratch.held);
    reduce_.tiling.template each_tile<Lanes>(
        holds ? task : task + spared_tasks(), reduce_.items(), [&](Position first, Position tile) VICINAL_HOT {
          VICINAL_ROLLED
          for (Position turn = 0; turn < turns; ++turn) {
            const Position block = first + turn * long_tasks_;
            reduce_.template take<Lanes>(block, tile, holds ? held + (std::int64_t{turn} - block) * block_bytes : 0);
          }
        });
    if (!holds) return;
    Lanes::sync();
    const auto words = static_cast<int>(block_bytes / sizeof(Word));
    each<Lanes>(static_cast<int>(turns) * words, [&](int k) {
      object_at<Word>(out().data + (task + k / words * std::int64_t{long_tasks_}) * block_bytes +
                      k % words * sizeof(Word)) = scratch.held[k];
    });
  }

 private:
  VICINAL_INLINE const Operand& out() const { return reduce_.job.layout.operand[output]; }
  VICINAL_INLINE Position spared_tasks() const { return long_tasks_ * (blocks_a_task_ - 1); }

  Reduce reduce_;
  Position long_tasks_ = 0, blocks_a_task_ = 1;  ///< A long task's blocks lie long_tasks_ apart.
};

}  // namespace vicinal::detail::scatter
