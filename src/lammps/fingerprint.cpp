#include "fingerprint.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/domain.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>
#include <mpi.h>

#include <array>
#include <cmath>
#include <initializer_list>

namespace vicinal::lammps {
namespace {

using Vector = std::array<double, 3>;

std::uint64_t hash_of(std::initializer_list<std::int64_t> words) {
  std::uint64_t hash = 1;
  for (const std::int64_t word : words) {
    hash = (hash + static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93U;
    hash ^= hash >> 29;
  }
  return hash;
}

/// Names a pair as any rank would: by the IDs, and by the vector in whole box lengths, which tells the images of one
/// atom apart. The offset keeps the sites of a crystal away from where that rounding jumps.
std::uint64_t hash_from(const Lammps& lmp, int i, int j, const Vector& v, int bits) {
  const double* const inverse = lmp.domain->h_inv;
  const Vector fraction = lmp.domain->triclinic != 0 ? Vector{inverse[0] * v[0] + inverse[5] * v[1] + inverse[4] * v[2],
                                                              inverse[1] * v[1] + inverse[3] * v[2], inverse[2] * v[2]}
                                                     : Vector{inverse[0] * v[0], inverse[1] * v[1], inverse[2] * v[2]};
  const auto whole = [&](int axis) { return std::llround(fraction[axis] + 0.1234567891); };
  return hash_of({lmp.atom->tag[i], lmp.atom->tag[j], whole(0), whole(1), whole(2), bits});
}

double square_cutoff(const Lammps& lmp, const ListKind& kind, int i, int j) {
  const LAMMPS_NS::Atom& atom = *lmp.atom;
  if (kind.by_size) return std::pow(atom.radius[i] + atom.radius[j] + lmp.neighbor->skin, 2);
  return (i < atom.nlocal ? kind.square_cutoffs : lmp.neighbor->cutneighghostsq)[atom.type[i]][atom.type[j]];
}

}  // namespace

Fingerprint fingerprint_of(const Lammps& lmp, const NeighList& list, const ListKind& kind) {
  double** const x = lmp.atom->x;
  Fingerprint sums;
  sums.rows = list.inum + (kind.ghost_rows ? list.gnum : 0);
  for (std::uint64_t row = 0; row < sums.rows; ++row) {
    const int i = list.ilist[row];
    for (int k = 0; k < list.numneigh[i]; ++k) {
      const int entry = list.firstneigh[i][k], j = entry & NEIGHMASK, bits = entry & ~NEIGHMASK;
      const Vector v = {x[j][0] - x[i][0], x[j][1] - x[i][1], x[j][2] - x[i][2]};
      const double limit = square_cutoff(lmp, kind, i, j);
      if (std::abs(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] - limit) <= 1e-10 * limit) continue;
      ++sums.pairs;
      sums.special += (entry & ~SPECIALMASK) != 0 ? 1 : 0;
      sums.hash += kind.pairing == Pairing::half_newton_on
                       ? hash_from(lmp, i, j, v, bits) + hash_from(lmp, j, i, {-v[0], -v[1], -v[2]}, bits)
                       : hash_of({lmp.comm->me, i, entry});
    }
  }
  std::array all = {sums.rows, sums.pairs, sums.special, sums.hash};
  MPI_Allreduce(MPI_IN_PLACE, all.data(), all.size(), MPI_UINT64_T, MPI_SUM, lmp.world);
  return {all[0], all[1], all[2], all[3]};
}

}  // namespace vicinal::lammps
