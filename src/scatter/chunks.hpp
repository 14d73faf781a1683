#pragma once

#include <cstdint>

#include "groups.hpp"

// How a Scatter balances its work. Each entry costs 1 and each group costs group_cost. The groups are laid end to end
// by cost, and that range is cut into chunks of equal cost, one for each task.
//
// A group with at least two chunks' worth of entries is long. It is cut into pieces of one chunk's worth, and the last
// piece also takes the remainder. Any other group is a single piece. A piece belongs to the chunk in which it begins.
// So no chunk has much more work than another, and each has at most one piece of a long group.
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
  int bits;  ///< Log2 of a chunk's cost, at most 31.

  VICINAL_INLINE Candidates candidates(Position chunk) const {
    const Position first = groups.first_from(std::int64_t{chunk} << bits);
    return {first == 0 ? 0 : first - 1, groups.first_from((std::int64_t{chunk} + 1) << bits)};
  }

  VICINAL_INLINE Piece piece(Position chunk, Position group_number) const {
    const Group group = groups.at(group_number);
    const Position number = chunk - static_cast<Position>(Groups::cost(group) >> bits);
    const Position pieces = Kokkos::max(group.size >> bits, Position{1}), rank = number << bits;
    return {group, number, pieces, rank, number + 1 == pieces ? group.size - rank : Position{1} << bits};
  }
};

}  // namespace vicinal::detail::scatter
