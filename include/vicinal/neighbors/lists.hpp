#pragma once

#include <concepts>

#include <vicinal/core/array.hpp>

/// \file
/// The outputs of a search: the caller's Views, in any layout, all overwritten by each run.
///
/// A list has a row for each query, or for each point if there is one set; further rows come out empty. Lengths and
/// offsets describe what is stored, also after an overflow, while `counts` are the true numbers before overflow and
/// truncation. Unused entries hold the index -1, and zero as shift, vector and distance. In a packed list with a
/// `padding_length`, their vector is (padding_length, 0, ...) and their distance is that length.

namespace vicinal {

/// Rows of equal width. The fastest output, if each row is contiguous (Kokkos::LayoutRight).
struct PaddedList {
  IntegersOut neighbors = {};  ///< (rows, width). Required.
  IntegersOut lengths = {};    ///< (rows): how many entries of each row are stored.
  IntegersOut counts = {};     ///< (rows): the neighbours of each row, before overflow and truncation.
  IntegersOut shifts = {};     ///< (rows, width, d): the shift S of each pair, in cell vectors.
  RealsOut vectors = {};       ///< (rows, width, d): x[j] - x[i] + S H.
  RealsOut distances = {};     ///< (rows, width)
};

/// Rows laid end to end: row i is the entries [offsets(i), offsets(i + 1)).
struct CsrList {
  IntegersOut offsets = {};    ///< (rows + 1). Required.
  IntegersOut neighbors = {};  ///< (capacity). Required.
  IntegersOut counts = {};     ///< (rows): the neighbours of each row, before overflow and truncation.
  IntegersOut shifts = {};     ///< (capacity, d)
  RealsOut vectors = {};       ///< (capacity, d)
  RealsOut distances = {};     ///< (capacity)
  double padding_length = 0;   ///< Unused entries get the vector (padding_length, 0, ...) and that distance.
};

/// Pairs (i, j) in rising order of i. For one array of shape (2, capacity) or (capacity, 2), pass its two subviews.
struct EdgeList {
  IntegersOut i = {};         ///< (capacity). Required.
  IntegersOut j = {};         ///< (capacity). Required.
  IntegersOut size = {};      ///< One integer: how many pairs are stored.
  IntegersOut offsets = {};   ///< (rows + 1)
  IntegersOut counts = {};    ///< (rows): the neighbours of each row, before overflow and truncation.
  IntegersOut shifts = {};    ///< (capacity, d)
  RealsOut vectors = {};      ///< (capacity, d)
  RealsOut distances = {};    ///< (capacity)
  double padding_length = 0;  ///< Unused entries get the vector (padding_length, 0, ...) and that distance.
};

/// Counts alone. At least one of the two is required.
struct NeighborCounts {
  IntegersOut counts = {};  ///< (rows)
  IntegersOut total = {};   ///< One integer: how many pairs a list would store, after any truncation.
};

/// Any of the four outputs of a search: PaddedList, CsrList, EdgeList or NeighborCounts.
template <class T>
concept NeighborOutput = std::same_as<T, PaddedList> || std::same_as<T, CsrList> || std::same_as<T, EdgeList> ||
                         std::same_as<T, NeighborCounts>;

}  // namespace vicinal
