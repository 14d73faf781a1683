#pragma once

#include <cstdint>

#include <vicinal/core/detail/radix_sort.hpp>
#include <vicinal/core/detail/scan.hpp>
#include <vicinal/scatter/detail/compiled.hpp>

#include "groups.hpp"

namespace vicinal::detail::scatter {

/// The scratch of a Scatter.
struct PlanMemory {
  Groups groups;
  RadixSort sort;
  Position* order;  ///< For a sorted index with skipped entries inside.
  Scan scan;

  PlanMemory(Arena& memory, const ScatterCapacity& capacity, bool warp)
      : sort(memory, capacity.by == GroupedBy::index ? std::int64_t{capacity.entries} : 0, warp),
        order(capacity.by == GroupedBy::sorted_index ? memory.take<Position>(capacity.entries)
                                                     : reinterpret_cast<Position*>(sort.input.items)),
        scan(memory, capacity.entries, warp) {
    const std::int64_t cost = capacity.entries + group_cost * capacity.groups;
    groups.least_chunk_bits = least_chunk_bits(warp);
    groups.state = memory.take<GroupState>(1);
    // A line has one start more than it has groups, and at least one group, so twice the groups are enough.
    groups.starts = memory.take<Position>(2 * capacity.groups);
    groups.directory = memory.take<Position>((cost >> groups.least_chunk_bits) + 2);
    groups.arrivals = memory.take<Position>((cost >> groups.least_chunk_bits) + 2);
    groups.group_of = memory.take<int>(capacity.entries);
    // These come last, so that reading ahead past the end of an order or of group_of stays within the plan.
    groups.partials = memory.take<char>(partial_bytes(cost));
  }

  static PlanMemory of(ScatterScratch plan, const GroupShape& shape, bool warp) {
    PlanMemory memory(plan.memory, plan.capacity, warp);
    memory.groups.status = plan.status;
    memory.groups.sizes = sizes_of(shape);
    memory.groups.partial_bytes = partial_bytes(memory.groups.sizes.all_cost());
    return memory;
  }
};

/// The scratch of a reduction straight from offsets, which is the same for any source.
inline Groups take_segment_memory(Arena& memory) {
  Groups groups;
  groups.state = memory.take<GroupState>(1);
  groups.directory = memory.take<Position>(segment_directory_size);
  groups.arrivals = memory.take<Position>(segment_directory_size);
  groups.partials = memory.take<char>(segment_partial_bytes);
  return groups;
}

}  // namespace vicinal::detail::scatter
