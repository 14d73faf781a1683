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

detail::Reduction segment_reduction(std::int32_t operation) {
  switch (operation) {
    case VICINAL_SUM: return detail::Reduction::sum;
    case VICINAL_MEAN: return detail::Reduction::mean;
    case VICINAL_MIN: return detail::Reduction::min;
    case VICINAL_MAX: return detail::Reduction::max;
    default: refuse_operation(operation, "VICINAL_SUM, VICINAL_MEAN, VICINAL_MIN, VICINAL_MAX or a gather");
  }
}

/// With `known_to_be_ok`, a GPU tries to check the offsets early.
vicinal_result reduce_segments(const vicinal_queue* queue, vicinal_plan* plan, std::int32_t operation,
                               const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                               bool* known_to_be_ok) {
  return on_plan<SegmentReduction>(
      queue, plan, VICINAL_SEGMENT_PLAN, [&]<class Exec>(const Exec& exec, auto& segments, const Arrays& in) {
        using Compiled = detail::CompiledSegmentReduction<Exec>;
        const vicinal_grouping by = read_struct(grouping, "grouping");
        const vicinal_scatter_arrays given = read_struct(arrays, "arrays");
        if (operation != VICINAL_MIN && operation != VICINAL_MAX) refuse_if_given(given.arg, "arg", "this operation");
        const ValuesIn source = in(given.source, "source");
        const IndicesIn offsets = in(by.offsets, "offsets");
        const ValuesOut out = in(given.out, "out");
        const IndicesOut arg = in(given.arg, "arg");
        ScatterOptions options = scatter_options(given);
        options.axis = axis_from(by);
        detail::HostVerdict* const verdict = known_to_be_ok != nullptr ? queue->verdict.get() : nullptr;
        const bool ok = operation == VICINAL_GATHER || operation == VICINAL_GATHER_COVERED
                            ? Compiled::gather(exec, segments, source.tensor, offsets.tensor, out.tensor,
                                               operation == VICINAL_GATHER, options, verdict)
                            : Compiled::reduce(exec, segments, segment_reduction(operation), source.tensor,
                                               offsets.tensor, out.tensor, arg.tensor, options, verdict);
        if (known_to_be_ok != nullptr) *known_to_be_ok = ok;
      });
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_scatter_group(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_grouping* grouping) {
  return c::on_plan<Scatter>(
      queue, plan, VICINAL_SCATTER_PLAN, [&](const auto& exec, auto& scatter, const c::Arrays& in) {
        const vicinal_grouping by = c::read_struct(grouping, "grouping");
        if (c::is_given(by.index) + c::is_given(by.offsets) + c::is_given(by.neighbors) != 1) {
          detail::refuse("grouping needs exactly one of index, offsets and neighbors");
        }
        if (c::is_given(by.neighbors))
          return scatter.group(exec, ByRows{in(by.neighbors, "neighbors"), in(by.lengths, "lengths")});
        c::refuse_if_given(by.lengths, "lengths", "a grouping without neighbors");
        const int axis = c::axis_from(by);
        if (c::is_given(by.offsets)) return scatter.group(exec, ByOffsets{in(by.offsets, "offsets"), by.length, axis});
        if (by.sorted != 0) return scatter.group(exec, BySortedIndex{in(by.index, "index"), by.groups, axis});
        scatter.group(exec, ByIndex{in(by.index, "index"), by.groups, axis});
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

vicinal_result vicinal_scatter_atomically(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  return c::on_plan<AtomicScatter>(
      queue, plan, VICINAL_ATOMIC_SCATTER_PLAN, [&]<class Exec>(const Exec& exec, auto& scatter, const c::Arrays& in) {
        const vicinal_grouping by = c::read_struct(grouping, "grouping");
        const vicinal_scatter_arrays given = c::read_struct(arrays, "arrays");
        if (operation != VICINAL_MIN && operation != VICINAL_MAX)
          c::refuse_if_given(given.arg, "arg", "this operation");
        const ValuesIn source = in(given.source, "source");
        const IndicesIn index = in(by.index, "index");
        const ValuesOut out = in(given.out, "out");
        const IndicesOut arg = in(given.arg, "arg");
        ScatterOptions options = c::scatter_options(given);
        options.axis = c::axis_from(by);
        switch (operation) {
          case VICINAL_SUM: return scatter.sum(exec, source, index, out, options);
          case VICINAL_SUM_OF_SQUARES: return scatter.sum_of_squares(exec, source, index, out, options);
          case VICINAL_SUM_OF_LOGS: return scatter.sum_of_logs(exec, source, index, out, options);
          case VICINAL_GATHER: return scatter.gather(exec, source, index, out, options);
          case VICINAL_MIN:
          case VICINAL_MAX:
            return detail::CompiledAtomicLookups<Exec>::extremum(
                exec, scatter, operation == VICINAL_MIN ? detail::Reduction::min : detail::Reduction::max,
                source.tensor, index.tensor, out.tensor, arg.tensor, options);
          default: c::refuse_operation(operation, "one of the sums, VICINAL_MIN, VICINAL_MAX or VICINAL_GATHER");
        }
      });
}

vicinal_result vicinal_reduce_segments(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                       const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  return c::reduce_segments(queue, plan, operation, grouping, arrays, nullptr);
}

vicinal_result vicinal_reduce_segments_checked(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                               const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays) {
  bool ok = false;
  const vicinal_result result = c::reduce_segments(queue, plan, operation, grouping, arrays, &ok);
  return result != VICINAL_OK || ok ? result : vicinal_plan_check(queue, plan, nullptr);
}
