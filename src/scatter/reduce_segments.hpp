#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>

#include "assign_pieces.hpp"
#include "feature_tiles.hpp"
#include "merge_tree.hpp"
#include "results.hpp"
#include "segments.hpp"

// The kernel that reduces segments straight from the caller's offsets. segments.hpp defines its blocks and chunks.
//
// It is launched in two passes. The first has a task for each block of groups and tile of features. It checks the
// block's offsets and reduces its groups, unless the block is oversized; then it only marks the block's chunks as
// owned. The second pass has a task for each chunk and tile, and reduces the owned chunks, of which there are usually
// none. Within a task, the work is split as in ReduceGroups.
namespace vicinal::detail::scatter {

/// A reduction of Segments.
template <class Op>
struct SegmentJob : Results<Op> {
  Segments segments;
  Status status;
  /// (chunks): the oversized block that owns each. It is never cleared, since narrow_to_chunk rejects stale values.
  Position* owners;
  Position* arrivals;  ///< (tiles, chunks): the counters of merge_tree. A chunk's owner sets them to zero.

  template <class Features, class States>
  VICINAL_INLINE void finish(const Features& features, const Group& group, States& states) const {
    this->write_values(features, group, states, status);
    if constexpr (Op::has_winner) {
      if (this->layout.operand[winners].data == nullptr) return;
      features.template write<std::int64_t>(winners, group, [&](int slot) VICINAL_HOT -> std::int64_t {
        const Position rank = states.get(slot).rank;
        return rank < group.size ? group.start + rank : segments.length;
      });
    }
  }
};

template <class Op, template <class> class Reducer>
struct ReduceSegments {
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using States = StructOfArrays<typename Op::State, Reducer<Lanes>::slots>;
  static constexpr int resident = Reducer<WarpShape>::slots > 1
                                      ? row_resident
                                      : reduce_resident(sizeof(States<WarpShape>), false, Op::has_winner);

  SegmentJob<Op> job;
  FeatureTiles tiling;
  int lane_share_bits;
  bool second_pass;

  VICINAL_INLINE Position items() const { return second_pass ? job.segments.chunks : job.segments.blocks; }
  std::int64_t tasks() const { return tiling.tasks(items()); }

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, NoScratch& /*scratch*/) const {
    tiling.each_tile<Lanes>(task, items(),
                            [&](Position item, Position tile) VICINAL_HOT { reduce_item<Lanes>(item, tile); });
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void reduce_item(Position item, Position tile) const {
    const Segments& segments = job.segments;
    const Position number = second_pass ? job.owners[item] : item;
    if (number >= segments.blocks) return;
    SegmentBlock block = segments.template block<Lanes>(number, job.status);
    Position* const arrivals = job.arrivals + std::int64_t{tile} * segments.chunks;
    if (second_pass) {
      if (!narrow_to_chunk<Lanes>(block, item)) return;
    } else if (segments.oversized(block)) {
      claim_chunks<Lanes>(block, number, tile, arrivals);
      // Write its groups as empty for now. Bad offsets elsewhere may give its chunks to another block, and the second
      // pass would then never write them.
      block = {block.first, block.end, 0, 0, false};
    }

    Reducer<Lanes> reducer(job.layout, {segments.length}, tile, tiling.column_bits);
    const auto piece_of = [&](Position k) VICINAL_HOT {
      const Group group = block.valid ? segments.group(k) : Group{k, 0, k, 0, 0};
      return second_pass ? segments.piece(item, group) : Piece{group, 0, 1, 0, group.size};
    };
    Position long_group = no_position;
    assign_pieces(
        subwarps_for<Lanes>(block), lane_share_bits, block.first, block.end, piece_of,
        [](const Piece&) { return true; },
        [&](Subwarps<Lanes> subwarps, const Piece& piece, bool active) VICINAL_HOT {
          States<Lanes> states;
          reducer.reduce(job.op, piece, subwarps, states);
          if (active && piece.of_long_group()) long_group = piece.group.number;
          if (!active || reducer.idle() || !subwarps.is_leader()) return;
          piece.of_long_group() ? job.store_partials(reducer, item, states) : job.finish(reducer, piece.group, states);
        });
    if (!second_pass || !Lanes::any_thread(long_group != no_position)) return;
    const Piece piece = piece_of(static_cast<Position>(Lanes::least(std::int64_t{long_group})));
    merge_tree(job, reducer, Subwarps<Lanes>::whole_warp(tiling.column_bits), item - piece.number, piece, arrivals);
  }

  template <class Lanes>
  VICINAL_INLINE void claim_chunks(const SegmentBlock& block, Position number, Position tile,
                                   Position* arrivals) const {
    const ChunkRange owned = job.segments.chunks_that_begin(block.start, block.length);
    for (Position chunk = owned.first + Lanes::thread(); chunk < owned.end; chunk += Lanes::threads) {
      Kokkos::atomic_store(arrivals + chunk, 0U);
      if (tile == 0) Kokkos::atomic_store(job.owners + chunk, number);
    }
  }

  /// Narrows a block to the groups that have a piece in the chunk, and to an estimate of their entries there. Returns
  /// false if the block does not own the chunk.
  template <class Lanes>
  VICINAL_INLINE bool narrow_to_chunk(SegmentBlock& block, Position chunk) const {
    const Segments& segments = job.segments;
    if (!segments.oversized(block)) return false;
    const ChunkRange owned = segments.chunks_that_begin(block.start, block.length);
    if (chunk < owned.first || chunk >= owned.end) return false;
    int first = static_cast<int>(block.first), end = first;
    for (Position k = block.first + Lanes::thread(); k < block.end; k += Lanes::threads) {
      const ChunkRange chunks = segments.chunks_of(segments.group(k), owned);
      if (chunks.end <= chunk) first = static_cast<int>(k) + 1;
      if (chunks.first <= chunk) end = static_cast<int>(k) + 1;
    }
    const Position start = chunk << segments.chunk_bits;
    block = {static_cast<Position>(Lanes::greatest(first)), static_cast<Position>(Lanes::greatest(end)), start,
             Kokkos::min(block.start + block.length - start, Position{1} << segments.chunk_bits), true};
    return true;
  }

  /// Sizes the subwarps so that an average piece takes a few rounds of loads, but widens them if there would be more
  /// subwarps than pieces.
  template <class Lanes>
  VICINAL_INLINE Subwarps<Lanes> subwarps_for(const SegmentBlock& block) const {
    using Kokkos::Experimental::bit_width_builtin;
    const int group_bits = bit_width_builtin(block.end - block.first);
    const int size_bits = bit_width_builtin(block.length / 2 + block.length / 4) + 1 - group_bits;
    const int for_all = Subwarps<Lanes>::whole_warp(tiling.column_bits).lane_bits + 1 - group_bits;
    return Subwarps<Lanes>::nearest(tiling.column_bits, Kokkos::max(size_bits - lane_share_bits, for_all));
  }
};

}  // namespace vicinal::detail::scatter
