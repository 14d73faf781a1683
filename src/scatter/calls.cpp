// The operations of a Scatter. Each checks its arguments on the host, and then enqueues a reduction
// (enqueue_operation.hpp), element-wise kernels (lookups.hpp), or both.

#include <algorithm>
#include <array>
#include <limits>

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "lookups.hpp"
#include "plan_memory.hpp"
#include "reduce_plan.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

constexpr double minus_infinity = -std::numeric_limits<double>::infinity();

template <class Exec>
void group_if_pending(const typename CompiledScatter<Exec>::Call& call) {
  if (call.pending != nullptr) CompiledScatter<Exec>::group(call.exec, call.plan, *call.pending);
}

/// A call whose first input is checked.
template <class Exec>
struct CheckedCall {
  const Exec& exec;
  const ScatterOptions& options;
  Arguments arguments;
  PlanMemory memory;

  CheckedCall(const typename CompiledScatter<Exec>::Call& call, const Argument& first)
      : exec(call.exec),
        options(call.options),
        arguments(device_of(exec), call.shape, options, first),
        memory(PlanMemory::of(call.plan, arguments.shape(), has_warps<Exec>)) {}

  ReduceRequest reduce_request(const std::array<Array, roles>& arrays, const Number& fill) const {
    return {memory.groups, memory.arrivals, memory.partials, layout_of(arguments.frame(), arrays), options, fill};
  }

  Strides entry_numbers() const { return numbering(arguments.frame(), arguments.shape().length, 1); }
  Strides line_numbers() const { return numbering(arguments.frame(), 1, 0); }
  Strides group_numbers() const { return numbering(arguments.frame(), arguments.shape().groups, 1); }

  Frame frame_of_groups() const {
    Frame frame = arguments.frame();
    frame.extent[frame.axis] = arguments.shape().groups;
    return frame;
  }

  void reduce(Reduction reduction, const Array& out, const Array& arg, const Number& fill) const {
    if (arguments.none_of(Side::groups)) return;
    const ReduceRequest request = reduce_request({arguments.first(), {}, out, arg}, fill);
    with_value(out.storage, [&]<class Value>(Value) { enqueue_reduction<Exec, Value>(exec, reduction, request); });
  }

  void fill_skipped(const Array& out, const Number& fill) const {
    const auto iteration = iteration_space_of({arguments.frame(),
                                               {strides_of(out), entry_numbers(), line_numbers()},
                                               has_warps<Exec>,
                                               pack_of(out.storage),
                                               {&out, 1}});
    launch_runs(exec, "vicinal::scatter::fill_skipped", iteration,
                FillSkipped{memory.groups, out.data, Pattern(out.storage, fill, iteration.pack)},
                enough_tasks(has_warps<Exec>));
  }

  void gather(const Array& to, const Number& fill, bool divides) const {
    const Groups& groups = memory.groups;
    if (groups.sizes.kind == GroupedBy::offsets) expand_starts(exec, groups, &groups.state->unexpanded);
    const Frame& frame = arguments.frame();
    const Array& from = arguments.first();
    const std::array packed = {to, from};
    const auto iteration =
        iteration_space_of({frame,
                            {strides_of(to), strides_beside_axis(frame, from), entry_numbers(), line_numbers()},
                            has_warps<Exec>,
                            pack_of(to.storage),
                            packed});
    with_value(to.storage, [&]<class Value>(Value) {
      const auto launch_with = [&]<int N>() {
        launch_runs(exec, "vicinal::scatter::gather", iteration,
                    GatherValues<Value, N>{groups, to.storage, to.data, from.data, from.byte_stride[frame.axis],
                                           value_of<Value>(fill), divides});
      };
      iteration.pack == 1 ? launch_with.template operator()<1>() : launch_with.template operator()<pack_size<Value>>();
    });
  }
};

}  // namespace

template <class Exec>
void fill_all(const Exec& exec, const Array& out, const Number& value) {
  Frame frame{.rank = out.rank, .axis = -1};
  std::ranges::copy(out.shape(), frame.extent);
  const auto iteration =
      iteration_space_of({frame, {strides_of(out)}, has_warps<Exec>, pack_of(out.storage), {&out, 1}});
  launch_runs(exec, "vicinal::scatter::fill", iteration,
              FillAll{out.data, Pattern(out.storage, value, iteration.pack)});
}

template <class Exec>
void warm_up_lookups(const Exec& exec) {
  warm_up_this_file(exec);
}

}  // namespace scatter

template <class Exec>
void CompiledScatter<Exec>::reduce(const Call& call, Reduction reduction, const Array& source, const Array& out,
                                   const Array& arg) {
  using namespace scatter;
  CheckedCall<Exec> checked(call, {"source", source, Side::entries});
  const bool of_spread = reduction == Reduction::variance || reduction == Reduction::stddev;
  if (of_spread || reduction == Reduction::logsumexp) checked.arguments.need_floats();
  if (of_spread) check_correction(call.options);
  const Array results = checked.arguments.values_out({"out", out, Side::groups});
  const Array positions = arg.data == nullptr ? Array{} : checked.arguments.indices_out({"arg", arg, Side::groups});
  const double usual = reduction == Reduction::product ? 1 : reduction == Reduction::logsumexp ? minus_infinity : 0;
  const Number fill = fill_for(out.storage, call.options, usual);
  group_if_pending<Exec>(call);
  checked.reduce(reduction, results, positions, fill);
}

