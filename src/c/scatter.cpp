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

using detail::ScatterOp;

/// The operations from VICINAL_SUM to VICINAL_GATHER_COVERED.
constexpr ScatterOp operations[] = {ScatterOp::sum,
                                    ScatterOp::product,
                                    ScatterOp::mean,
                                    ScatterOp::min,
                                    ScatterOp::max,
                                    ScatterOp::variance,
                                    ScatterOp::stddev,
                                    ScatterOp::logsumexp,
                                    ScatterOp::softmax,
                                    ScatterOp::log_softmax,
                                    ScatterOp::gather,
                                    ScatterOp::counts,
                                    ScatterOp::sum_of_squares,
                                    ScatterOp::sum_of_logs,
                                    ScatterOp::gather_covered};

detail::ScatterCall call_from(const Arrays& in, std::int32_t operation, const vicinal_scatter_arrays* arrays) {
  if (operation < VICINAL_SUM || operation > VICINAL_GATHER_COVERED) {
    refuse_operation(operation, "a constant such as VICINAL_SUM");
  }
  const vicinal_scatter_arrays given = read_struct(arrays, "arrays");
  if (operation != VICINAL_MIN && operation != VICINAL_MAX) refuse_if_given(given.arg, "arg", "this operation");
  if (operation == VICINAL_COUNTS) {
    const IndicesOut counts = in(given.out, "out");
    return {ScatterOp::counts, {}, counts.array};
  }
  const ValuesIn source = in(given.source, "source");
  const ValuesOut out = in(given.out, "out");
  const IndicesOut arg = in(given.arg, "arg");
  return {operations[operation - VICINAL_SUM], source.array, out.array, scatter_options(given), arg.array};
}

/// Refuses the operations that only one kind of plan offers.
void need_basic(std::int32_t operation) {
  if (operation > VICINAL_GATHER) refuse_operation(operation, "a constant from VICINAL_SUM to VICINAL_GATHER");
}

void need_one_of(std::int32_t operation, std::initializer_list<int> allowed, const char* in_words) {
  if (std::ranges::find(allowed, operation) == allowed.end()) refuse_operation(operation, in_words);
}

template <class Exec>
void run_backward(const Exec& exec, const Scatter<Exec>& scatter, const Arrays& in, std::int32_t operation,
                  const vicinal_scatter_arrays& given) {
  const Arrays::Any source = in(given.source, "source"), out = in(given.out, "out"), arg = in(given.arg, "arg");
  const ValuesIn from = in(given.out_gradient, "out_gradient");
  const ValuesOut to = in(given.source_gradient, "source_gradient");
  const ScatterOptions options = scatter_options(given);
  switch (operation) {
    case VICINAL_SUM: return scatter.sum_backward(exec, from, to, options);
    case VICINAL_PRODUCT: return scatter.product_backward(exec, source, from, to, options);
    case VICINAL_MEAN: return scatter.mean_backward(exec, from, to, options);
    case VICINAL_MIN: return scatter.min_backward(exec, arg, from, to, options);
    case VICINAL_MAX: return scatter.max_backward(exec, arg, from, to, options);
    case VICINAL_VARIANCE: return scatter.variance_backward(exec, source, from, to, options);
    case VICINAL_STDDEV: return scatter.stddev_backward(exec, source, from, to, options);
    case VICINAL_LOGSUMEXP: return scatter.logsumexp_backward(exec, source, from, to, options);
    case VICINAL_SOFTMAX: return scatter.softmax_backward(exec, out, from, to, options);
    case VICINAL_LOG_SOFTMAX: return scatter.log_softmax_backward(exec, out, from, to, options);
    case VICINAL_GATHER: return scatter.gather_backward(exec, from, to, options);
    default: refuse_operation(operation, "a constant from VICINAL_SUM to VICINAL_GATHER");
  }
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
                               if (operation > VICINAL_COUNTS)
                                 c::refuse_operation(operation, "a constant such as VICINAL_SUM");
                               run_call(exec, scatter, c::call_from(in, operation, arrays));
                             });
}

