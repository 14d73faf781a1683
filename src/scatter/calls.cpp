// The planned operations: their checks, and the kernels that each takes.

#include <algorithm>
#include <array>
#include <limits>

#include <vicinal/core/detail/spaces.hpp>

#include "arguments.hpp"
#include "lookups.hpp"
#include "plan_memory.hpp"
#include "walk_plan.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

constexpr double minus_infinity = -std::numeric_limits<double>::infinity();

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
        memory(PlanMemory::of(call.plan, arguments.shape(), is_cuda<Exec>)) {}

  WalkRequest walk(const std::array<Tensor, roles>& tensors, const Number& fill) const {
    return {memory.groups, memory.arrivals, memory.partials, layout_of(arguments.frame(), tensors), options, fill};
  }

  Strides entry_numbers() const { return numbering(arguments.frame(), arguments.shape().length, 1); }
  Strides line_numbers() const { return numbering(arguments.frame(), 1, 0); }
  Strides group_numbers() const { return numbering(arguments.frame(), arguments.shape().groups, 1); }

  Frame frame_of_groups() const {
    Frame frame = arguments.frame();
    frame.extent[frame.axis] = arguments.shape().groups;
    return frame;
  }

  void reduce(Reduction reduction, const Tensor& out, const Tensor& arg, const Number& fill) const {
    if (arguments.none_of(Side::groups)) return;
    const WalkRequest request = walk({arguments.first(), {}, out, arg}, fill);
    with_value(out.storage, [&]<class Value>(Value) { walk_reduction<Exec, Value>(exec, reduction, request); });
  }

  void fill_skipped(const Tensor& out, const Number& fill) const {
    const auto box = box_of({arguments.frame(),
                             {strides_of(out), entry_numbers(), line_numbers()},
                             is_cuda<Exec>,
                             pack_of(out.storage),
                             {&out, 1}});
    launch_box(exec, "vicinal::scatter::fill_skipped", box,
               FillSkipped{memory.groups, out.data, Pattern(out.storage, fill, box.pack)}, enough_tasks(is_cuda<Exec>));
  }

  void gather(const Tensor& to, const Number& fill, bool divides) const {
    const Groups& groups = memory.groups;
    if (groups.sizes.kind == GroupedBy::offsets) expand_starts(exec, groups, &groups.state->unexpanded);
    const Frame& frame = arguments.frame();
    const Tensor& from = arguments.first();
    const std::array packed = {to, from};
    const auto box = box_of({frame,
                             {strides_of(to), strides_beside_axis(frame, from), entry_numbers(), line_numbers()},
                             is_cuda<Exec>,
                             pack_of(to.storage),
                             packed});
    with_value(to.storage, [&]<class Value>(Value) {
      const auto launch_with = [&]<int N>() {
        launch_box(exec, "vicinal::scatter::gather", box,
                   GatherValues<Value, N>{groups, to.storage, to.data, from.data, from.stride[frame.axis],
                                          value_of<Value>(fill), divides});
      };
      box.pack == 1 ? launch_with.template operator()<1>() : launch_with.template operator()<pack_size<Value>>();
    });
  }
};

}  // namespace

template <class Exec>
void fill_all(const Exec& exec, const Tensor& out, const Number& value) {
  Frame frame{.rank = out.rank, .axis = -1};
  std::ranges::copy(out.extent, frame.extent);
  const auto box = box_of({frame, {strides_of(out)}, is_cuda<Exec>, pack_of(out.storage), {&out, 1}});
  launch_box(exec, "vicinal::scatter::fill", box, FillAll{out.data, Pattern(out.storage, value, box.pack)});
}

template <class Exec>
void warm_up_lookups(const Exec& exec) {
  warm_up_this_file(exec);
}

}  // namespace scatter

template <class Exec>
void CompiledScatter<Exec>::reduce(const Call& call, Reduction reduction, const Tensor& source, const Tensor& out,
                                   const Tensor& arg) {
  using namespace scatter;
  CheckedCall<Exec> checked(call, {"source", source, Side::entries});
  const bool of_spread = reduction == Reduction::variance || reduction == Reduction::stddev;
  if (of_spread || reduction == Reduction::logsumexp) checked.arguments.need_floats();
  if (of_spread) check_correction(call.options);
  const Tensor results = checked.arguments.values_out({"out", out, Side::groups});
  const Tensor positions = arg.data == nullptr ? Tensor{} : checked.arguments.indices_out({"arg", arg, Side::groups});
  const double usual = reduction == Reduction::product ? 1 : reduction == Reduction::logsumexp ? minus_infinity : 0;
  checked.reduce(reduction, results, positions, fill_for(out.storage, call.options, usual));
}

template <class Exec>
void CompiledScatter<Exec>::gather_backward(const Call& call, const Tensor& out_gradient,
                                            const Tensor& source_gradient) {
  using namespace scatter;
  CheckedCall<Exec> checked(call, {"out_gradient", out_gradient, Side::entries});
  checked.arguments.need_floats();
  need_overwrite(call.options);
  checked.reduce(Reduction::sum, checked.arguments.values_out({"source_gradient", source_gradient, Side::groups}), {},
                 0);
}

