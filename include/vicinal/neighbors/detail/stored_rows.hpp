#pragma once

#include <cmath>
#include <cstdint>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/geometry/detail/snapshot.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>
#include <vicinal/neighbors/detail/row_shape.hpp>

// A Verlet list or a StoredList, in the one form that kernels read.
namespace vicinal::detail {

enum class EntryKind {
  /// A Verlet list's: the index within its system in the low index_bits(), and a Grid's wrap code above.
  tags,
  /// The caller's, which have to be checked.
  indices,
};

VICINAL_INLINE int index_bits(int points) {
  return static_cast<int>(Kokkos::Experimental::bit_width_builtin(static_cast<unsigned>(points)));
}

/// Arrays by entry are indexed (row, entry, axis). Where rows are packed, the stride between them is 0.
struct Entries {
  Strided neighbors, lengths, offsets, shifts;
  std::int64_t extent = 0;  ///< Of a padded row, or of all packed rows.
  std::int64_t index_mask = -1;
  const bool* chosen = nullptr;  ///< By row, if there is a subset.
  const Grid* grids = nullptr;   ///< For tags.
  bool nearest = false;
  std::int64_t look_ahead = 0;  ///< Bytes to the entries that are wanted next.

  /// Whether an entry may have a shift beside the images of its two points.
  VICINAL_INLINE bool adds_shifts() const { return nearest || shifts.given(); }
};

struct StoredRows {
  Snapshot snapshot;
  Entries entries;
  PairRules rules;
  bool has_rules = false;
  bool retests_all = false;  ///< Whether every entry may have a shift of its own, or has rules to meet.
  double square_cutoff = 0;  ///< See least_square_beyond.
  RowShape shape;
  std::uint64_t settings = 0;   ///< What the snapshot must have been taken with.
  void* row_scratch = nullptr;  ///< Eight bytes for each row and one more.
  Scan scan;
  Status status;
};

template <EntryKind Kind>
struct RowsOf : StoredRows {};

/// The number below which a squared distance passes the pair test. It saves a square root for each entry.
inline double least_square_beyond(double cutoff) {
  double square = cutoff * cutoff;
  while (std::sqrt(square) >= cutoff) square = std::nextafter(square, 0.0);
  while (std::sqrt(square) < cutoff) square = std::nextafter(square, HUGE_VAL);
  return square;
}

}  // namespace vicinal::detail