vicinal_result vicinal_scatter_backward(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                        const vicinal_scatter_arrays* arrays) {
  return c::on_plan<Scatter>(queue, plan, VICINAL_SCATTER_PLAN,
                             [&](const auto& exec, auto& scatter, const c::Arrays& in) {
                               c::run_backward(exec, scatter, in, operation, c::read_struct(arrays, "arrays"));
                             });
}

vicinal_result vicinal_scatter_once_bytes(const vicinal_queue* queue, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                          size_t* bytes) {
  return c::on_queue(queue, [&]<class Exec>(const Exec& exec, const c::Arrays& in) {
    c::need_basic(operation);
    const detail::GroupRequest by = c::grouping_from(in, grouping);
    c::required(bytes, "bytes") =
        detail::CompiledOneCall<Exec>::bytes_needed(exec, by, c::call_from(in, operation, arrays));
  });
}

vicinal_result vicinal_scatter_once(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                    const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                    void* memory, size_t bytes) {
  return c::on_plan<c::ScatterOncePlan>(
      queue, plan, VICINAL_SCATTER_ONCE_PLAN, [&]<class Exec>(const Exec& exec, auto& owner, const c::Arrays& in) {
        c::need_basic(operation);
        const detail::GroupRequest by = c::grouping_from(in, grouping);
        const detail::ScatterCall call = c::call_from(in, operation, arrays);
        const detail::Array lent = c::lent_memory(in, memory, bytes).bytes;
        if (bytes > 0) detail::check_required(detail::device_of(exec), "memory", lent, {detail::any_extent}, "(bytes)");
        detail::CompiledOneCall<Exec>::run(exec, by, call,
                                           {static_cast<char*>(memory), lent.extent[0], owner.status()});
      });
}

vicinal_result vicinal_scatter_atomically(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  return c::on_plan<AtomicScatter>(
      queue, plan, VICINAL_ATOMIC_SCATTER_PLAN, [&]<class Exec>(const Exec& exec, auto& scatter, const c::Arrays& in) {
        c::need_one_of(operation,
                       {VICINAL_SUM, VICINAL_SUM_OF_SQUARES, VICINAL_SUM_OF_LOGS, VICINAL_MEAN, VICINAL_MIN,
                        VICINAL_MAX, VICINAL_GATHER},
                       "one of the sums, VICINAL_MEAN, VICINAL_MIN, VICINAL_MAX or VICINAL_GATHER");
        const vicinal_grouping by = c::read_struct(grouping, "grouping");
        const IndicesIn index = in(by.index, "index");
        detail::ScatterCall call = c::call_from(in, operation, arrays);
        call.options.axis = c::axis_from(by);
        detail::CompiledOneCall<Exec>::by_index(exec, scatter, index.array, call);
      });
}

vicinal_result vicinal_reduce_segments(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                       const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  return c::on_plan<SegmentReduction>(
      queue, plan, VICINAL_SEGMENT_PLAN, [&]<class Exec>(const Exec& exec, auto& segments, const c::Arrays& in) {
        c::need_one_of(operation,
                       {VICINAL_SUM, VICINAL_MEAN, VICINAL_MIN, VICINAL_MAX, VICINAL_GATHER, VICINAL_GATHER_COVERED},
                       "VICINAL_SUM, VICINAL_MEAN, VICINAL_MIN, VICINAL_MAX or a gather");
        const vicinal_grouping by = c::read_struct(grouping, "grouping");
        const IndicesIn offsets = in(by.offsets, "offsets");
        detail::ScatterCall call = c::call_from(in, operation, arrays);
        call.options.axis = c::axis_from(by);
        detail::CompiledSegmentReduction<Exec>::run(exec, segments, offsets.array, call);
      });
}

vicinal_result vicinal_reduce_segments_checked(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                               const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  const vicinal_result result = vicinal_reduce_segments(queue, plan, operation, grouping, arrays);
  return result != VICINAL_OK ? result : vicinal_plan_check(queue, plan, nullptr);
}
