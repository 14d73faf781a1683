#include "exclusions.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>

#include "threads.hpp"

namespace vicinal::lammps {
namespace {

/// Removes the entries of row `i` whose atoms `is_excluded` picks, and keeps the order of the rest.
template <class Predicate>
void drop_from_row(NeighList& list, int i, const Predicate& is_excluded) {
  int* const row = list.firstneigh[i];
  const int length = list.numneigh[i];
  int kept = 0;
  for (int k = 0; k < length; ++k) {
    const int entry = row[k];
    row[kept] = entry;
    kept += is_excluded(entry & NEIGHMASK) ? 0 : 1;
  }
  list.numneigh[i] = kept;
}

}  // namespace

Exclusions::Exclusions(const Lammps& lmp) : stride_(lmp.atom->ntypes + 1) {
  const LAMMPS_NS::Neighbor& neighbor = *lmp.neighbor;
  if (neighbor.nex_type > 0) types_.resize(static_cast<std::size_t>(stride_) * stride_);
  for (int k = 0; k < neighbor.nex_type; ++k) {
    const int first = neighbor.ex1_type[k], second = neighbor.ex2_type[k];
    types_[first * stride_ + second] = types_[second * stride_ + first] = 1;
  }
  for (int k = 0; k < neighbor.nex_group; ++k) {
    const int first = neighbor.ex1_bit[k], second = neighbor.ex2_bit[k];
    groups_.push_back({first, second});
    if (first != second) groups_.push_back({second, first});
  }
  for (int k = 0; k < neighbor.nex_mol; ++k)
    molecules_.push_back({neighbor.ex_mol_bit[k], neighbor.ex_mol_intra[k] != 0});
}

void Exclusions::drop(const Lammps& lmp, int rows, bool by_type, NeighList& list) const {
  by_type = by_type && !types_.empty();
  if (!by_type && groups_.empty() && molecules_.empty()) return;
  const int *const type = lmp.atom->type, *const mask = lmp.atom->mask;
  const Tag* const molecule = lmp.atom->molecule;

  for_each_atom(lmp.comm->nthreads, rows, [&](int i) {
    if (by_type) drop_from_row(list, i, [&](int j) { return has_types(type[i], type[j]); });

    int excluded_groups = 0;
    for (const GroupRule& rule : groups_) excluded_groups |= (mask[i] & rule.own_bit) != 0 ? rule.other_bit : 0;
    if (excluded_groups != 0) drop_from_row(list, i, [&](int j) { return (mask[j] & excluded_groups) != 0; });

    for (const MoleculeRule& rule : molecules_) {
      if ((mask[i] & rule.group_bit) == 0) continue;
      drop_from_row(list, i, [&](int j) {
        return (mask[j] & rule.group_bit) != 0 && (molecule[j] == molecule[i]) == rule.within;
      });
    }
  });
}

}  // namespace vicinal::lammps
