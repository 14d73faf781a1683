// Builds a plan's Groups from the caller's index or offsets. Offsets are checked and copied. An index is read once to
// see whether it is in order; the kernels that sort it are always enqueued, but are gated on that flag. Binary searches
// then find the start of each group and the first group of each chunk. Offsets that are used once are only checked, and
// get a directory that is as coarse as its fixed memory requires.

#include <algorithm>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "find_groups.hpp"
#include "plan_memory.hpp"
#include "search_starts.hpp"
#include "stages.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

void check_fits(const GroupShape& shape, const ScatterCapacity& capacity) {
  if (shape.lines * shape.length > capacity.entries) {
    refuse("the grouping has ", shape.lines * shape.length, " entries, but capacity.entries is ",
           std::int64_t{capacity.entries}, "; make a larger plan");
  }
  if (shape.lines * shape.groups > capacity.groups) {
    refuse("the grouping has ", shape.lines * shape.groups, " groups, but capacity.groups is ",
           std::int64_t{capacity.groups}, "; make a larger plan");
  }
  if (shape.kind > capacity.by) {
    refuse("capacity.by leaves no room for this grouping; make the plan with GroupedBy::",
           shape.kind == GroupedBy::index ? "index" : "sorted_index");
  }
}

void check_capacity_range(const char* name, std::int64_t value, std::int64_t most) {
  if (value < 0 || value > most) refuse(name, " is ", value, "; pass a number from 0 to ", most);
}

/// A GPU has a thread for each binary search. A CPU thread makes many, each starting where the last one ended.
template <class Exec>
constexpr int searches_per_item = has_cpu_threads<Exec> ? cpu_searches_per_item : 1;

template <class Exec>
void order_by_index(const Exec& exec, const PlanMemory& memory, const GivenIntegers& index, bool rows) {
  const Groups& groups = memory.groups;
  const Queue<Exec> always{exec}, if_permuted{exec, gate_at(&groups.state->permuted)};
  const InBlocks entries(groups.sizes.all_entries(), has_warps<Exec>);
  launch_lanes(always, "vicinal::scatter::read_index", entries.tasks(), ReadIndex{entries, groups, index, rows});
  if (groups.sizes.all_groups() == 0) return;

  const std::int64_t keys = groups.sizes.all_starts();
  FindStarts find{groups, memory.order, nullptr, searches_per_item<Exec>};
  if (groups.sizes.kind == GroupedBy::index) {
    launch_lanes(if_permuted, "vicinal::scatter::fill_keys", entries.tasks(),
                 FillKeys{entries, groups, memory.sort.input});
    const KeyedItems sorted = sort_by_key(if_permuted, memory.sort, entries.size, static_cast<Position>(keys - 1));
    find.order = reinterpret_cast<const Position*>(sorted.items);
    find.keys = sorted.keys;
    find.finds_longest = !has_cpu_threads<Exec>;
  } else {
    memory.scan(if_permuted, entries.size, CloseGaps{groups, memory.order});
    launch_lanes(if_permuted, "vicinal::scatter::check_sorted", entries.tasks(),
                 CheckSorted{entries, groups, memory.order});
    expand_starts(exec, groups, &groups.state->broken);
  }
  launch(always, "vicinal::scatter::find_starts", blocks_of(keys, find.searches), find);
  if (!find.finds_longest) return;
  const InBlocks all(groups.sizes.all_groups(), has_warps<Exec>);
  launch_lanes(if_permuted, "vicinal::scatter::find_longest", all.tasks(), FindLongest{all, groups});
}

template <class Exec>
void check_offsets(const Exec& exec, const Groups& groups, const GivenOffsets& offsets) {
  const InBlocks all(groups.sizes.all_starts(), has_warps<Exec>);
  launch_lanes(Queue<Exec>{exec}, "vicinal::scatter::check_offsets", all.tasks(), CheckOffsets{all, groups, offsets});
}

template <class Exec>
void order_by_offsets(const Exec& exec, const Groups& groups, const GivenOffsets& offsets) {
  check_offsets(exec, groups, offsets);
  if (groups.sizes.groups == 0) return;
  launch(Queue<Exec>{exec}, "vicinal::scatter::copy_offsets", groups.sizes.all_starts(), CopyOffsets{groups, offsets});
}

template <class Exec>
void fill_directory(const Exec& exec, const Groups& groups, bool resets) {
  launch(Queue<Exec>{exec}, "vicinal::scatter::fill_directory",
         blocks_of(groups.directory_size(), searches_per_item<Exec>),
         FillDirectory{groups, searches_per_item<Exec>, resets});
}

GivenIntegers integers_of(const GroupShape& shape, const Array& array) {
  return {layout_of(frame_of(shape), {&array, 1})};
}

Groups on_offsets(Groups groups, const GroupShape& shape, const Array& offsets, const Status& status) {
  groups.sizes = sizes_of(shape);
  groups.status = status;
  groups.offsets = Strided{offsets.data, {offsets.stride(frame_of(shape).axis)}, offsets.element_size};
  return groups;
}

}  // namespace

template <class Exec>
Groups Segments<Exec>::prepare(const Exec& exec, const GroupShape& shape, const Array& offsets,
                               const Scratch& scratch) {
  Arena memory(scratch.data);
  Groups groups = on_offsets(take_segment_memory(memory), shape, offsets, scratch.status);
  groups.partial_bytes = segment_partial_bytes;
  groups.least_chunk_bits = least_chunk_bits(has_warps<Exec>);
  while (groups.directory_size() > segment_directory_size) ++groups.least_chunk_bits;
  fill_directory(exec, groups, true);
  check_offsets(exec, groups, {integers_of(shape, offsets), false});
  return groups;
}

