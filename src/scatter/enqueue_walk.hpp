#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "arguments.hpp"
#include "plan_memory.hpp"
#include "product.hpp"
#include "simd_crews.hpp"
#include "spreads.hpp"
#include "walk.hpp"
#include "walk_plan.hpp"

namespace vicinal::detail::scatter {

template <int N>
struct ThreadsWith {
  template <class Lanes>
  using Crew = ThreadCrew<Lanes, N>;
};

template <class Exec, class Op>
void launch_walk(const Queue<Exec>& queue, const char* label, const Job<Op>& job, const Tiling& tiling, bool merged) {
  const std::int64_t tasks = std::int64_t{tiling.cells} * tiling.tiles;
  const auto launch_with = [&]<template <class> class Crew>() {
    launch_lanes(queue, label, tasks, WalkGroups<Op, Crew>{job, tiling, merged});
  };
  if constexpr (runs_on_host<Exec>) {
    tiling.across ? launch_with.template operator()<RowCrew>() : launch_with.template operator()<RunCrew>();
  } else {
    tiling.packed ? launch_with.template operator()<ThreadsWith<pack_size<typename Op::Value>>::template Crew>()
                  : launch_with.template operator()<ThreadsWith<1>::template Crew>();
  }
}

/// Two levels with equal fans keep the longest chain of merges short.
template <class Exec, class Op>
void launch_merges(const Queue<Exec>& queue, const Job<Op>& job) {
  const Position pieces = job.cells.most_pieces();
  const Position fan = pieces <= 32 ? 1 : static_cast<Position>(std::ceil(std::sqrt(pieces)));
  int feature_bits = 0;
  while (!runs_on_host<Exec> && std::int64_t{1} << feature_bits < job.layout.features.size() &&
         job.cells.count() << feature_bits < merge_threads) {
    ++feature_bits;
  }
  const std::int64_t items = job.cells.count() << feature_bits;
  if (fan > 1) launch(queue, "vicinal::scatter::merge_pieces", items, MergePieces<Op>{job, 1, fan, false, feature_bits});
  launch(queue, "vicinal::scatter::merge_groups", items, MergePieces<Op>{job, fan, pieces, true, feature_bits});
}

template <class Exec, class Op>
void enqueue_walk(const Exec& exec, const Op& op, const WalkRequest& request) {
  using Value = typename Op::Value;
  using State = typename Op::State;
  const Tiling tiling = tiling_of(
      request, {runs_on_host<Exec>, is_cuda<Exec>, pack_size<Value>, sizeof(State), Op::spreads, Op::reads_gradients});
  const Job<Op> job{op,
                    request.layout,
                    {request.groups, tiling.cell_bits},
                    value_of<Value>(request.fill),
                    request.options.mode == OutputMode::combine,
                    reinterpret_cast<State*>(request.partials)};
  const Queue<Exec> queue{exec};
  launch_walk(queue, "vicinal::scatter::walk", job, tiling, false);
  if (job.cells.most_pieces() <= 1) return;
  launch_merges(queue, job);
  if (Op::spreads) launch_walk(queue, "vicinal::scatter::walk_long_groups", job, tiling, true);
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
