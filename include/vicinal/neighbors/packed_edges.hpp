#pragma once

#include <vicinal/core/array.hpp>
#include <vicinal/neighbors/lists.hpp>
#include <vicinal/neighbors/pairs.hpp>

namespace vicinal {

/// A packed list as an input, whose Views may be const. Edges come in rising order of i, and one with j = -1 is
/// skipped.
struct PackedEdges {
  IntegersIn i = {};        ///< (capacity), with -1 only after the last edge. Not read if there are `offsets`.
  IntegersIn j = {};        ///< (capacity). Required.
  IntegersIn size = {};     ///< One integer: entries from here on are not read. Not read if there are `offsets`.
  IntegersIn offsets = {};  ///< (rows + 1). Either this or `i` is required.
  IntegersIn shifts = {};   ///< (capacity, d)
  RealsIn vectors = {};     ///< (capacity, d)
};

namespace detail {

/// Reads what a search wrote.
template <class Input>
Input as_input(const ArrayArgument& output) {
  Input input;
  input.array = output.array;
  return input;
}

inline PackedEdges packed_edges_of(const PackedEdges& list) { return list; }

inline PackedEdges packed_edges_of(const EdgeList& list) {
  return {as_input<IntegersIn>(list.i),       as_input<IntegersIn>(list.j),      as_input<IntegersIn>(list.size),
          as_input<IntegersIn>(list.offsets), as_input<IntegersIn>(list.shifts), as_input<RealsIn>(list.vectors)};
}

inline PackedEdges packed_edges_of(const CsrList& list) {
  return packed_edges_of(
      EdgeList{.j = list.neighbors, .offsets = list.offsets, .shifts = list.shifts, .vectors = list.vectors});
}

template <class Scalar, class MemorySpace>
PackedEdges packed_edges_of(const Pairs<Scalar, MemorySpace>& pairs) {
  return {.j = pairs.j, .offsets = pairs.offsets, .shifts = pairs.shifts, .vectors = pairs.vectors};
}

}  // namespace detail

/// PackedEdges, the EdgeList or CsrList that a search filled, or the Pairs of radius_neighbors.
template <class T>
concept EdgeSet = requires(const T& list) { detail::packed_edges_of(list); };

/// The most that a plan over edges will be asked to take.
struct EdgeCapacity {
  Size points = 0;  ///< The number of points, ghosts included.
  Size edges = 0;   ///< The number of edges, padding included. EdgeForces needs none if it is given the reverse index.
};

}  // namespace vicinal
