#pragma once

#include <string>
#include <variant>

#include "fwd.hpp"

namespace vicinal::lammps {

/// Which rows a pair of atoms appears in.
enum class Pairing {
  full,             ///< Both.
  half_newton_off,  ///< That of the lower index. A pair with a ghost is thus listed on both of its ranks.
  half_newton_on,   ///< One row of one rank.
};

/// What LAMMPS's own builder would put into a list.
struct ListKind {
  Pairing pairing = Pairing::full;
  bool ghost_rows = false;            ///< Ghosts have rows too, with cutoffs of their own.
  bool by_size = false;               ///< A pair's cutoff is the sum of its radii and the skin.
  double** square_cutoffs = nullptr;  ///< By the two types, skin included. A request may have its own.
};

/// Why a list is left to LAMMPS, as a clause that can follow "since".
using Reason = std::string;

/// `method` holds the NP_ flags of the builder that LAMMPS has chosen. Call it after Neighbor::init.
std::variant<ListKind, Reason> classify(const Lammps& lmp, const NeighList& list, int method);

/// Such as "list 1 (pair lj/cut)", with the number that LAMMPS prints in its own summary.
std::string name_of(const Lammps& lmp, const NeighList& list);

}  // namespace vicinal::lammps
