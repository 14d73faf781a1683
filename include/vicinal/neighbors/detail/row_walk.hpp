#pragma once

#include <cstdint>

#include <vicinal/core/detail/launch.hpp>
#include <vicinal/neighbors/detail/chunk_pairs.hpp>

// The one walk over stored rows. It puts each entry through the pair test and the rules, and hands on those that pass.
//
// A Consumer has
//   Scratch<Lanes>                            its own fast memory
//   begin<Lanes>(scratch, r, i)               on one thread, before row i, which is row r of its block
//   add<Lanes>(scratch, r, i, found, pairs)   on all lanes, for each chunk; calls pairs.each() and returns its result
//   finish<Lanes>(scratch, first, rows, found)   on all lanes, after a block
//   skip<Lanes>(i)                            on all lanes, for a row of the output that is not live
namespace vicinal::detail {

template <class Scalar, class Consumer>
struct RowWalk {
  static constexpr int resident = walk_warps;

  template <class Lanes>
  struct Scratch {
    RowBlock<Lanes> block;
    typename Consumer::template Scratch<Lanes> consumer;
  };

  StoredRows stored;
  Consumer consumer;
  std::int64_t output_rows;  ///< Negative if the consumer has room for any row, and need not hear of those not live.
  int span;                  ///< Rows a task.

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const std::int64_t first = task * span, last = first + span, rows = live_rows(task == 0 && Lanes::thread() == 0);
    for (std::int64_t i = Kokkos::max(first, rows); i < Kokkos::min(last, output_rows); ++i) {
      consumer.template skip<Lanes>(i);
    }
    const std::int64_t end = Kokkos::min(last, rows);
    for (std::int64_t i = first; i < end; i += RowBlock<Lanes>::rows) {
      walk_block<Lanes>(int(i), int(Kokkos::min<std::int64_t>(end - i, +RowBlock<Lanes>::rows)), scratch);
    }
  }

 private:
  VICINAL_INLINE int live_rows(bool leader) const {
    SnapshotState& state = *stored.snapshot.state;
    const bool stale = state.settings != stored.settings, too_many = output_rows >= 0 && state.rows > output_rows;
    const int rows = stale || too_many ? 0 : state.rows;
    if (leader) {
      if (stale) stored.status.record_offender(Fault::stale_list, 0);
      if (too_many && !stale) stored.status.record_need(Fault::too_few_rows, state.rows);
      state.walked_rows = rows;
    }
    return rows;
  }

  template <class Lanes>
  VICINAL_INLINE void walk_block(int first, int rows, Scratch<Lanes>& scratch) const {
    RowBlock<Lanes>& block = scratch.block;
    each<Lanes, RowBlock<Lanes>::rows>(rows,
                                       [&](int r) { consumer.template begin<Lanes>(scratch.consumer, r, first + r); });
    const int longest = block.open(stored, first, rows);
    for (int done = 0; done < longest; done += RowBlock<Lanes>::chunk) {
      block.load(stored.entries, first, rows, done);
      VICINAL_ROLLED
      for (int r = 0; r < rows; ++r) {
        const ChunkPairs<Lanes, Scalar> pairs{stored,    block.head[r], block.words[r],
                                              first + r, done,          block.size(r, done)};
        if (pairs.size <= 0) continue;
        const std::int64_t found = block.found[r];
        const int more = consumer.template add<Lanes>(scratch.consumer, r, first + r, found, pairs);
        Lanes::sync();
        if (Lanes::thread() == 0) block.found[r] = found + more;
      }
    }
    Lanes::sync();
    consumer.template finish<Lanes>(scratch.consumer, first, rows, block.found);
    Lanes::sync();
  }
};

/// Enqueues the walk. See RowWalk::output_rows.
template <class Exec, class Consumer>
void walk_rows(const Exec& exec, const char* label, const StoredRows& stored, std::int64_t output_rows,
               const Consumer& consumer) {
  const std::int64_t rows = Kokkos::max<std::int64_t>({stored.shape.most_rows, output_rows, 1});
  const int span = walk_span(is_cuda<Exec>, rows);
  const auto start = [&]<class Scalar>(Scalar /*type*/) {
    launch_lanes(Queue<Exec>{exec}, label, blocks_of(rows, span),
                 RowWalk<Scalar, Consumer>{stored, consumer, output_rows, span});
  };
  stored.snapshot.wide ? start(double{}) : start(float{});
}

}  // namespace vicinal::detail
