#pragma once

#include <cstdint>

#include "groups.hpp"

// Work is measured as cost, in which each entry counts 1 and each group a little, and is cut into cells of equal cost.
// A group with at least two cells' worth of entries is long, and is cut into pieces of one cell's worth, of which the
// last takes the remainder. Any other group is one piece. A piece belongs to the cell where it begins. So no cell has
// much more work than another, and at most one piece of a long group.
namespace vicinal::detail::scatter {

struct Piece {
  Group group;
  Position number, pieces;  ///< Within the group. There is no such piece unless number < pieces.
  Position rank, size;      ///< Its range of the group's members.

  VICINAL_INLINE bool exists() const { return number < pieces; }
  VICINAL_INLINE bool of_long_group() const { return pieces > 1; }
  VICINAL_INLINE Position start() const { return group.start + rank; }
};

/// The groups [first, end) may have a piece in a cell: those that begin there, and the one before.
struct Candidates {
  Position first, end;
};

struct Chunks {
  Groups groups;
  int bits;  ///< A cell's cost is 2 to this power, which is at most 31.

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
