// Where every operation begins: its arguments are checked, and its stages (stages.hpp) are enqueued. For a grouping
// that is used once, this is also the one place that chooses how to run it, for AtomicScatter, SegmentReduction, the
// allocating forms, C and Python.

#include <algorithm>
#include <optional>
#include <utility>

#include <vicinal/core/hardware/spaces.hpp>

#include "plan_memory.hpp"
#include "stages.hpp"
#include "stored.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

template <class Exec>
void run_on_groups(const Exec& exec, const Groups& groups, const CheckedCall& call) {
  if (call.looks_up()) return Lookups<Exec>::run(exec, groups, call);
  if (call.by_group.size() > 0 && (call.reduces() || call.by_entry.size() > 0)) {
    with_value(call.out.storage, [&]<class Value>(Value) { GroupWalk<Exec, Value>::run(exec, groups, call); });
  }
  if (call.spreads()) Lookups<Exec>::fill_skipped(exec, groups, call);
}

enum class Route {
  grouped,    ///< Builds a grouping as a Scatter does.
  offsets,    ///< Runs the same kernels straight from the caller's offsets.
  unordered,  ///< Works straight from the caller's index, in the order of the entries. See atomic/.
};

/// Whether the operation has a route without a grouping.
bool is_simple(const ScatterCall& call) {
  return call.looks_up() || sums_into_doubles(call) ||
         call.is(ScatterOp::sum, ScatterOp::mean, ScatterOp::min, ScatterOp::max);
}

std::int64_t segment_bytes() {
  Arena counter;
  take_segment_memory(counter);
  return static_cast<std::int64_t>(counter.bytes());
}

/// A forward operation by a grouping that is used once.
template <class Exec>
class OneCall {
 public:
  OneCall(const Exec& exec, const GroupRequest& grouping, const ScatterCall& call)
      : exec_(exec), grouping_(grouping), call_(call), shape_(checked_shape()) {}

  /// The route depends only on the operation, shapes and types, so that a call gives the same bits each time.
  Route quickest_route() const {
    if (!is_simple(call_) || shape_.rows) return Route::grouped;
    if (shape_.kind == GroupedBy::offsets) return shape_.lines == 1 ? Route::offsets : Route::grouped;
    if (call_.looks_up() || sums_into_doubles(call_)) return Route::unordered;
    if (shape_.kind == GroupedBy::sorted_index || call_.input.element_size == 2) return Route::grouped;
    if (shape_.groups > most_groups / std::max<std::int64_t>(shape_.lines, 1)) return Route::unordered;
    const std::int64_t items = shape_.lines * (shape_.length + shape_.groups);
    return sorting_pays(has_cpu_threads<Exec>, items, call_.input.size() + call_.out.size()) ? Route::grouped
                                                                                             : Route::unordered;
  }

  std::int64_t bytes_for(Route route) const {
    if (route != Route::grouped && call_.looks_up()) return 0;
    if (route == Route::unordered) return AtomicReduction<Exec>::bytes_needed(call_);
    if (route == Route::offsets) return segment_bytes();
    Arena counter;
    CompiledScatter<Exec>::lay_out(counter, capacity_for(shape_));
    return static_cast<std::int64_t>(counter.bytes());
  }

  /// All checks come first, so a call that is refused leaves no fault behind.
  void run(Route route, const Scratch& scratch) const {
    const CheckedCall call =
        check_call(device_of(exec_), shape_, call_, route == Route::grouped ? nullptr : &grouping_);
    const Array& integers = grouping_.array;
    if (route == Route::grouped) {
      const ScatterScratch plan{Arena(scratch.data), capacity_for(shape_), scratch.status};
      CompiledScatter<Exec>::group(exec_, plan, grouping_);
      run_on_groups(exec_, PlanMemory::of(plan, shape_, has_warps<Exec>).groups, call);
    } else if (route == Route::unordered) {
      call.looks_up() ? Lookups<Exec>::gather_by_index(exec_, integers, scratch.status, call)
                      : AtomicReduction<Exec>::run(exec_, integers, scratch, call);
    } else if (call.looks_up()) {
      run_on_groups(exec_, Segments<Exec>::check(exec_, shape_, integers, scratch.status), call);
    } else if (call.by_group.size() > 0) {
      run_on_groups(exec_, Segments<Exec>::prepare(exec_, shape_, integers, scratch), call);
    }
  }

 private:
  /// Only a grouping limits the number of groups, so a call that needs none may have more.
  GroupShape checked_shape() const {
    GroupRequest grouping = grouping_;
    const bool unlimited = grouping.kind == GroupedBy::index && is_simple(call_) && grouping.size.value_or(0) > 0;
    if (unlimited) grouping.size = 0;
    GroupShape shape = shape_of_groups(device_of(exec_), grouping);
    if (unlimited) shape.groups = grouping_.size.value_or(0);
    return shape;
  }

