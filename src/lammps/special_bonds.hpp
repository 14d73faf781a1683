#pragma once

#include <cstdint>

#include "fwd.hpp"

namespace vicinal::lammps {

/// Applies `special_bonds` to the rows of the owned atoms: a 1-2, 1-3 or 1-4 partner is dropped, left alone, or given
/// its level in the top bits of its entry. The entries must be plain indices. `heights` are those of a half list with
/// Newton's third law on, and otherwise null.
void mark_special_bonds(const Lammps& lmp, const std::int64_t* heights, NeighList& list);

}  // namespace vicinal::lammps
