#pragma once

#include <cstdint>

#include "groups.hpp"

// How a reduction balances its work. Each entry costs 1 and each group costs group_cost. The groups are laid end to end
// by cost, and that range is cut into chunks of equal cost, one for each task.
//
// A group with at least two pieces' worth of entries is long. It is cut into pieces of a fixed size, and the last piece
// also takes the remainder. Any other group is a single piece. A piece belongs to the chunk in which it begins. The
// size is that of a chunk, or a multiple if the memory for partial states is short. So no chunk has much more work than
// another, and each has at most one piece of a long group.
namespace vicinal::detail::scatter {

struct Piece {
  Group group;
  Position number, pieces;  ///< This piece's number in its group, and how many the group has.
  Position rank, size;      ///< Its range of the group's members.

  VICINAL_INLINE bool exists() const { return number < pieces; }
  VICINAL_INLINE bool of_long_group() const { return pieces > 1; }
  VICINAL_INLINE Position start() const { return group.start + rank; }
};

/// The groups [first, end) that may have a piece in a chunk: those that begin there, and the one before.
struct Candidates {
  Position first, end;
};

struct Chunks {
  Groups groups;
  int bits, piece_bits;  ///< Log2 of a chunk's cost and of a piece's size, at most 31.

  /// Where the piece of a long group that begins in this chunk keeps its state. A group's places are consecutive.
  VICINAL_INLINE Position place(Position chunk) const { return chunk >> (piece_bits - bits); }

  VICINAL_INLINE Candidates candidates(Position chunk) const {
    const Position first = groups.first_from(std::int64_t{chunk} << bits);
    return {first == 0 ? 0 : first - 1, groups.first_from((std::int64_t{chunk} + 1) << bits)};
  }

  VICINAL_INLINE Piece piece(Position chunk, Position group_number) const {
    Group group = groups.at(group_number);
    if (groups.has_bad_offsets()) group.start = group.size = 0;
    const Position later = chunk - static_cast<Position>(Groups::cost(group) >> bits);
    const Position number = place(later) << (piece_bits - bits) == later ? place(later) : no_position;
    const Position pieces = Kokkos::max(group.size >> piece_bits, Position{1}), rank = number << piece_bits;
    return {group, number, pieces, rank, number + 1 == pieces ? group.size - rank : Position{1} << piece_bits};
  }
};

}  // namespace vicinal::detail::scatter
