// An operation by a grouping that is used once. This is the one place that chooses how to run it, for AtomicScatter,
// SegmentReduction, the allocating forms, C and Python.

#include "one_call.hpp"

#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "plan_memory.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

enum class Route {
  grouped,    ///< Builds a grouping as a Scatter does, and runs that Scatter's kernels.
  offsets,    ///< Works straight from the caller's offsets. See segments.hpp.
  unordered,  ///< Works straight from the caller's index, in the order of the entries. See atomic/.
};

bool is_gather(const OneCall& call) { return std::holds_alternative<Lookup>(call.operation); }

/// Whether the operation has a route without a grouping.
bool is_simple(const OneCall& call) {
  return is_gather(call) || is_extremum(call.operation) || call.operation == AnyOperation{Reduction::sum} ||
         call.operation == AnyOperation{Reduction::mean};
}

/// Only a grouping limits the number of groups, so a call that needs none may have more.
GroupShape shape_of_call(const Device& device, const OneCall& call) {
  GroupRequest grouping = call.grouping;
  const std::int64_t groups = grouping.size.value_or(0);
  if (grouping.kind != GroupedBy::index || !is_simple(call) || groups <= 0) return shape_of_groups(device, grouping);
  grouping.size = 0;
  GroupShape shape = shape_of_groups(device, grouping);
  shape.groups = groups;
  return shape;
}

/// The route depends only on the operation, shapes and types, so that a call gives the same bits each time.
Route quickest_route(const OneCall& call, const GroupShape& shape, bool on_cpu) {
  if (!is_simple(call) || shape.rows) return Route::grouped;
  if (shape.kind == GroupedBy::offsets) return shape.lines == 1 ? Route::offsets : Route::grouped;
  if (is_gather(call) || sums_into_doubles(call)) return Route::unordered;
  if (shape.kind == GroupedBy::sorted_index || call.source.element_size == 2) return Route::grouped;
  if (shape.groups > most_groups / std::max<std::int64_t>(shape.lines, 1)) return Route::unordered;
  const std::int64_t items = shape.lines * (shape.length + shape.groups);
  return sorting_pays(on_cpu, items, call.source.size() + call.out.size()) ? Route::grouped : Route::unordered;
}

template <class Exec>
std::int64_t bytes_for(Route route, const OneCall& call, const GroupShape& shape) {
  if (route != Route::grouped && is_gather(call)) return 0;
  if (route == Route::offsets) return ByGivenOffsets<Exec>::bytes_needed();
  if (route == Route::unordered) return AtomicReduction<Exec>::bytes_needed(call);
  Arena counter;
  CompiledScatter<Exec>::lay_out(counter, capacity_for(shape));
  return static_cast<std::int64_t>(counter.bytes());
}

template <class Exec>
void run_grouped(const Exec& exec, const OneCall& call, const GroupShape& shape, const Scratch& scratch) {
  using Compiled = CompiledScatter<Exec>;
  const ScatterScratch plan{Arena(scratch.data), capacity_for(shape), scratch.status};
  const std::optional grouped = shape;
  const typename Compiled::Call planned{exec, plan, grouped, call.options, &call.grouping};
  if (is_gather(call)) return Compiled::look_up(planned, Lookup::gather, call.source, call.out);
  if (const auto* const spread = std::get_if<Spread>(&call.operation)) {
    return Compiled::spread(planned, *spread, call.source, {}, call.out);
  }
  Compiled::reduce(planned, std::get<Reduction>(call.operation), call.source, call.out, call.arg);
}

template <class Exec>
void run_by(Route route, const Exec& exec, const OneCall& call, const GroupShape& shape, const Scratch& scratch) {
  if (route == Route::grouped) return run_grouped(exec, call, shape, scratch);
  if (route == Route::offsets) {
    return is_gather(call) ? ByGivenOffsets<Exec>::gather(exec, call, shape, scratch.status)
                           : ByGivenOffsets<Exec>::reduce(exec, call, shape, scratch);
  }
  is_gather(call) ? IndexGather<Exec>::run(exec, call, shape, scratch.status)
                  : AtomicReduction<Exec>::run(exec, call, shape, scratch);
}

