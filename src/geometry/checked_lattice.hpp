#pragma once

#include <algorithm>

#include <vicinal/geometry/detail/lattice.hpp>

namespace vicinal::detail {

/// The lattice of a cell on the host, where no cutoff sets a scale. Throws InvalidArgument if the cell is not valid.
/// Only a `shortened` one has a basis; the other has just the cell.
inline Lattice checked_lattice(const Cell& cell, int dimensions, bool shortened) {
  const Matrix vectors = periodic_vectors(cell, dimensions);
  const double scale = std::max({magnitude(vectors[0]), magnitude(vectors[1]), magnitude(vectors[2]), 1e-100});
  Lattice lattice;
  const CheckResult check = lattice.set(cell, dimensions, scale, !shortened);
  if (!check.ok) refuse("the cell ", cell_fault_text(check.fault));
  return lattice;
}

}  // namespace vicinal::detail