template <class Exec>
void CompiledScatter<Exec>::gather_backward(const Call& call, const Array& out_gradient, const Array& source_gradient) {
  using namespace scatter;
  CheckedCall<Exec> checked(call, {"out_gradient", out_gradient, Side::entries});
  checked.arguments.need_floats();
  need_overwrite(call.options);
  checked.reduce(Reduction::sum, checked.arguments.values_out({"source_gradient", source_gradient, Side::groups}), {},
                 0);
}

template <class Exec>
void CompiledScatter<Exec>::spread(const Call& call, Spread spread, const Array& values, const Array& out_gradient,
                                   const Array& out) {
  using namespace scatter;
  const bool forward = spread == Spread::softmax || spread == Spread::log_softmax;
  const bool of_softmax = spread == Spread::softmax_backward || spread == Spread::log_softmax_backward;
  CheckedCall<Exec> checked(call, {of_softmax ? "out" : "source", values, Side::entries});
  Arguments& arguments = checked.arguments;
  arguments.need_floats();
  need_overwrite(call.options);
  if (spread == Spread::variance_backward || spread == Spread::stddev_backward) check_correction(call.options);
  const Array gradients =
      forward ? Array{}
              : arguments.values_in({"out_gradient", out_gradient, of_softmax ? Side::entries : Side::groups});
  const Array results = arguments.values_in_place({forward ? "out" : "source_gradient", out, Side::entries});
  const Number fill = forward ? fill_for(out.storage, call.options, spread == Spread::softmax ? 0 : minus_infinity) : 0;
  group_if_pending<Exec>(call);
  if (arguments.none_of(Side::entries)) return;

  if (!arguments.none_of(Side::groups)) {
    const ReduceRequest request = checked.reduce_request({values, gradients, results}, fill);
    out.storage == Storage::float64 ? enqueue_spread<Exec, double>(call.exec, spread, request)
                                    : enqueue_spread<Exec, float>(call.exec, spread, request);
  }
  checked.fill_skipped(results, fill);
}

template <class Exec>
void CompiledScatter<Exec>::look_up(const Call& call, Lookup lookup, const Array& from, const Array& to) {
  using namespace scatter;
  const bool forward = lookup == Lookup::gather;
  CheckedCall<Exec> checked(call, {forward ? "source" : "out_gradient", from, Side::groups});
  if (!forward) checked.arguments.need_floats();
  if (lookup != Lookup::sum_backward) need_overwrite(call.options);
  const Array results = checked.arguments.values_out({forward ? "out" : "source_gradient", to, Side::entries});
  const Number fill = forward ? fill_for(to.storage, call.options, 0) : 0;
  group_if_pending<Exec>(call);
  if (!checked.arguments.none_of(Side::entries)) checked.gather(results, fill, lookup == Lookup::mean_backward);
}

template <class Exec>
void CompiledScatter<Exec>::route(const Call& call, const Array& arg, const Array& out_gradient,
                                  const Array& source_gradient) {
  using namespace scatter;
  CheckedCall<Exec> checked(call, {"out_gradient", out_gradient, Side::groups});
  Arguments& arguments = checked.arguments;
  arguments.need_floats();
  const Array positions = arguments.indices_in({"arg", arg, Side::groups});
  const Array to = arguments.values_out({"source_gradient", source_gradient, Side::entries});
  if (!arguments.none_of(Side::entries)) fill_all(call.exec, to, 0);
  if (arguments.none_of(Side::groups)) return;

  const Frame frame = checked.frame_of_groups();
  const Array& from = arguments.first();
  const auto iteration = iteration_space_of(
      {frame,
       {strides_of(from), strides_of(positions), strides_beside_axis(frame, to), checked.group_numbers()},
       has_warps<Exec>});
  launch_runs(call.exec, "vicinal::scatter::route", iteration,
              RouteToWinners{checked.memory.groups,
                             {from.data, from.storage},
                             {arg.data, arg.storage},
                             {to.data, to.storage, to.byte_stride[frame.axis]}});
}

template <class Exec>
void CompiledScatter<Exec>::counts(const Call& call, const Array& out) {
  using namespace scatter;
  // The axis of a grouping of rank 1 is that of its sources, which the counts do not have.
  const ScatterOptions options = call.shape && call.shape->rank == 1 ? ScatterOptions{.axis = 0} : ScatterOptions{};
  CheckedCall<Exec> checked({call.exec, call.plan, call.shape, options}, {"out", out, Side::groups});
  checked.arguments.check_as_indices_out();
  if (checked.arguments.none_of(Side::groups)) return;
  const Frame frame = checked.frame_of_groups();
  const auto iteration =
      iteration_space_of({frame, {strides_of(checked.arguments.first()), checked.group_numbers()}, has_warps<Exec>});
  launch_runs(call.exec, "vicinal::scatter::counts", iteration,
              WriteCounts{checked.memory.groups, {out.data, out.storage}});
}

#define VICINAL_INSTANTIATE(Exec)                                                                                \
  template void scatter::warm_up_lookups(const Exec&);                                                           \
  template void scatter::fill_all(const Exec&, const Array&, const Number&);                                     \
  template void CompiledScatter<Exec>::reduce(const Call&, Reduction, const Array&, const Array&, const Array&); \
  template void CompiledScatter<Exec>::gather_backward(const Call&, const Array&, const Array&);                 \
  template void CompiledScatter<Exec>::spread(const Call&, Spread, const Array&, const Array&, const Array&);    \
  template void CompiledScatter<Exec>::look_up(const Call&, Lookup, const Array&, const Array&);                 \
  template void CompiledScatter<Exec>::route(const Call&, const Array&, const Array&, const Array&);             \
  template void CompiledScatter<Exec>::counts(const Call&, const Array&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
