#pragma once

#include <vector>

#include "list_kind.hpp"

namespace vicinal::lammps {

/// Moves the pairs that lie in the skin to the end of each owned atom's row.
///
/// A pair style branches on whether each pair is within its cutoff, and loses much of its time to wrong predictions of
/// that branch. As the search leaves them, rows cost it about 5% more than LAMMPS's do. In this order they cost far
/// less, which repays the pass within a step.
class SkinLast {
 public:
  SkinLast(const Lammps& lmp, const ListKind& kind);

  /// In a granular list with history, this also sets the bit of the pairs that touch.
  void apply(const Lammps& lmp, NeighList& list) const;

 private:
  bool by_size_;
  int stride_;
  std::vector<double> square_cutoffs_;  ///< Without the skin, by the two types. Only one, if all are equal.
};

}  // namespace vicinal::lammps
