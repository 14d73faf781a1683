#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/traversal.hpp>

#include "list_output.hpp"

// The consumer for the first pass of a packed list. The traversal counts each row's pairs itself, so this only stores
// the counts when a group is finished, with the threads over its rows.
namespace vicinal::detail {

struct CountRows {
  template <class Lanes>
  using Scratch = NoScratch;
  template <class Lanes>
  using Spare = NoScratch;

  Strided counts;
  std::int64_t max_neighbors;
  std::int64_t* sizes;  ///< By live row.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& /*visit*/, NoScratch& /*scratch*/) const {}

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& /*visit*/, NoScratch& /*scratch*/, NoScratch& /*spare*/) const {}

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, NoScratch& /*scratch*/) const {
    each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) {
      const std::int64_t i = visit.group.index(row), found = visit.group.found[row];
      ListOutput::put(counts, i, found, status);
      sizes[i] = Kokkos::min(found, max_neighbors);
    });
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) ListOutput::put(counts, i, 0, status);
  }
};

}  // namespace vicinal::detail
