#pragma once

#include <vicinal/neighbors/lists.hpp>
#include <vicinal/neighbors/pairs.hpp>
#include <vicinal/scatter/grouping.hpp>

// The rows of a list as a grouping, for sources that have a value for each of the list's entries, as its distances do.
namespace vicinal {

inline ByRows by_rows(const PaddedList& list) { return {list.neighbors, list.lengths}; }

inline ByOffsets by_rows(const CsrList& list) { return {list.offsets, list.neighbors.array.extent[0]}; }

/// An edge list shows its number of rows only by its offsets. Without them, use BySortedIndex{list.i, rows}.
inline ByOffsets by_rows(const EdgeList& list) {
  if (!list.offsets.array.given()) {
    detail::refuse("list.offsets is missing; have the search fill it, or group by BySortedIndex{list.i, rows}");
  }
  return {list.offsets, list.j.array.extent[0]};
}

template <class Scalar, class MemorySpace>
ByOffsets by_rows(const Pairs<Scalar, MemorySpace>& pairs) {
  return {pairs.offsets, pairs.size()};
}

}  // namespace vicinal
