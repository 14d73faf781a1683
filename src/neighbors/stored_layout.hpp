#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/stored_rows.hpp>

namespace vicinal::detail {

/// The memory that a walk over stored rows needs, which Trim and VerletList both hold.
struct StoredLayout {
  Snapshot snapshot;
  std::int64_t* row_scratch;
  Scan scan;

  StoredLayout(Carver& memory, const BinCapacity& capacity, bool warp)
      : snapshot(memory, capacity.points, capacity.systems),
        row_scratch(memory.take<std::int64_t>(capacity.points + 1)),
        scan(memory, capacity.points, warp) {}

  StoredRows rows(const GeometryInput& input, const Entries& entries, const PairRules& rules, double cutoff,
                  const Status& status) const {
    return {.snapshot = snapshot.shaped(input.points.positions.array, input.systems),
            .entries = entries,
            .rules = rules,
            .square_cutoff = least_square_beyond(cutoff),
            .shape = row_shape(input.points),
            .row_scratch = row_scratch,
            .scan = scan,
            .status = status};
  }
};

}  // namespace vicinal::detail
