#pragma once

#include <algorithm>

#include "arguments.hpp"
#include "emit_in_order.hpp"
#include "operations/extremum.hpp"
#include "operations/product.hpp"
#include "operations/softmax.hpp"
#include "operations/sum.hpp"
#include "operations/variance.hpp"
#include "plan_memory.hpp"
#include "simd_crews.hpp"
#include "slabs.hpp"
#include "stream.hpp"
#include "walk.hpp"
#include "walk_plan.hpp"

namespace vicinal::detail::scatter {

template <int N>
struct ThreadsWith {
  template <class Lanes>
  using Crew = ThreadCrew<Lanes, N>;
};

template <class Exec, class Op>
void launch_walk(const Queue<Exec>& queue, const char* label, const Job<Op>& job, const Tiling& tiling, bool second) {
  const std::int64_t tasks = tiling.tasks(tiling.cells);
  const auto launch_with = [&]<template <class> class Crew>() {
    launch_lanes(queue, label, tasks, WalkGroups<Op, Crew>{job, tiling, second});
  };
  if constexpr (has_cpu_threads<Exec>) {
    tiling.packed ? launch_with.template operator()<RowCrew>() : launch_with.template operator()<RunCrew>();
  } else {
    tiling.packed ? launch_with.template operator()<ThreadsWith<pack_size<typename Op::Value>>::template Crew>()
                  : launch_with.template operator()<ThreadsWith<1>::template Crew>();
  }
}

template <class Exec, class Op>
void launch_stream(const Exec& exec, Job<Op> job, std::int64_t blocks) {
  job.by_entry = true;
  const GroupSizes sizes = job.cells.groups.sizes;
  const Queue<Exec> queue{exec, gate_at(&job.cells.groups.state->permuted)};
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
void launch_slabs(const Exec& exec, const Job<Op>& job, const ScatteredPlan& plan) {
  const GroupSizes sizes = job.cells.groups.sizes;
  const auto tasks =
      static_cast<Position>(std::min(blocks_of(sizes.groups, warp_threads >> plan.way_bits), slab_tasks));
  const auto border = [&](std::int64_t slab) { return static_cast<Position>(sizes.length * slab / plan.slabs); };
  for (std::int64_t slab = 0; slab < plan.slabs; ++slab) {
    launch_lanes(Queue<Exec>{exec}, "vicinal::scatter::reduce_slab", tasks,
                 ReduceSlab<Op>{job, plan.done, border(slab), border(slab + 1), plan.way_bits, tasks});
  }
}

/// Only the device knows whether the entries are permuted, so the kernels for both cases are enqueued.
template <class Exec, class Op>
void enqueue_walk(const Exec& exec, const Op& op, const WalkRequest& request) {
  const WalkTraits traits = traits_of<Op>(exec);
  const Tiling tiling = tiling_of(request, traits);
  const ScatteredPlan scattered = scattered_plan_of(request, traits, tiling);
  const Job<Op> job{
      {op, request.layout, value_of<typename Op::Value>(request.fill), request.options.mode == OutputMode::combine,
       reinterpret_cast<typename Op::State*>(request.partials)},
      {request.groups, tiling.cell_bits},
      request.arrivals,
      scattered.summaries,
      scattered.slabs > 0 ? slab_group_limit(scattered.way_bits) : 0};

  const Queue<Exec> queue{exec, scattered.blocks > 0 ? gate_at(&request.groups.state->in_order) : Gate{}};
  launch_walk(queue, "vicinal::scatter::walk", job, tiling, false);
  if (Op::spreads && tiling.long_groups) launch_walk(queue, "vicinal::scatter::walk_long_groups", job, tiling, true);

  if constexpr (has_cpu_threads<Exec>) {
    if (scattered.blocks > 0) launch_stream(exec, job, scattered.blocks);
  } else {
    launch_slabs(exec, job, scattered);
    if constexpr (Op::spreads) {
      if (job.summaries == nullptr) return;
      const InBlocks items(request.groups.sizes.all_entries() * request.layout.features.size(), has_warps<Exec>);
      launch_lanes(Queue<Exec>{exec, gate_at(&request.groups.state->permuted)}, "vicinal::scatter::emit", items.tasks(),
                   EmitInOrder<Op>{items, job});
    }
  }
}

template <class Exec, class Value>
void walk_reduction(const Exec& exec, Reduction reduction, const WalkRequest& request) {
  const auto is = [&](Reduction a, Reduction b) { return reduction == a || reduction == b; };
  if (is(Reduction::sum, Reduction::mean)) {
    enqueue_walk(exec, Sum<Value>{{}, reduction == Reduction::mean}, request);
  } else if (is(Reduction::min, Reduction::max)) {
    enqueue_walk(exec, Extremum<Value>(reduction == Reduction::min), request);
  } else if (reduction == Reduction::product) {
    enqueue_walk(exec, Product<Value>{}, request);
  } else if constexpr (std::is_floating_point_v<Value>) {
    if (reduction == Reduction::logsumexp) return enqueue_walk(exec, LogSumExp<Value>{}, request);
    enqueue_walk(exec, Variance<Value>{{}, reduction == Reduction::stddev, request.options.correction}, request);
  }
}

template <class Exec, class Value>
void walk_spread(const Exec& exec, Spread spread, const WalkRequest& request) {
  switch (spread) {
    case Spread::softmax:
    case Spread::log_softmax:
    case Spread::logsumexp_backward:
      return enqueue_walk(exec, Softmax<Value>{{}, spread == Spread::log_softmax}, request);
    case Spread::softmax_backward:
    case Spread::log_softmax_backward:
      return enqueue_walk(exec, SoftmaxBackward<Value>{{}, spread == Spread::log_softmax_backward}, request);
    case Spread::product_backward: return enqueue_walk(exec, ProductBackward<Value>{}, request);
    case Spread::variance_backward:
    case Spread::stddev_backward:
      return enqueue_walk(
          exec, VarianceBackward<Value>{{{}, spread == Spread::stddev_backward, request.options.correction}}, request);
  }
}

template <class Exec, class Value>
void warm_up_walks(const Exec& exec) {
  warm_up_this_file(exec);
}

}  // namespace vicinal::detail::scatter
