#pragma once

#include <cstdint>

#include "list_kind.hpp"

namespace vicinal::lammps {

/// Sums over the pairs of a list on all ranks. They do not depend on the order of a row, nor, with Newton's third law
/// on, on which of its atoms has a pair. Pairs within rounding of their cutoff are left out, since either answer is
/// right.
struct Fingerprint {
  std::uint64_t rows = 0, pairs = 0;
  std::uint64_t special = 0;  ///< The pairs with a special level.
  std::uint64_t hash = 0;     ///< Of each pair's atoms, periodic image, special level and contact bit.

  bool operator==(const Fingerprint&) const = default;
};

/// Collective.
Fingerprint fingerprint_of(const Lammps& lmp, const NeighList& list, const ListKind& kind);

}  // namespace vicinal::lammps
