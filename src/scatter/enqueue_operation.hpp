#pragma once

#include <algorithm>

#include "arguments.hpp"
#include "cpu_reducers.hpp"
#include "emit_in_order.hpp"
#include "operations/extremum.hpp"
#include "operations/product.hpp"
#include "operations/softmax.hpp"
#include "operations/sum.hpp"
#include "operations/variance.hpp"
#include "plan_memory.hpp"
#include "reduce_groups.hpp"
#include "reduce_plan.hpp"
#include "slabs.hpp"
#include "stream.hpp"

// Chooses and enqueues the kernels of a Scatter's reductions and spreading operations. To keep compilation short, the
// reduce_floats, reduce_doubles and reduce_integers sources each instantiate this for one Value type.
namespace vicinal::detail::scatter {

template <int N>
struct GpuReducerWith {
  template <class Lanes>
  using Reducer = GpuReducer<Lanes, N>;
};

template <class Exec, class Op>
void launch_reduce_groups(const Queue<Exec>& queue, const char* label, const Job<Op>& job, const Tiling& tiling,
                          bool second_pass) {
  const std::int64_t tasks = tiling.tasks(tiling.chunks);
  const auto launch_with = [&]<template <class> class Reducer>() {
    launch_lanes(queue, label, tasks, ReduceGroups<Op, Reducer>{job, tiling, second_pass});
  };
  if constexpr (has_cpu_threads<Exec>) {
    tiling.packed ? launch_with.template operator()<CpuRowReducer>()
                  : launch_with.template operator()<CpuOneFeatureReducer>();
  } else {
    tiling.packed ? launch_with.template operator()<GpuReducerWith<pack_size<typename Op::Value>>::template Reducer>()
                  : launch_with.template operator()<GpuReducerWith<1>::template Reducer>();
  }
}

template <class Exec, class Op>
void launch_stream(const Exec& exec, Job<Op> job, std::int64_t blocks) {
  job.by_entry = true;
  const GroupSizes sizes = job.chunks.groups.sizes;
  const Queue<Exec> queue{exec, gate_at(&job.chunks.groups.state->permuted)};
  const auto launch_phase = [&](const char* label, StreamPhase phase, std::int64_t items, std::int64_t tasks) {
    launch_lanes(queue, label, tasks, StreamEntries<Op>{job, blocks, phase, items, blocks_of(items, tasks)});
  };
  const auto tasks_for = [](std::int64_t items) { return std::min(blocks_of(items + 1, 4096), enough_tasks(false)); };
  launch_phase("vicinal::scatter::stream", StreamPhase::add, sizes.all_entries(), blocks);
  launch_phase("vicinal::scatter::merge_streams", StreamPhase::merge, sizes.all_groups(),
               tasks_for(sizes.all_groups()));
  if (Op::spreads) {
    launch_phase("vicinal::scatter::emit", StreamPhase::emit, sizes.all_entries(), tasks_for(sizes.all_entries()));
  }
}

template <class Exec, class Op>
void launch_slabs(const Exec& exec, const Job<Op>& job, const PermutedPlan& plan) {
  const GroupSizes sizes = job.chunks.groups.sizes;
  const auto tasks =
      static_cast<Position>(std::min(blocks_of(sizes.groups, warp_threads >> plan.lane_bits), slab_tasks));
  const auto border = [&](std::int64_t slab) { return static_cast<Position>(sizes.length * slab / plan.slabs); };
  for (std::int64_t slab = 0; slab < plan.slabs; ++slab) {
    launch_lanes(Queue<Exec>{exec}, "vicinal::scatter::reduce_slab", tasks,
                 ReduceSlab<Op>{job, plan.done, border(slab), border(slab + 1), plan.lane_bits, tasks});
  }
}

/// Only the device knows whether the entries are permuted, so the kernels for both cases are enqueued.
template <class Exec, class Op>
void enqueue_operation(const Exec& exec, const Op& op, const ReduceRequest& request) {
  const KernelTraits traits = traits_of<Op>(exec);
  const Tiling tiling = tiling_of(request, traits);
  const PermutedPlan if_permuted = permuted_plan_of(request, traits, tiling);
  const Job<Op> job{
      {op, request.layout, value_of<typename Op::Value>(request.fill), request.options.mode == OutputMode::combine,
       reinterpret_cast<typename Op::State*>(request.partials)},
      {request.groups, tiling.chunk_bits},
      request.arrivals,
      if_permuted.summaries,
      if_permuted.slabs > 0 ? slab_group_limit(if_permuted.lane_bits) : 0};

  const Queue<Exec> queue{exec, if_permuted.blocks > 0 ? gate_at(&request.groups.state->in_order) : Gate{}};
  launch_reduce_groups(queue, "vicinal::scatter::reduce_groups", job, tiling, false);
  if (Op::spreads && tiling.long_groups)
    launch_reduce_groups(queue, "vicinal::scatter::spread_long_groups", job, tiling, true);

  if constexpr (has_cpu_threads<Exec>) {
    if (if_permuted.blocks > 0) launch_stream(exec, job, if_permuted.blocks);
  } else {
    launch_slabs(exec, job, if_permuted);
    if constexpr (Op::spreads) {
      if (job.summaries == nullptr) return;
      const InBlocks items(request.groups.sizes.all_entries() * request.layout.features.size(), has_warps<Exec>);
      launch_lanes(Queue<Exec>{exec, gate_at(&request.groups.state->permuted)}, "vicinal::scatter::emit", items.tasks(),
                   EmitInOrder<Op>{items, job});
    }
  }
}

template <class Exec, class Value>
void enqueue_reduction(const Exec& exec, Reduction reduction, const ReduceRequest& request) {
  const auto is = [&](Reduction a, Reduction b) { return reduction == a || reduction == b; };
  if (is(Reduction::sum, Reduction::mean)) {
    enqueue_operation(exec, Sum<Value>{{}, reduction == Reduction::mean}, request);
  } else if (is(Reduction::min, Reduction::max)) {
    enqueue_operation(exec, Extremum<Value>(reduction == Reduction::min), request);
  } else if (reduction == Reduction::product) {
    enqueue_operation(exec, Product<Value>{}, request);
  } else if constexpr (std::is_floating_point_v<Value>) {
    if (reduction == Reduction::logsumexp) return enqueue_operation(exec, LogSumExp<Value>{}, request);
    enqueue_operation(exec, Variance<Value>{{}, reduction == Reduction::stddev, request.options.correction}, request);
  }
}

template <class Exec, class Value>
void enqueue_spread(const Exec& exec, Spread spread, const ReduceRequest& request) {
  switch (spread) {
    case Spread::softmax:
    case Spread::log_softmax:
    case Spread::logsumexp_backward:
      return enqueue_operation(exec, Softmax<Value>{{}, spread == Spread::log_softmax}, request);
    case Spread::softmax_backward:
    case Spread::log_softmax_backward:
      return enqueue_operation(exec, SoftmaxBackward<Value>{{}, spread == Spread::log_softmax_backward}, request);
    case Spread::product_backward: return enqueue_operation(exec, ProductBackward<Value>{}, request);
    case Spread::variance_backward:
    case Spread::stddev_backward:
      return enqueue_operation(
          exec, VarianceBackward<Value>{{{}, spread == Spread::stddev_backward, request.options.correction}}, request);
  }
}

template <class Exec, class Value>
void warm_up_reductions(const Exec& exec) {
  warm_up_this_file(exec);
}

}  // namespace vicinal::detail::scatter
