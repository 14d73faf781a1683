#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/stored_rows.hpp>

namespace vicinal::detail {

/// The memory that a walk over stored rows needs, which Trim and VerletList both hold.
struct StoredLayout {
  Snapshot snapshot;
  std::int64_t* row_scratch;
  Scan scan;

  StoredLayout(Arena& memory, const BinCapacity& capacity, bool warp)
      : snapshot(memory, capacity.points, capacity.systems),
        row_scratch(memory.take<std::int64_t>(capacity.points + 1)),
        scan(memory, capacity.points, warp) {}

  template <EntryKind Kind>
  RowsOf<Kind> rows(const GeometryInput& input, Entries entries, const PairRules& rules, double cutoff,
                    const Status& status) const {
    // Packed rows are taken to be as long as a liquid's.
    const Strided& neighbors = entries.neighbors;
    entries.look_ahead = rows_ahead * (entries.offsets.given() ? 80 : neighbors.stride[0]) * neighbors.element_size;
    return {{.snapshot = snapshot.shaped(input.points.positions.array, input.systems),
             .entries = entries,
             .rules = rules,
             .has_rules = rules.any(),
             .retests_all = rules.any() || entries.adds_shifts(),
             .square_cutoff = least_square_beyond(cutoff),
             .shape = row_shape(input.points),
             .row_scratch = row_scratch,
             .scan = scan,
             .status = status}};
  }
};

}  // namespace vicinal::detail
