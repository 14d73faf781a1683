#include <algorithm>
#include <cmath>

#include <vicinal/scatter.hpp>

#include "geometry.hpp"
#include "plan.hpp"

namespace vicinal::c {
namespace {

ScatterOptions scatter_options(const vicinal_scatter_arrays& given) {
  ScatterOptions options;
  options.mode = given.combine != 0 ? OutputMode::combine : OutputMode::overwrite;
  options.correction = given.population != 0 ? 0 : 1;
  if (given.integer_fill != 0) {
    if (given.fill != 0) detail::refuse("both fill and integer_fill are given; leave one of them 0");
    options.fill = Number(given.integer_fill);
  } else if (given.has_fill != 0 || given.fill != 0) {
    const bool integers = given.out.type == VICINAL_INT32 || given.out.type == VICINAL_INT64;
    const bool whole = std::abs(given.fill) < 0x1p63 && std::trunc(given.fill) == given.fill;
    options.fill = integers && whole ? Number(static_cast<std::int64_t>(given.fill)) : Number(given.fill);
  }
  return options;
}

int axis_from(const vicinal_grouping& given) {
  if (given.axis < -4 || given.axis > 3) detail::refuse("axis is ", given.axis, ", but must lie between -4 and 3");
  return static_cast<int>(given.axis);
}

[[noreturn]] void refuse_operation(std::int32_t operation, const char* allowed) {
  detail::refuse("operation is ", operation, ", but must be ", allowed);
}

detail::GroupRequest grouping_from(const Arrays& in, const vicinal_grouping* grouping) {
  const vicinal_grouping by = read_struct(grouping, "grouping");
  if (is_given(by.index) + is_given(by.offsets) + is_given(by.neighbors) != 1) {
    detail::refuse("grouping needs exactly one of index, offsets and neighbors");
  }
  using detail::group_request;
  if (is_given(by.neighbors)) return group_request(ByRows{in(by.neighbors, "neighbors"), in(by.lengths, "lengths")});
  refuse_if_given(by.lengths, "lengths", "a grouping without neighbors");
  if (is_given(by.offsets)) return group_request(ByOffsets{in(by.offsets, "offsets"), by.length, axis_from(by)});
  if (by.sorted != 0) return group_request(BySortedIndex{in(by.index, "index"), by.groups, axis_from(by)});
  return group_request(ByIndex{in(by.index, "index"), by.groups, axis_from(by)});
}

detail::AnyOperation operation_from(std::int32_t operation) {
  using detail::Reduction;
  switch (operation) {
    case VICINAL_SUM:
    case VICINAL_SUM_OF_SQUARES:
    case VICINAL_SUM_OF_LOGS: return Reduction::sum;
    case VICINAL_PRODUCT: return Reduction::product;
    case VICINAL_MEAN: return Reduction::mean;
    case VICINAL_MIN: return Reduction::min;
    case VICINAL_MAX: return Reduction::max;
    case VICINAL_VARIANCE: return Reduction::variance;
    case VICINAL_STDDEV: return Reduction::stddev;
    case VICINAL_LOGSUMEXP: return Reduction::logsumexp;
    case VICINAL_SOFTMAX: return detail::Spread::softmax;
    case VICINAL_LOG_SOFTMAX: return detail::Spread::log_softmax;
    case VICINAL_GATHER: return detail::Lookup::gather;
    case VICINAL_GATHER_COVERED: return detail::Lookup::gather_covered;
    default: refuse_operation(operation, "a constant such as VICINAL_SUM");
  }
}

detail::OneCall call_from(const Arrays& in, std::int32_t operation, const detail::GroupRequest& grouping,
                          const vicinal_scatter_arrays* arrays) {
  const vicinal_scatter_arrays given = read_struct(arrays, "arrays");
  if (operation != VICINAL_MIN && operation != VICINAL_MAX) refuse_if_given(given.arg, "arg", "this operation");
  const ValuesIn source = in(given.source, "source");
  const ValuesOut out = in(given.out, "out");
  const IndicesOut arg = in(given.arg, "arg");
  detail::OneCall call{operation_from(operation), grouping, source.array, out.array, scatter_options(given), arg.array};
  if (operation == VICINAL_SUM_OF_SQUARES) call.summand = detail::Summand::square;
  if (operation == VICINAL_SUM_OF_LOGS) call.summand = detail::Summand::log_magnitude;
  return call;
}

/// For an AtomicScatter or a SegmentReduction, which read only that array and the axis of the grouping.
detail::OneCall ungrouped_call_from(const Arrays& in, std::int32_t operation, GroupedBy kind,
                                    const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  const vicinal_grouping by = read_struct(grouping, "grouping");
  const IndicesIn array = kind == GroupedBy::offsets ? in(by.offsets, "offsets") : in(by.index, "index");
  detail::OneCall call = call_from(in, operation, {kind, array.array}, arrays);
  call.options.axis = axis_from(by);
  return call;
}

bool is_one_of(std::int32_t operation, std::initializer_list<int> operations) {
  return std::ranges::find(operations, operation) != operations.end();
}

detail::OneCall any_call_from(const Arrays& in, std::int32_t operation, const vicinal_grouping* grouping,
                              const vicinal_scatter_arrays* arrays) {
  if (operation > VICINAL_GATHER) refuse_operation(operation, "a constant from VICINAL_SUM to VICINAL_GATHER");
  return call_from(in, operation, grouping_from(in, grouping), arrays);
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_scatter_group(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_grouping* grouping) {
  return c::on_plan<Scatter>(queue, plan, VICINAL_SCATTER_PLAN,
                             [&](const auto& exec, auto& scatter, const c::Arrays& in) {
                               scatter.group(exec, c::grouping_from(in, grouping));
                             });
}

vicinal_result vicinal_scatter_apply(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                     const vicinal_scatter_arrays* arrays) {
  return c::on_plan<Scatter>(queue, plan, VICINAL_SCATTER_PLAN,
                             [&](const auto& exec, auto& scatter, const c::Arrays& in) {
                               const vicinal_scatter_arrays given = c::read_struct(arrays, "arrays");
                               if (operation != VICINAL_MIN && operation != VICINAL_MAX)
                                 c::refuse_if_given(given.arg, "arg", "this operation");
                               if (operation == VICINAL_COUNTS) return scatter.counts(exec, in(given.out, "out"));
                               const ValuesIn source = in(given.source, "source");
                               const ValuesOut out = in(given.out, "out");
                               const IndicesOut arg = in(given.arg, "arg");
                               const ScatterOptions options = c::scatter_options(given);
                               switch (operation) {
                                 case VICINAL_SUM: return scatter.sum(exec, source, out, options);
                                 case VICINAL_PRODUCT: return scatter.product(exec, source, out, options);
                                 case VICINAL_MEAN: return scatter.mean(exec, source, out, options);
                                 case VICINAL_MIN: return scatter.min(exec, source, out, arg, options);
                                 case VICINAL_MAX: return scatter.max(exec, source, out, arg, options);
                                 case VICINAL_VARIANCE: return scatter.variance(exec, source, out, options);
                                 case VICINAL_STDDEV: return scatter.stddev(exec, source, out, options);
                                 case VICINAL_LOGSUMEXP: return scatter.logsumexp(exec, source, out, options);
                                 case VICINAL_SOFTMAX: return scatter.softmax(exec, source, out, options);
                                 case VICINAL_LOG_SOFTMAX: return scatter.log_softmax(exec, source, out, options);
                                 case VICINAL_GATHER: return scatter.gather(exec, source, out, options);
                                 default: c::refuse_operation(operation, "a constant such as VICINAL_SUM");
                               }
                             });
}

vicinal_result vicinal_scatter_backward(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                        const vicinal_scatter_arrays* arrays) {
  return c::on_plan<Scatter>(queue, plan, VICINAL_SCATTER_PLAN,
                             [&](const auto& exec, auto& scatter, const c::Arrays& in) {
                               const vicinal_scatter_arrays given = c::read_struct(arrays, "arrays");
                               const c::Arrays::Any source = in(given.source, "source"), out = in(given.out, "out"),
                                                    arg = in(given.arg, "arg");
                               const ValuesIn from = in(given.out_gradient, "out_gradient");
                               const ValuesOut to = in(given.source_gradient, "source_gradient");
                               const ScatterOptions options = c::scatter_options(given);
                               switch (operation) {
                                 case VICINAL_SUM: return scatter.sum_backward(exec, from, to, options);
                                 case VICINAL_PRODUCT: return scatter.product_backward(exec, source, from, to, options);
                                 case VICINAL_MEAN: return scatter.mean_backward(exec, from, to, options);
                                 case VICINAL_MIN: return scatter.min_backward(exec, arg, from, to, options);
                                 case VICINAL_MAX: return scatter.max_backward(exec, arg, from, to, options);
                                 case VICINAL_VARIANCE:
                                   return scatter.variance_backward(exec, source, from, to, options);
                                 case VICINAL_STDDEV: return scatter.stddev_backward(exec, source, from, to, options);
                                 case VICINAL_LOGSUMEXP:
                                   return scatter.logsumexp_backward(exec, source, from, to, options);
                                 case VICINAL_SOFTMAX: return scatter.softmax_backward(exec, out, from, to, options);
                                 case VICINAL_LOG_SOFTMAX:
                                   return scatter.log_softmax_backward(exec, out, from, to, options);
                                 case VICINAL_GATHER: return scatter.gather_backward(exec, from, to, options);
                                 default:
                                   c::refuse_operation(operation, "a constant from VICINAL_SUM to VICINAL_GATHER");
                               }
                             });
}

vicinal_result vicinal_scatter_once_bytes(const vicinal_queue* queue, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                          size_t* bytes) {
  return c::on_queue(queue, [&]<class Exec>(const Exec& exec, const c::Arrays& in) {
    c::required(bytes, "bytes") =
        detail::CompiledOneCall<Exec>::bytes_needed(exec, c::any_call_from(in, operation, grouping, arrays));
  });
}

vicinal_result vicinal_scatter_once(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                    const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                    void* memory, size_t bytes) {
  return c::on_plan<c::ScatterOncePlan>(
      queue, plan, VICINAL_SCATTER_ONCE_PLAN, [&]<class Exec>(const Exec& exec, auto& owner, const c::Arrays& in) {
        const detail::OneCall call = c::any_call_from(in, operation, grouping, arrays);
        const detail::Array lent = c::lent_memory(in, memory, bytes).bytes;
        if (bytes > 0) detail::check_required(detail::device_of(exec), "memory", lent, {detail::any_extent}, "(bytes)");
        detail::CompiledOneCall<Exec>::run(exec, call, {static_cast<char*>(memory), lent.extent[0], owner.status()});
      });
}

vicinal_result vicinal_scatter_atomically(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  return c::on_plan<AtomicScatter>(
      queue, plan, VICINAL_ATOMIC_SCATTER_PLAN, [&]<class Exec>(const Exec& exec, auto& scatter, const c::Arrays& in) {
        if (!c::is_one_of(operation, {VICINAL_SUM, VICINAL_SUM_OF_SQUARES, VICINAL_SUM_OF_LOGS, VICINAL_MEAN,
                                      VICINAL_MIN, VICINAL_MAX, VICINAL_GATHER})) {
          c::refuse_operation(operation, "one of the sums, VICINAL_MEAN, VICINAL_MIN, VICINAL_MAX or VICINAL_GATHER");
        }
        detail::CompiledOneCall<Exec>::by_index(
            exec, scatter, c::ungrouped_call_from(in, operation, GroupedBy::index, grouping, arrays));
      });
}

vicinal_result vicinal_reduce_segments(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                       const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  return c::on_plan<SegmentReduction>(
      queue, plan, VICINAL_SEGMENT_PLAN, [&]<class Exec>(const Exec& exec, auto& segments, const c::Arrays& in) {
        if (!c::is_one_of(operation, {VICINAL_SUM, VICINAL_MEAN, VICINAL_MIN, VICINAL_MAX, VICINAL_GATHER,
                                      VICINAL_GATHER_COVERED})) {
          c::refuse_operation(operation, "VICINAL_SUM, VICINAL_MEAN, VICINAL_MIN, VICINAL_MAX or a gather");
        }
        detail::CompiledSegmentReduction<Exec>::run(
            exec, segments, c::ungrouped_call_from(in, operation, GroupedBy::offsets, grouping, arrays));
      });
}

vicinal_result vicinal_reduce_segments_checked(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                               const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  const vicinal_result result = vicinal_reduce_segments(queue, plan, operation, grouping, arrays);
  return result != VICINAL_OK ? result : vicinal_plan_check(queue, plan, nullptr);
}
