#pragma once

#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/core/status.hpp>

#include "../core/hardware/edge_tuning.hpp"

// Checks a CSR matrix on the device, before Kokkos Kernels' spmv reads it. spmv checks nothing, and cannot be skipped
// by a flag on the device. So it is given a copy of the offsets, which is all zeros if the check found a fault.
namespace vicinal::detail {

/// A caller's matrix as the kernels see it, with the plan's copy of its offsets.
struct Rows {
  Strided offsets, neighbors, weights;
  std::int64_t rows, columns, capacity;
  int* safe_offsets;
  int* faulty;  ///< For this run alone, unlike the status.
  Status status;

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    Kokkos::atomic_store(faulty, 1);
  }
};

struct ForgetFault {
  int* faulty;
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { *faulty = 0; }
};

/// Each task takes a block of the offsets and a block of the edges.
struct CheckRows {
  static constexpr int block = edge_tuning::check_block;

  Rows list;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t first = task * block + Lanes::thread(), end = (task + 1) * block;
    for (std::int64_t row = first; row < Kokkos::min(end, list.rows + 1); row += Lanes::threads) {
      const std::int64_t before = row > 0 ? list.offsets.integer(row - 1) : 0, offset = list.offsets.integer(row);
      if (offset < before || offset > list.capacity) list.reject(Fault::bad_row_length, row > 0 ? row - 1 : 0);
    }
    const std::int64_t stored = list.offsets.integer(list.rows);
    if (stored > list.capacity) return;
    if (list.neighbors.wide()) {
      check_edges<Lanes, std::uint64_t>(first, Kokkos::min(end, stored));
    } else {
      check_edges<Lanes, std::uint32_t>(first, Kokkos::min(end, stored));
    }
  }

  template <class Lanes, class Unsigned>
  VICINAL_INLINE void check_edges(std::int64_t first, std::int64_t end) const {
    const auto* const neighbors = static_cast<const Unsigned*>(list.neighbors.data);
    const auto columns = static_cast<Unsigned>(list.columns);
    // Without a branch, this loop runs at the speed of memory.
    Unsigned largest = 0;
    for (std::int64_t k = first; k < end; k += Lanes::threads)
      largest = neighbors[k] > largest ? neighbors[k] : largest;
    if (largest < columns) return;
    for (std::int64_t k = first; k < end; k += Lanes::threads) {
      if (neighbors[k] >= columns) list.reject(Fault::bad_edge, k);
    }
  }
};

struct CopyOffsets {
  Rows list;

  VICINAL_INLINE void operator()(std::int64_t row) const {
    const bool usable = list.offsets.given() && *list.faulty == 0;
    list.safe_offsets[row] = usable ? static_cast<int>(list.offsets.integer(row)) : 0;
  }
};

template <class Exec>
void copy_offsets(const Queue<Exec>& queue, const Rows& list) {
  launch(queue, "vicinal::aggregation::copy_offsets", list.rows + 1, CopyOffsets{list});
}

/// Fills list.safe_offsets.
template <class Exec>
void check_rows(const Queue<Exec>& queue, const Rows& list) {
  if (list.offsets.given()) {  // A default-constructed matrix has none.
    launch(queue, "vicinal::aggregation::begin", 1, ForgetFault{list.faulty});
    launch_lanes(queue, "vicinal::aggregation::check",
                 blocks_of(Kokkos::max(list.rows + 1, list.capacity), CheckRows::block), CheckRows{list});
  }
  copy_offsets(queue, list);
}

}  // namespace vicinal::detail
