#pragma once

#include <algorithm>

#include "arguments.hpp"
#include "emit_in_order.hpp"
#include "plan_memory.hpp"
#include "product.hpp"
#include "simd_crews.hpp"
#include "spreads.hpp"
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
  const std::int64_t tasks = std::int64_t{tiling.cells} * (tiling.tiles / tiling.bundle);
  const auto launch_with = [&]<template <class> class Crew>() {
    launch_lanes(queue, label, tasks, WalkGroups<Op, Crew>{job, tiling, second});
  };
  if constexpr (runs_on_host<Exec>) {
    tiling.packed ? launch_with.template operator()<RowCrew>() : launch_with.template operator()<RunCrew>();
  } else {
    tiling.packed ? launch_with.template operator()<ThreadsWith<pack_size<typename Op::Value>>::template Crew>()
                  : launch_with.template operator()<ThreadsWith<1>::template Crew>();
  }
}

/// Where a GPU keeps the summaries for an EmitInOrder, or null if the job should or can have none.
template <class Op>
char* room_for_summaries(const Job<Op>& job, const Tiling& tiling) {
  const GroupSizes sizes = job.cells.groups.sizes;
  const std::int64_t features = job.layout.features.size();
  const bool short_rows = features * bytes_of(job.layout.operand[output].storage) < short_row_bytes;
  if (sizes.kind != GroupedBy::index || !short_rows || features != job.layout.features.extent[0]) return nullptr;
  if (features * sizes.all_entries() > most_entries) return nullptr;

  const std::int64_t taken = 32 * blocks_of(tiling.cells * features * std::int64_t{sizeof(typename Op::State)}, 32);
  const std::int64_t needed = sizes.all_groups() * features * std::int64_t{sizeof(typename Op::Summary)};
  return taken + needed <= partial_bytes(sizes.all_cost()) ? reinterpret_cast<char*>(job.partials) + taken : nullptr;
}

/// Returns whether the job will be streamed if its entries turn out to be permuted.
template <class Exec, class Op>
bool launch_stream(const Exec& exec, Job<Op> job) {
  const GroupSizes sizes = job.cells.groups.sizes;
  const std::int64_t room = partial_bytes(sizes.all_cost()) / static_cast<std::int64_t>(sizeof(typename Op::State));
  if (sizes.kind != GroupedBy::index || job.layout.features.size() > 1 || sizes.all_groups() > room) return false;

  job.by_entry = true;
  std::int64_t blocks = std::min(stream_blocks(sizes.all_entries(), sizes.all_groups()), room / sizes.all_groups());
  if (Op::exact) blocks = std::min<std::int64_t>(blocks, exec.concurrency());
  const Queue<Exec> queue{exec, gate_at(&job.cells.groups.state->permuted)};
  const auto launch_phase = [&](const char* label, StreamPhase phase, std::int64_t items, std::int64_t tasks) {
    launch_lanes(queue, label, tasks, StreamEntries<Op>{job, blocks, phase, items, blocks_of(items, tasks)});
  };
  const auto tasks_for = [](std::int64_t items) { return std::min(blocks_of(items + 1, 4096), enough_tasks(false)); };
  launch_phase("vicinal::scatter::stream", StreamPhase::add, sizes.all_entries(), blocks);
  launch_phase("vicinal::scatter::merge_streams", StreamPhase::merge, sizes.all_groups(), tasks_for(sizes.all_groups()));
  if (Op::spreads) {
    launch_phase("vicinal::scatter::emit", StreamPhase::emit, sizes.all_entries(), tasks_for(sizes.all_entries()));
  }
  return true;
}

template <class Exec, class Op>
void enqueue_walk(const Exec& exec, const Op& op, const WalkRequest& request) {
  using Value = typename Op::Value;
  using State = typename Op::State;
  const Tiling tiling = tiling_of(
      request, {runs_on_host<Exec>, is_cuda<Exec>, pack_size<Value>, sizeof(State), Op::spreads, Op::reads_gradients});
  Job<Op> job{op,
                    request.layout,
                    {request.groups, tiling.cell_bits},
                    value_of<Value>(request.fill),
                    request.options.mode == OutputMode::combine,
                    request.arrivals,
 reinterpret_cast<State*>(request.partials)};
  Queue<Exec> queue{exec};
  if constexpr (runs_on_host<Exec>) {
    if (launch_stream(exec, job)) queue.gate = gate_at(&request.groups.state->in_order);
  } else if constexpr (Op::spreads) {
    job.summaries = room_for_summaries(job, tiling);
  }
  launch_walk(queue, "vicinal::scatter::walk", job, tiling, false);
  if (Op::spreads && tiling.long_groups) launch_walk(queue, "vicinal::scatter::walk_long_groups", job, tiling, true);

  if constexpr (Op::spreads && !runs_on_host<Exec>) {
    if (job.summaries == nullptr) return;
    const InBlocks items(request.groups.sizes.all_entries() * request.layout.features.size(), is_cuda<Exec>);
    launch_lanes(Queue<Exec>{exec, gate_at(&request.groups.state->permuted)}, "vicinal::scatter::emit", items.tasks(),
                 EmitInOrder<Op>{items, job});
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
    case Spread::logsumexp_backward: return enqueue_walk(exec, Softmax<Value>{{}, spread == Spread::log_softmax}, request);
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