  const Exec& exec_;
  GroupRequest grouping_;
  const ScatterCall& call_;
  GroupShape shape_;
};

/// The grouping of an AtomicScatter or a SegmentReduction. It takes over options.axis. Its size (the groups of an
/// index, or the entries of offsets) is the extent of the source or of the output on that axis.
GroupRequest implied_grouping(GroupedBy kind, const Array& integers, ScatterCall& call) {
  check_given("source", call.input);
  check_given("out", call.out);
  // This refuses a wrong axis by the name that the caller knows.
  const int axis = entry_axis({}, call.input.rank, call.options);
  const Array& sized = (kind == GroupedBy::offsets) == call.looks_up() ? call.out : call.input;
  return {kind, integers, sized.extent[axis], std::exchange(call.options.axis, std::nullopt).value_or(0)};
}

}  // namespace
}  // namespace scatter

template <class Exec>
void CompiledScatter<Exec>::run(const Exec& exec, const ScatterScratch& plan, const std::optional<GroupShape>& shape,
                                const ScatterCall& call) {
  using namespace scatter;
  if (!shape) refuse("this plan has no grouping yet; call group() first");
  run_on_groups(exec, PlanMemory::of(plan, *shape, has_warps<Exec>).groups, check_call(device_of(exec), *shape, call));
}

template <class Exec>
void CompiledOneCall<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  if (capacity.bytes < least_bytes) {
    refuse("capacity.bytes is ", std::int64_t{capacity.bytes}, ", but must be at least ", least_bytes);
  }
  memory.take<char>(capacity.bytes);
}

template <class Exec>
void CompiledOneCall<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  CompiledScatter<Exec>::warm_up(exec);
  scatter::AtomicReduction<Exec>::warm_up(exec);
}

template <class Exec>
std::int64_t CompiledOneCall<Exec>::bytes_needed(const Exec& exec, const GroupRequest& grouping,
                                                 const ScatterCall& call) {
  const scatter::OneCall<Exec> once(exec, grouping, call);
  return once.bytes_for(once.quickest_route());
}

template <class Exec>
void CompiledOneCall<Exec>::run(const Exec& exec, const GroupRequest& grouping, const ScatterCall& call,
                                const Scratch& scratch) {
  const scatter::OneCall<Exec> once(exec, grouping, call);
  const scatter::Route route = once.quickest_route();
  if (const std::int64_t needed = once.bytes_for(route); scratch.bytes < needed) {
    refuse("the scratch has ", scratch.bytes, " bytes, but this call needs ", needed);
  }
  once.run(route, scratch);
}

template <class Exec>
void CompiledOneCall<Exec>::by_index(const Exec& exec, const Plan<Exec, CompiledOneCall>& plan, const Array& index,
                                     ScatterCall call) {
  using namespace scatter;
  const Scratch scratch = scratch_of(exec, plan);
  const OneCall<Exec> once(exec, implied_grouping(GroupedBy::index, index, call), call);
  if (call.reduces() && call.input.element_size == 2) {
    refuse("source holds 16-bit floats, which an AtomicScatter does not reduce; use a Scatter");
  }
  const Route route = once.quickest_route();
  once.run(once.bytes_for(route) <= scratch.bytes ? route : Route::unordered, scratch);
}

template <class Exec>
void CompiledSegmentReduction<Exec>::lay_out(Arena& memory, const Capacity& /*capacity*/) {
  memory.take<char>(scatter::segment_bytes());
}

template <class Exec>
void CompiledSegmentReduction<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  CompiledScatter<Exec>::warm_up(exec);
}

template <class Exec>
void CompiledSegmentReduction<Exec>::run(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan,
                                         const Array& offsets, ScatterCall call) {
  using namespace scatter;
  const std::int64_t bytes = segment_bytes();
  const Scratch scratch{memory_for(exec, workspace_of(plan)).template take<char>(bytes), bytes, plan.status()};
  if (offsets.rank > 1) refuse("offsets has rank ", offsets.rank, "; pass a View of rank 1, or use a Scatter");
  OneCall<Exec>(exec, implied_grouping(GroupedBy::offsets, offsets, call), call).run(Route::offsets, scratch);
}

#define VICINAL_INSTANTIATE(Exec)                                                                                \
  template void CompiledScatter<Exec>::run(const Exec&, const ScatterScratch&, const std::optional<GroupShape>&, \
                                           const ScatterCall&);                                                  \
  template struct CompiledOneCall<Exec>;                                                                         \
  template struct CompiledSegmentReduction<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
