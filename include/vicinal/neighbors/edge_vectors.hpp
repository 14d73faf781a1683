#pragma once

#include <vicinal/harmonics/arguments.hpp>
#include <vicinal/neighbors/packed_edges.hpp>

/// \file
/// The vectors of a list with its rows and its live count, for harmonics.

namespace vicinal {

/// The vectors of a padded list. It must have its lengths, because the zero vector of an unused entry looks like that
/// of a neighbour in the same place.
inline EdgeVectors edge_vectors(const PaddedList& list) {
  if (!list.lengths.array.given() && list.vectors.array.given() && list.vectors.array.extent[0] > 0) {
    detail::refuse("list.lengths is missing, so unused entries would count as neighbours; have the search fill it");
  }
  return {detail::as_input<RealsIn>(list.vectors), {}, {}, detail::as_input<IntegersIn>(list.lengths)};
}

/// The vectors of a CSR list, whose offsets give the rows and the number of live entries.
inline EdgeVectors edge_vectors(const CsrList& list) {
  return {detail::as_input<RealsIn>(list.vectors), {}, detail::as_input<IntegersIn>(list.offsets)};
}

/// The vectors of an edge list. It needs its size or its offsets, and for a sum its offsets.
inline EdgeVectors edge_vectors(const EdgeList& list) {
  if (!list.size.array.given() && !list.offsets.array.given()) {
    detail::refuse("list.size and list.offsets are missing, so unused entries would count as neighbours; have the ",
                   "search fill one of them");
  }
  return {detail::as_input<RealsIn>(list.vectors), detail::as_input<Count>(list.size),
          detail::as_input<IntegersIn>(list.offsets)};
}

/// The vectors of the result of an allocating form, by row. Throws InvalidArgument if it stored no vectors.
template <class Scalar, class MemorySpace>
EdgeVectors edge_vectors(const Pairs<Scalar, MemorySpace>& pairs) {
  if (pairs.vectors.extent(0) != pairs.j.extent(0)) {
    detail::refuse("pairs.vectors is missing; ask the search for it with {.vectors = true}");
  }
  return {pairs.vectors, {}, pairs.offsets};
}

}  // namespace vicinal
