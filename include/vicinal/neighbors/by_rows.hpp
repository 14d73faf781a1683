#pragma once

#include <vicinal/neighbors/lists.hpp>
#include <vicinal/neighbors/pairs.hpp>
#include <vicinal/scatter/grouping.hpp>

/// \file
/// The rows of a list as a grouping, for sources that have a value for each of the list's entries, as its distances do.

namespace vicinal {

/// Groups a source of shape (rows, width, ...) by row, and skips the unused entries.
inline ByRows by_rows(const PaddedList& list) { return {list.neighbors, list.lengths}; }

/// Groups a source of shape (capacity, ...) by the list's offsets.
inline ByOffsets by_rows(const CsrList& list) { return {list.offsets, list.neighbors.array.extent[0]}; }

/// The same for an edge list, which must have its offsets. Without them, use `BySortedIndex{list.i, rows}`.
inline ByOffsets by_rows(const EdgeList& list) {
  if (!list.offsets.array.given()) {
    detail::refuse("list.offsets is missing; have the search fill it, or group by BySortedIndex{list.i, rows}");
  }
  return {list.offsets, list.j.array.extent[0]};
}

/// Groups a source of shape (pairs, ...) by the row i of each pair.
template <class Scalar, class MemorySpace>
ByOffsets by_rows(const Pairs<Scalar, MemorySpace>& pairs) {
  return {pairs.offsets, pairs.size()};
}

}  // namespace vicinal
