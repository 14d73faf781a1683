// Reductions, softmaxes and gathers. `operation` and `by` are the constants of the C library.

#include <algorithm>

#include "registry.hpp"

namespace vicinal::torch {
namespace {

/// `size` is the result's extent along `dim`, but for a softmax its groups.
struct Groups {
  Tensor index;
  std::int64_t operation, by, dim, size;

  static constexpr const char* schema = "Tensor index, int operation, int by, int dim, SymInt size";
  static Groups take(Arguments& from) {
    return from.take_struct<Groups, Tensor, std::int64_t, std::int64_t, std::int64_t, std::int64_t>();
  }

  std::int32_t code() const { return static_cast<std::int32_t>(std::clamp<std::int64_t>(operation, 0, INT32_MAX)); }
  bool is_softmax() const { return operation == VICINAL_SOFTMAX || operation == VICINAL_LOG_SOFTMAX; }

  vicinal_grouping for_library(const Call& call, const vicinal_array& source) const {
    if (dim < 0 || dim >= source.rank) {
      refuse("dim is " + std::to_string(dim) + ", but the source has " + std::to_string(source.rank) + " axes");
    }
    vicinal_array array = call.in(index, by == VICINAL_BY_OFFSETS ? "offsets" : "index");
    // An expanded index would be grouped once for each copy.
    for (int r = 0; r < array.rank && array.rank > 1; ++r) {
      if (r != dim && array.strides[r] == 0) array.shape[r] = array.strides[r] = 1;
    }
    const bool gathers = operation == VICINAL_GATHER;
    auto grouping = VICINAL_NEW(vicinal_grouping);
    grouping.axis = dim;
    if (by == VICINAL_BY_OFFSETS) {
      grouping.offsets = array;
      grouping.length = gathers ? size : source.shape[dim];
    } else {
      grouping.index = array;
      grouping.groups = gathers ? source.shape[dim] : size;
      grouping.sorted = by == VICINAL_BY_SORTED_INDEX;
    }
    return grouping;
  }

  Output result(const Call& call, vicinal_array source, std::int32_t type) const {
    if (!is_softmax()) source.shape[dim] = size;
    return call.empty(std::span(source.shape, source.rank), type);
  }
};

void run_once(Call& call, const Groups& groups, const vicinal_grouping& grouping,
              const vicinal_scatter_arrays& arrays) {
  std::size_t bytes = 0;
  pools::check(vicinal_scatter_once_bytes(call.lease.queue, groups.code(), &grouping, &arrays, &bytes));
  call.run(VICINAL_SCATTER_ONCE_PLAN, no_capacity, vicinal_scatter_once, groups.code(), &grouping, &arrays,
           bytes > 0 ? call.scratch(bytes) : nullptr, bytes);
}

Results<1> scatter(const Tensor& source, const Groups& groups, std::int64_t correction) {
  Call call(source);
  auto arrays = VICINAL_NEW(vicinal_scatter_arrays);
  arrays.source = call.in(source, "source");
  arrays.population = correction == 0;
  const vicinal_grouping grouping = groups.for_library(call, arrays.source);
  Output out = groups.result(call, arrays.source, arrays.source.type);
  arrays.out = out.array;
  run_once(call, groups, grouping, arrays);
  return results(out);
}

Results<2> scatter_extremum(const Tensor& source, const Groups& groups) {
  Call call(source);
  auto arrays = VICINAL_NEW(vicinal_scatter_arrays);
  arrays.source = call.in(source, "source");
  const vicinal_grouping grouping = groups.for_library(call, arrays.source);
  Output out = groups.result(call, arrays.source, arrays.source.type);
  Output arg = groups.result(call, arrays.source, VICINAL_INT64);
  arrays.out = out.array;
  arrays.arg = arg.array;
  run_once(call, groups, grouping, arrays);
  return results(out, arg);
}

/// Of a plan for all lines of the index, or of the offsets.
vicinal_capacity capacity_for(const Groups& groups, const vicinal_grouping& grouping, std::int64_t entries) {
  const vicinal_array& array = groups.by == VICINAL_BY_OFFSETS ? grouping.offsets : grouping.index;
  std::int64_t lines = 1;
  for (int r = 0; r < array.rank && array.rank > 1; ++r) lines *= r == groups.dim ? 1 : array.shape[r];
  vicinal_capacity capacity = no_capacity;
  capacity.entries = lines * entries;
  capacity.groups = lines * groups.size;
  capacity.grouped_by = groups.by;
  return capacity;
}

/// `saved` is the result of a softmax, and otherwise the source.
Results<1> scatter_backward(const Tensor& gradient, const Tensor& saved, const Groups& groups,
                            std::int64_t correction) {
  Call call(gradient);
  const vicinal_array by_entry = call.in(saved, "saved");
  const vicinal_grouping grouping = groups.for_library(call, by_entry);
  Output by_source = call.empty(std::span(by_entry.shape, by_entry.rank), by_entry.type);
  auto arrays = VICINAL_NEW(vicinal_scatter_arrays);
  (groups.is_softmax() ? arrays.out : arrays.source) = by_entry;
  arrays.out_gradient = call.in(gradient, "the gradient");
  arrays.source_gradient = by_source.array;
  arrays.population = correction == 0;

  pools::Plan plan = call.plan(VICINAL_SCATTER_PLAN, capacity_for(groups, grouping, by_entry.shape[groups.dim]));
  plan.run(call.lease, vicinal_scatter_group, &grouping);
  plan.run(call.lease, vicinal_scatter_backward, groups.code(), &arrays);
  plan.finish(call.lease);
  return results(by_source);
}

}  // namespace

void add_scatter(Registry& registry) {
  const std::string groups = Groups::schema;
  registry.add<scatter>("scatter", "(Tensor source, " + groups + ", int correction) -> Tensor", Derivatives::in_python);
  registry.add<scatter_extremum>("scatter_extremum", "(Tensor source, " + groups + ") -> (Tensor out, Tensor arg)",
                                 Derivatives::in_python);
  registry.add<scatter_backward>("scatter_backward",
                                 "(Tensor gradient, Tensor saved, " + groups + ", int correction) -> Tensor",
                                 Derivatives::in_python);
}

}  // namespace vicinal::torch
