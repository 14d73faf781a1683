#pragma once

#include <cstdint>

#include <vicinal/distributed/row_vectors.hpp>

#include "../neighbors/classify_pairs.hpp"
#include "unique_ids.hpp"

// Maps ids to rows. All rows enter the hash table of unique_ids.hpp, where the images of a point follow each other in
// its sequence of slots. A thread for each partner then walks that sequence, and takes the nearest.
namespace vicinal::detail {

struct EnterAllIds : IdTable {
  VICINAL_INLINE void operator()(std::int64_t row) const {
    std::uint32_t slot = first_slot(ids.integer(row));
    while (*static_cast<volatile int*>(rows + slot) != vacant ||
           Kokkos::atomic_compare_exchange(rows + slot, +vacant, static_cast<int>(row)) != vacant) {
      slot = next_slot(slot);
    }
  }
};

struct FindNearestRows : IdTable {
  RowVectors vectors;
  Strided partners, found;
  std::int64_t columns;
  double width;  ///< Beyond it, a nearer image than the ones found might be missing.

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const int i = static_cast<int>(item / columns);
    const std::int64_t column = item % columns, partner = partners.integer(i, column);
    const int row = partner == -1 ? -1 : nearest(i, partner);
    if (row < 0 && partner != -1) status.record_offender(Fault::missing_partner, i);
    found.set<std::int32_t, std::int64_t>(row, i, column);
  }

 private:
  VICINAL_INLINE int nearest(int i, std::int64_t partner) const {
    int best = -1;
    double best_rank = HUGE_VAL;
    for (std::uint32_t slot = first_slot(partner); rows[slot] != vacant; slot = next_slot(slot)) {
      const int row = rows[slot];
      if (ids.integer(row) != partner) continue;
      const Kokkos::Array<double, 3> v = vectors(i, row);
      const double square = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
      const double rank = rank_of_image(v, square, ids.integer(i) < partner);
      if (!(Kokkos::sqrt(square) < width) || rank > best_rank || (rank == best_rank && row > best)) continue;
      best = row;
      best_rank = rank;
    }
    return best;
  }
};

}  // namespace vicinal::detail
