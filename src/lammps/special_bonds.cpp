// An atom has few special partners and many neighbours. So each partner is looked up in LAMMPS's map from IDs to
// indices, and its entry is found by a vectorised scan of the row. The other pairs cost next to nothing.

#include "special_bonds.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/domain.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>

#include <algorithm>

#include "threads.hpp"

namespace vicinal::lammps {
namespace {

/// The values of Neighbor::special_flag, for a level whose weights are all 0 and all 1. Any other level is marked.
constexpr int level_dropped = 0, level_plain = 1;

/// The position of `j` in a row that holds it at most once, or -1. Without an early exit the loop vectorises.
int position_in(const int* row, int length, int j) {
  int found = 0;
  for (int k = 0; k < length; ++k) found |= row[k] == j ? k + 1 : 0;
  return found - 1;
}

}  // namespace

void mark_special_bonds(const Lammps& lmp, const std::int64_t* heights, NeighList& list) {
  LAMMPS_NS::Atom& atom = *lmp.atom;
  const LAMMPS_NS::Domain& domain = *lmp.domain;
  const int* const treatment = lmp.neighbor->special_flag;

  const auto treat_partner = [&](int i, Tag partner, int level) {
    int* const row = list.firstneigh[i];
    int& length = list.numneigh[i];
    for (int j = atom.map(partner); j >= 0; j = atom.sametag[j]) {
      if (heights != nullptr && heights[j] < heights[i]) continue;
      // An image more than half a box away is not the bonded one, and interacts in full.
      const double *own = atom.x[i], *other = atom.x[j];
      if (domain.minimum_image_check(own[0] - other[0], own[1] - other[1], own[2] - other[2]) != 0) continue;
      const int position = position_in(row, length, j);
      if (position < 0) continue;
      row[position] = treatment[level] == level_dropped ? row[--length] : j ^ (level << SBBITS);
    }
  };

  for_each_atom(lmp.comm->nthreads, atom.nlocal, [&](int i) {
    const Tag* const partners = atom.special[i];
    int begin = 0, plain_end = 0;
    for (int level = 1; level <= 3; ++level) {
      const int end = std::min(atom.nspecial[i][level - 1], atom.nspecial[i][2]);
      if (treatment[level] == level_plain) plain_end = end;
      for (int k = std::max(begin, plain_end); k < end; ++k) {
        // A partner that is listed twice has its first level. Only a plain one leaves no trace of that in the row.
        if (std::find(partners, partners + plain_end, partners[k]) == partners + plain_end)
          treat_partner(i, partners[k], level);
      }
      begin = std::max(begin, end);
    }
  });
}

}  // namespace vicinal::lammps