template <class Exec>
void CompiledScatter<Exec>::spread(const Call& call, Spread spread, const Tensor& values, const Tensor& out_gradient,
                                   const Tensor& out) {
  using namespace scatter;
  const bool forward = spread == Spread::softmax || spread == Spread::log_softmax;
  const bool of_softmax = spread == Spread::softmax_backward || spread == Spread::log_softmax_backward;
  CheckedCall<Exec> checked(call, {of_softmax ? "out" : "source", values, Side::entries});
  Arguments& arguments = checked.arguments;
  arguments.need_floats();
  need_overwrite(call.options);
  if (spread == Spread::variance_backward || spread == Spread::stddev_backward) check_correction(call.options);
  const Tensor gradients =
      forward ? Tensor{}
              : arguments.values_in({"out_gradient", out_gradient, of_softmax ? Side::entries : Side::groups});
  const Tensor results = arguments.values_in_place({forward ? "out" : "source_gradient", out, Side::entries});
  const Number fill = forward ? fill_for(out.storage, call.options, spread == Spread::softmax ? 0 : minus_infinity) : 0;
  if (arguments.none_of(Side::entries)) return;

  if (!arguments.none_of(Side::groups)) {
    const WalkRequest request = checked.walk({values, gradients, results}, fill);
    out.storage == Storage::float64 ? walk_spread<Exec, double>(call.exec, spread, request)
                                    : walk_spread<Exec, float>(call.exec, spread, request);
  }
  checked.fill_skipped(results, fill);
}

template <class Exec>
void CompiledScatter<Exec>::look_up(const Call& call, Lookup lookup, const Tensor& from, const Tensor& to) {
  using namespace scatter;
  const bool forward = lookup == Lookup::gather;
  CheckedCall<Exec> checked(call, {forward ? "source" : "out_gradient", from, Side::groups});
  if (!forward) checked.arguments.need_floats();
  if (lookup != Lookup::sum_backward) need_overwrite(call.options);
  const Tensor results = checked.arguments.values_out({forward ? "out" : "source_gradient", to, Side::entries});
  const Number fill = forward ? fill_for(to.storage, call.options, 0) : 0;
  if (!checked.arguments.none_of(Side::entries)) checked.gather(results, fill, lookup == Lookup::mean_backward);
}

template <class Exec>
void CompiledScatter<Exec>::route(const Call& call, const Tensor& arg, const Tensor& out_gradient,
                                  const Tensor& source_gradient) {
  using namespace scatter;
  CheckedCall<Exec> checked(call, {"out_gradient", out_gradient, Side::groups});
  Arguments& arguments = checked.arguments;
  arguments.need_floats();
  const Tensor positions = arguments.indices_in({"arg", arg, Side::groups});
  const Tensor to = arguments.values_out({"source_gradient", source_gradient, Side::entries});
  if (!arguments.none_of(Side::entries)) fill_all(call.exec, to, 0);
  if (arguments.none_of(Side::groups)) return;

  const Frame frame = checked.frame_of_groups();
  const Tensor& from = arguments.first();
  const auto box =
      box_of({frame,
              {strides_of(from), strides_of(positions), strides_beside_axis(frame, to), checked.group_numbers()},
              is_cuda<Exec>});
  launch_box(call.exec, "vicinal::scatter::route", box,
             RouteToWinners{checked.memory.groups,
                            {from.data, from.storage},
                            {arg.data, arg.storage},
                            {to.data, to.storage, to.stride[frame.axis]}});
}

template <class Exec>
void CompiledScatter<Exec>::counts(const Call& call, const Tensor& out) {
  using namespace scatter;
  // The axis of a grouping of rank 1 is that of its sources, which the counts do not have.
  const ScatterOptions options = call.shape && call.shape->rank == 1 ? ScatterOptions{.axis = 0} : ScatterOptions{};
  CheckedCall<Exec> checked({call.exec, call.plan, call.shape, options}, {"out", out, Side::groups});
  checked.arguments.check_as_indices_out();
  if (checked.arguments.none_of(Side::groups)) return;
  const Frame frame = checked.frame_of_groups();
  const auto box = box_of({frame, {strides_of(checked.arguments.first()), checked.group_numbers()}, is_cuda<Exec>});
  launch_box(call.exec, "vicinal::scatter::counts", box, WriteCounts{checked.memory.groups, {out.data, out.storage}});
}

#define VICINAL_INSTANTIATE(Exec)                                                                                   \
  template void scatter::warm_up_lookups(const Exec&);                                                              \
  template void scatter::fill_all(const Exec&, const Tensor&, const Number&);                                       \
  template void CompiledScatter<Exec>::reduce(const Call&, Reduction, const Tensor&, const Tensor&, const Tensor&); \
  template void CompiledScatter<Exec>::gather_backward(const Call&, const Tensor&, const Tensor&);                  \
  template void CompiledScatter<Exec>::spread(const Call&, Spread, const Tensor&, const Tensor&, const Tensor&);    \
  template void CompiledScatter<Exec>::look_up(const Call&, Lookup, const Tensor&, const Tensor&);                  \
  template void CompiledScatter<Exec>::route(const Call&, const Tensor&, const Tensor&, const Tensor&);             \
  template void CompiledScatter<Exec>::counts(const Call&, const Tensor&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
