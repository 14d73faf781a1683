#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "chunks.hpp"
#include "layout.hpp"
#include "stored.hpp"

// Groups as the caller's offsets give them, with no directory to balance the work by.
//
// The groups are taken in blocks of a fixed number, and the entries are cut into chunks of a fixed size. A block with
// more than a chunk's worth of entries is oversized. It owns the chunks that begin within it, and its work is split
// among their tasks. A group in which chunks begin has a piece in each of them. Any other group is one piece, in the
// chunk where it begins, or in the block's first chunk if the block does not own that one.
namespace vicinal::detail::scatter {

/// The caller's offsets of rank 1, which have not been checked.
struct Offsets {
  Operand array;
  Position groups, length;

  VICINAL_INLINE std::int64_t offset(Position group) const {
    return load_value<std::int64_t>(array.storage, array.data + group * array.axis_stride);
  }

  VICINAL_INLINE bool is_bad(Position group) const {
    const std::int64_t from = offset(group), to = offset(group + 1);
    return (from < 0) | (to < from) | (to > length);
  }
};

struct SegmentBlock {
  Position first, end;     ///< Its groups.
  Position start, length;  ///< Its entries, or none if it is not valid.
  bool valid;
};

struct ChunkRange {
  Position first, end;
};

struct Segments : Offsets {
  Position blocks, chunks;
  int block_bits, chunk_bits;  ///< Log2 of the groups in a block, and of the entries in a chunk. The latter may be 32.

  /// Checks the offsets of a block. All threads call this together.
  template <class Lanes>
  VICINAL_INLINE SegmentBlock block(Position number, const Status& status) const {
    const Position first = number << block_bits, end = Kokkos::min(first + (Position{1} << block_bits), groups);
    const std::int64_t start = offset(first), stop = offset(end);
    Position offender = no_position;
    for (Position k = first + Lanes::thread(); k < end; k += Lanes::threads) {
      if (is_bad(k)) offender = Kokkos::min(offender, k);
    }
    if (offender != no_position) status.record_offender(Fault::bad_segment, offender);
    if (Lanes::any_thread(offender != no_position)) return {first, end, 0, 0, false};
    return {first, end, static_cast<Position>(start), static_cast<Position>(stop - start), true};
  }

  VICINAL_INLINE bool oversized(const SegmentBlock& block) const {
    return block.length > std::int64_t{1} << chunk_bits;
  }

  /// Only for a group of a valid block.
  VICINAL_INLINE Group group(Position number) const {
    const auto start = static_cast<Position>(offset(number));
    return {number, 0, number, start, static_cast<Position>(offset(number + 1)) - start};
  }

  /// The chunks that begin within these entries. This and the functions below are only for oversized blocks.
  VICINAL_INLINE ChunkRange chunks_that_begin(Position start, Position size) const {
    const auto next = [&](Position entry) { return entry == 0 ? 0 : ((entry - 1) >> chunk_bits) + 1; };
    return {next(start), next(start + size)};
  }

  VICINAL_INLINE ChunkRange chunks_of(const Group& group, ChunkRange owned) const {
    const ChunkRange within = chunks_that_begin(group.start, group.size);
    if (within.first < within.end) return within;
    const Position chunk = Kokkos::clamp(group.start >> chunk_bits, owned.first, owned.end - 1);
    return {chunk, chunk + 1};
  }

  /// The group's piece in this chunk, where it must have one.
  VICINAL_INLINE Piece piece(Position chunk, const Group& group) const {
    const ChunkRange within = chunks_that_begin(group.start, group.size);
    if (within.end - within.first < 2) return {group, 0, 1, 0, group.size};
    const Position rank = chunk == within.first ? 0 : (chunk << chunk_bits) - group.start;
    const Position end = chunk + 1 == within.end ? group.size : ((chunk + 1) << chunk_bits) - group.start;
    return {group, chunk - within.first, within.end - within.first, rank, end - rank};
  }
};

}  // namespace vicinal::detail::scatter
