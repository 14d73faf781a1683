#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/geometry/spatial_sort.hpp>

#include "morton_keys.hpp"
#include "named_inputs.hpp"

// The spatial sort: a stable radix sort by each word of the keys in morton_keys.hpp, the least significant first. The
// device skips the upper half of the Morton codes if it is the origin's for all points. The host skips the segments if
// it can tell that there is only one.
namespace vicinal::detail {

/// Gives each item the next word of its key.
struct NextKeyWord {
  KeyedItems sorted;
  const std::uint32_t* words;

  VICINAL_INLINE void operator()(std::int64_t place) const { sorted.keys[place] = words[sorted.items[place]]; }
};

struct WriteOrder {
  const SortMemory::State* state;
  const int* items;
  Strided permutation, inverse;

  VICINAL_INLINE void operator()(std::int64_t place) const {
    const std::int64_t point = place < state->live && state->failed == 0 ? items[place] : place;
    permutation.set_integer(place, point);
    if (inverse.given()) inverse.set_integer(point, place);
  }
};

namespace {

BinCapacity sizes_of(const SortCapacity& capacity) { return {capacity.points, 0, capacity.systems}; }

}  // namespace

template <class Exec>
void CompiledSort<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_capacity(sizes_of(capacity));
  const SortMemory scratch(memory, sizes_of(capacity), has_warps<Exec>);
}

template <class Exec>
void CompiledSort<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_reordering(exec);
}

template <class Exec>
void CompiledSort<Exec>::run(const Exec& exec, const Plan<Exec, CompiledSort>& plan, const Points& points,
                             const Cells& cells, const SortOptions& options, const SortOrder& order) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const BinCapacity capacity = sizes_of(plan.capacity());
  const GeometryInput input = check_geometry(device, capacity, nullptr, points, cells, options.cutoff);
  const PointInput& set = input.points;
  check_required(device, "order.permutation", order.permutation.array, {set.extent}, "(n)");
  check_optional(device, "order.inverse", order.inverse.array, {set.extent}, "(n)");
  check_separate_outputs({{"order.permutation", order.permutation.array}, {"order.inverse", order.inverse.array}},
                         named_inputs(nullptr, points, cells));

  const SortMemory memory(arena, capacity, has_warps<Exec>);
  const Keying keying{memory, input, plan.status()};
  const Queue<Exec> queue{exec};
  launch(queue, "vicinal::spatial_sort::counts", 1, ReadSortCounts{keying});
  launch(queue, "vicinal::spatial_sort::systems", input.systems, ReadSortSystems{keying});
  launch(queue, "vicinal::spatial_sort::keys", set.most_live, MakeSortKeys{keying, 2 / options.cutoff});

  KeyedItems sorted = sort_by_key(queue, memory.sort, set.most_live, UINT32_MAX);
  const auto sort_by = [&](const Queue<Exec>& gated, const std::uint32_t* words, std::uint32_t largest) {
    launch(gated, "vicinal::spatial_sort::next_word", set.most_live, NextKeyWord{sorted, words});
    sorted = sort_by_key(gated, memory.sort, set.most_live, largest);
  };
  sort_by({exec, Gate(Strided{.data = &memory.state->spread, .element_size = sizeof(int)})}, memory.upper, UINT32_MAX);
  if (set.batched() || set.count.given() || set.owned.given() || set.most_owned < set.most_live) {
    sort_by(queue, memory.segment, input.systems + 1);
  }
  launch(queue, "vicinal::spatial_sort::write", set.extent,
         WriteOrder{memory.state, sorted.items, order.permutation.array, order.inverse.array});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSort<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
