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
  Position* arrivals;
  char* partials;  ///< Comes last, so that reading ahead past the end of an order stays within the plan.

  PlanMemory(Arena& memory, const ScatterCapacity& capacity, bool warp)
      : groups(take_groups(memory, capacity, warp)),
        sort(memory, capacity.by == GroupedBy::index ? std::int64_t{capacity.entries} : 0, warp),
        order(capacity.by == GroupedBy::sorted_index ? memory.take<Position>(capacity.entries)
                                                     : reinterpret_cast<Position*>(sort.input.items)),
        scan(memory, capacity.entries, warp),
        arrivals(memory.take<Position>(arrival_counters(cost_of(capacity)))),
        partials(memory.take<char>(partial_bytes(cost_of(capacity)))) {}

  static PlanMemory of(ScatterScratch plan, const GroupShape& shape, bool warp) {
    PlanMemory memory(plan.memory, plan.capacity, warp);
    memory.groups.status = plan.status;
    memory.groups.sizes = GroupSizes{static_cast<Position>(shape.lines), static_cast<Position>(shape.length),
                                     static_cast<Position>(shape.groups), shape.kind};
    return memory;
  }

 private:
  static std::int64_t cost_of(const ScatterCapacity& capacity) {
    return capacity.entries + group_cost * capacity.groups;
  }

  static Groups take_groups(Arena& memory, const ScatterCapacity& capacity, bool warp) {
    // A line has one start more than it has groups, and at least one group, so twice the groups are enough.
    return {{},
            least_chunk_bits(warp),
            {},
            memory.take<GroupState>(1),
            memory.take<Position>(2 * capacity.groups),
            memory.take<Position>((cost_of(capacity) >> least_chunk_bits(warp)) + 2),
            memory.take<int>(capacity.entries)};
  }
};

/// Enqueues the kernel that fills group_of from the starts. It runs only if *flag is set on the device.
template <class Exec>
void expand_starts(const Exec& exec, const Groups& groups, const int* flag);

/// Each source file that launches kernels has one of these, for CompiledScatter::warm_up.
template <class Exec, class Value>
void warm_up_reductions(const Exec& exec);

template <class Exec>
void warm_up_lookups(const Exec& exec);

}  // namespace vicinal::detail::scatter