/// Completes the grouping with the size that it lacks (the groups of an index, or the entries of offsets), which is the
/// extent of the source or of the output on the axis.
void read_size_from_arrays(const Device& device, OneCall& call) {
  check_reachable(device, "source", call.source);
  check_reachable(device, "out", call.out);
  entry_axis({}, call.source.rank, call.options);  // Refuses a wrong axis by the name that the caller knows.
  GroupRequest& grouping = call.grouping;
  grouping.axis = call.options.axis.value_or(0);
  call.options.axis.reset();
  grouping.size = 0;
  const int axis = entry_axis(shape_of_groups(device, grouping), call.source.rank, {});
  grouping.size = ((grouping.kind == GroupedBy::offsets) == is_gather(call) ? call.out : call.source).extent[axis];
}

}  // namespace
}  // namespace scatter

template <class Exec>
void CompiledOneCall<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  if (capacity.bytes < least_bytes) {
    refuse("capacity.bytes is ", std::int64_t{capacity.bytes}, ", but must be at least ", least_bytes);
  }
  memory.take<char>(capacity.bytes);
}

template <class Exec>
void CompiledOneCall<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  using namespace scatter;
  CompiledScatter<Exec>::warm_up(exec);
  AtomicReduction<Exec>::warm_up(exec);
  IndexGather<Exec>::warm_up(exec);
  ByGivenOffsets<Exec>::warm_up(exec);
}

template <class Exec>
std::int64_t CompiledOneCall<Exec>::bytes_needed(const Exec& exec, const OneCall& call) {
  using namespace scatter;
  const GroupShape shape = shape_of_call(device_of(exec), call);
  return bytes_for<Exec>(quickest_route(call, shape, has_cpu_threads<Exec>), call, shape);
}

template <class Exec>
void CompiledOneCall<Exec>::run(const Exec& exec, const OneCall& call, const Scratch& scratch) {
  using namespace scatter;
  const GroupShape shape = shape_of_call(device_of(exec), call);
  const Route route = quickest_route(call, shape, has_cpu_threads<Exec>);
  if (const std::int64_t needed = bytes_for<Exec>(route, call, shape); scratch.bytes < needed) {
    refuse("the scratch has ", scratch.bytes, " bytes, but this call needs ", needed);
  }
  run_by(route, exec, call, shape, scratch);
}

template <class Exec>
void CompiledOneCall<Exec>::by_index(const Exec& exec, const Plan<Exec, CompiledOneCall>& plan, OneCall call) {
  using namespace scatter;
  const Scratch scratch = scratch_of(exec, plan);
  read_size_from_arrays(device_of(exec), call);
  if (!is_gather(call) && call.source.element_size == 2) {
    refuse("source holds 16-bit floats, which an AtomicScatter does not reduce; use a Scatter");
  }
  const GroupShape shape = shape_of_call(device_of(exec), call);
  const Route route = quickest_route(call, shape, has_cpu_threads<Exec>);
  run_by(bytes_for<Exec>(route, call, shape) <= scratch.bytes ? route : Route::unordered, exec, call, shape, scratch);
}

template <class Exec>
void CompiledSegmentReduction<Exec>::lay_out(Arena& memory, const Capacity& /*capacity*/) {
  memory.take<char>(scatter::ByGivenOffsets<Exec>::bytes_needed());
}

template <class Exec>
void CompiledSegmentReduction<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  scatter::ByGivenOffsets<Exec>::warm_up(exec);
}

template <class Exec>
void CompiledSegmentReduction<Exec>::run(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan,
                                         OneCall call) {
  const std::int64_t bytes = scatter::ByGivenOffsets<Exec>::bytes_needed();
  const Scratch scratch{memory_for(exec, workspace_of(plan)).template take<char>(bytes), bytes, plan.status()};
  if (const int rank = call.grouping.array.rank; rank > 1) {
    refuse("offsets has rank ", rank, "; pass a View of rank 1, or use a Scatter");
  }
  scatter::read_size_from_arrays(device_of(exec), call);
  CompiledOneCall<Exec>::run(exec, call, scratch);
}

#define VICINAL_INSTANTIATE(Exec)        \
  template struct CompiledOneCall<Exec>; \
  template struct CompiledSegmentReduction<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
