#pragma once

#include <cmath>
#include <cstdint>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/geometry/detail/snapshot.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>
#include <vicinal/neighbors/detail/row_shape.hpp>

namespace vicinal::detail {

/// What a walk needs of any stored rows: those of a Verlet list, and those of a StoredList.
struct WalkedRows {
  SnapshotState* state = nullptr;
  std::uint64_t settings = 0;  ///< What the points must have been copied with.
  bool has_rules = false;
  double square_cutoff = 0;  ///< See least_square_beyond.
  RowShape shape;
  std::int64_t* row_scratch = nullptr;  ///< For each row and one more.
  Scan scan;
  Status status;

  /// The rows to walk for an output with so many, which is negative if it has room for any row. The `leader` records
  /// them, or why there are none.
  VICINAL_INLINE int live_rows(std::int64_t output_rows, bool leader) const {
    const bool stale = state->settings != settings, too_many = output_rows >= 0 && state->rows > output_rows;
    const int rows = stale || too_many ? 0 : state->rows;
    if (leader) {
      if (stale) status.record_offender(Fault::stale_list, 0);
      if (too_many && !stale) status.record_need(Fault::too_few_rows, state->rows);
      state->walked_rows = rows;
    }
    return rows;
  }
};

/// The arrays of a StoredList. Those by entry are indexed (row, entry, axis). Where rows are packed, the stride between
/// them is 0.
struct Entries {
  Strided neighbors, lengths, offsets, shifts;
  std::int64_t extent = 0;  ///< Of a padded row, or of all packed rows.
  std::int64_t index_mask = -1;
  const bool* chosen = nullptr;  ///< By row, if there is a subset.
  bool nearest = false;
  std::int64_t look_ahead = 0;  ///< Bytes to the entries that are wanted next.

  /// Whether an entry may have a shift beside the images of its two points.
  VICINAL_INLINE bool adds_shifts() const { return nearest || shifts.given(); }
};

/// A StoredList, in the form that kernels read.
struct StoredRows : WalkedRows {
  Snapshot snapshot;
  Entries entries;
  PairRules rules;
  bool retests_all = false;  ///< Whether every entry may have a shift of its own, or has rules to meet.
};

/// The number below which a squared distance passes the pair test. It saves a square root for each entry.
inline double least_square_beyond(double cutoff) {
  double square = cutoff * cutoff;
  while (std::sqrt(square) >= cutoff) square = std::nextafter(square, 0.0);
  while (std::sqrt(square) < cutoff) square = std::nextafter(square, HUGE_VAL);
  return square;
}

}  // namespace vicinal::detail