template <class Exec>
Groups Segments<Exec>::check(const Exec& exec, const GroupShape& shape, const Array& offsets, const Status& status) {
  const Groups groups = on_offsets({}, shape, offsets, status);
  if (shape.groups > 0) check_offsets(exec, groups, {integers_of(shape, offsets), false});
  return groups;
}

template <class Exec>
void expand_starts(const Exec& exec, const Groups& groups, const int* flag) {
  const InBlocks entries(groups.sizes.all_entries(), has_warps<Exec>);
  launch_lanes(Queue<Exec>{exec, gate_at(flag)}, "vicinal::scatter::expand_starts", entries.tasks(),
               ExpandStarts{entries, groups});
}

/// The maximum of an index or of offsets, from which an allocating form sizes its result.
struct LargestElement : InBlocks {
  GivenIntegers array;
  Position length;
  std::int64_t* largest;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    std::int64_t most = -1;
    each_item<Lanes>(
        task, [&](Position k) { return array(k / length, k % length); },
        [&](Position /*k*/, std::int64_t value) { most = Kokkos::max(most, value); });
    most = Lanes::greatest(most);
    if (Lanes::thread() == 0) Kokkos::atomic_max(largest, most);
  }
};

}  // namespace scatter

template <class Exec>
void CompiledScatter<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  scatter::check_capacity_range("capacity.entries", capacity.entries, scatter::most_entries);
  scatter::check_capacity_range("capacity.groups", capacity.groups, scatter::most_groups);
  scatter::PlanMemory(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledScatter<Exec>::warm_up(const Exec& exec) {
  using namespace scatter;
  warm_up_this_file(exec);
  warm_up_reordering(exec);
  Lookups<Exec>::warm_up(exec);
  GroupWalk<Exec, float>::warm_up(exec);
  GroupWalk<Exec, double>::warm_up(exec);
  GroupWalk<Exec, std::int64_t>::warm_up(exec);
}

template <class Exec>
void CompiledScatter<Exec>::prepare(const Exec& exec, Arena memory, const Capacity& capacity) {
  using namespace scatter;
  warm_up(exec);
  const PlanMemory arrays(memory, capacity, has_warps<Exec>);
  launch(Queue<Exec>{exec}, "vicinal::scatter::reset", 1, ResetGroups{arrays.groups.state, {}});
}

template <class Exec>
GroupShape CompiledScatter<Exec>::group(const Exec& exec, const ScatterScratch& plan, const GroupRequest& request) {
  using namespace scatter;
  const GroupShape shape = shape_of_groups(device_of(exec), request);
  const PlanMemory memory = PlanMemory::of(plan, shape, has_warps<Exec>);
  check_fits(shape, plan.capacity);
  const Groups& groups = memory.groups;
  const bool by_offsets = shape.kind == GroupedBy::offsets;
  const GivenIntegers given = integers_of(shape, request.rows && by_offsets ? request.lengths : request.array);

  // Without groups there are no starts, so all entries count as skipped from the outset.
  GroupState fresh{groups.sizes};
  fresh.broken = shape.groups == 0 ? 1 : 0;
  fresh.unexpanded = by_offsets ? 1 : 0;
  fresh.ordered = static_cast<Position>(groups.sizes.all_entries());
  launch(Queue<Exec>{exec}, "vicinal::scatter::reset", 1, ResetGroups{groups.state, fresh});
  by_offsets ? order_by_offsets(exec, groups, {given, request.rows})
             : order_by_index(exec, memory, given, request.rows);
  fill_directory(exec, groups, false);
  return shape;
}

template <class Exec>
std::int64_t CompiledScatter<Exec>::largest(const Exec& exec, const GroupRequest& request) {
  using namespace scatter;
  const GroupShape shape = shape_of_groups(device_of(exec), request);
  const std::int64_t length = shape.kind == GroupedBy::offsets ? shape.groups + 1 : shape.length;
  const auto result =
      uninitialized<Kokkos::View<std::int64_t, typename Exec::memory_space>>(exec, "vicinal::scatter::largest");
  Kokkos::deep_copy(exec, result, -1);
  const InBlocks elements(shape.lines * length, has_warps<Exec>);
  launch_lanes(
      Queue<Exec>{exec}, "vicinal::scatter::find_largest", elements.tasks(),
      LargestElement{elements, integers_of(shape, request.array), static_cast<Position>(length), result.data()});
  const std::int64_t largest = read_value(exec, result.data());
  const bool by_offsets = shape.kind == GroupedBy::offsets;
  if (const std::int64_t most = by_offsets ? most_entries : most_groups - 1; largest > most) {
    refuse(by_offsets ? "offsets" : "index", " holds ", largest, ", which would size the result, but the limit is ",
           most, "; correct that value");
  }
  return largest;
}

#define VICINAL_INSTANTIATE(Exec)                                                                            \
  template struct scatter::Segments<Exec>;                                                                   \
  template void scatter::expand_starts(const Exec&, const scatter::Groups&, const int*);                     \
  template void CompiledScatter<Exec>::lay_out(Arena&, const ScatterCapacity&);                              \
  template void CompiledScatter<Exec>::warm_up(const Exec&);                                                 \
  template void CompiledScatter<Exec>::prepare(const Exec&, Arena, const ScatterCapacity&);                  \
  template GroupShape CompiledScatter<Exec>::group(const Exec&, const ScatterScratch&, const GroupRequest&); \
  template std::int64_t CompiledScatter<Exec>::largest(const Exec&, const GroupRequest&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
