#include "skin_last.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "threads.hpp"

namespace vicinal::lammps {
namespace {

/// Puts first the entries that are closer than the root of `square_limit(i, j)`, and adds `mark` to each of them.
template <class Limit>
void partition_rows(const Lammps& lmp, NeighList& list, int mark, const Limit& square_limit) {
  const double* const x = lmp.atom->x[0];
  for_each_atom(lmp.comm->nthreads, lmp.atom->nlocal, [&](std::int64_t i) {
    int* const row = list.firstneigh[i];
    const std::int64_t length = list.numneigh[i];
    const double own_x = x[3 * i], own_y = x[3 * i + 1], own_z = x[3 * i + 2];
    std::int64_t close = 0;
    // Every entry is swapped, wanted or not, so that this loop has no branch to predict itself.
    for (std::int64_t k = 0; k < length; ++k) {
      const int entry = row[k];
      const std::int64_t j = entry & NEIGHMASK;
      const double dx = x[3 * j] - own_x, dy = x[3 * j + 1] - own_y, dz = x[3 * j + 2] - own_z;
      row[k] = row[close];
      row[close] = entry;
      close += dx * dx + dy * dy + dz * dz < square_limit(i, j) ? 1 : 0;
    }
    for (std::int64_t k = 0; mark != 0 && k < close; ++k) row[k] |= mark;
  });
}

}  // namespace

SkinLast::SkinLast(const Lammps& lmp, const ListKind& kind) : by_size_(kind.by_size), stride_(lmp.atom->ntypes) {
  for (int first = 1; first <= stride_; ++first) {
    for (int second = 1; second <= stride_; ++second) {
      const double cutoff = std::max(std::sqrt(kind.square_cutoffs[first][second]) - lmp.neighbor->skin, 0.0);
      square_cutoffs_.push_back(cutoff * cutoff);
    }
  }
  if (std::ranges::min(square_cutoffs_) == std::ranges::max(square_cutoffs_)) square_cutoffs_.resize(1);
}

void SkinLast::apply(const Lammps& lmp, NeighList& list) const {
  if (by_size_) {
    const auto square_contact = [radius = lmp.atom->radius](std::int64_t i, std::int64_t j) {
      return (radius[i] + radius[j]) * (radius[i] + radius[j]);
    };
    partition_rows(lmp, list, list.history != 0 ? 1 << HISTBITS : 0, square_contact);
  } else if (square_cutoffs_.size() == 1) {
    partition_rows(lmp, list, 0, [square = square_cutoffs_[0]](std::int64_t, std::int64_t) { return square; });
  } else {
    const auto by_types = [type = lmp.atom->type, table = square_cutoffs_.data(), stride = std::int64_t{stride_}](
                              std::int64_t i, std::int64_t j) { return table[(type[i] - 1) * stride + type[j] - 1]; };
    partition_rows(lmp, list, 0, by_types);
  }
}

}  // namespace vicinal::lammps
