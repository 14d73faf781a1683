#pragma once

#include <algorithm>
#include <array>

#include "cpu_reducers.hpp"
#include "emit_in_order.hpp"
#include "operations/extremum.hpp"
#include "operations/product.hpp"
#include "operations/softmax.hpp"
#include "operations/sum.hpp"
#include "operations/variance.hpp"
#include "reduce_groups.hpp"
#include "reduce_plan.hpp"
#include "slabs.hpp"
#include "stages.hpp"
#include "stream.hpp"

// Chooses and enqueues the kernels of a walk over groups. To keep compilation short, the
// reduce_floats, reduce_doubles and reduce_integers sources each instantiate this for one Value type.
namespace vicinal::detail::scatter {

template <int N>
struct GpuReducerWith {
  template <class Lanes>
  using Reducer = GpuReducer<Lanes, N>;
};

template <template <class> class Reducer, class Exec, class Op>
void launch_walk(const Queue<Exec>& queue, const Job<Op>& job, const Tiling& tiling) {
  const char* const labels[] = {"vicinal::scatter::reduce_groups", "vicinal::scatter::spread_long_groups"};
  for (int pass = 0; pass < (job.spreads() && tiling.places > 0 ? 2 : 1); ++pass) {
    launch_lanes(queue, labels[pass], tiling.tasks(), ReduceGroups<Op, Reducer>{job, tiling, pass == 1});
  }
}

template <class Exec, class Op>
void launch_stream(const Exec& exec, Job<Op> job, std::int64_t blocks) {
  job.by_entry = true;
  const GroupSizes sizes = job.chunks.groups.sizes;
  const char* const labels[] = {"vicinal::scatter::stream", "vicinal::scatter::merge_streams",
                                "vicinal::scatter::emit"};
  for (int number = 0; number < (job.spreads() ? 3 : 2); ++number) {
    const auto phase = static_cast<StreamPhase>(number);
    const std::int64_t items = phase == StreamPhase::merge ? sizes.all_groups() : sizes.all_entries();
    const std::int64_t tasks =
        phase == StreamPhase::add ? blocks : std::min(blocks_of(items + 1, 4096), enough_tasks(false));
    launch_lanes(Queue<Exec>{exec, gate_at(&job.chunks.groups.state->permuted)}, labels[number], tasks,
                 StreamEntries<Op>{job, blocks, phase, items, blocks_of(items, tasks)});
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
void enqueue_operation(const Exec& exec, const Groups& groups, const CheckedCall& call, const Op& op) {
  using Value = typename Op::Value;
  KernelTraits traits{has_cpu_threads<Exec>,
                      has_warps<Exec>,
                      exec.concurrency(),
                      pack_size<Value>,
                      Op::exact,
                      call.spreads(),
                      Op::reads_gradients,
                      sizeof(typename Op::State),
                      0};
  if constexpr (Op::spreads) traits.summary_bytes = sizeof(typename Op::Summary);
  const Layout layout = layout_of(call.by_entry, std::array{call.input, call.gradient, call.out, call.arg});
  const Tiling tiling = tiling_of(groups, layout, traits);
  const PermutedPlan if_permuted = permuted_plan_of(groups, layout, traits, tiling);
  const Job<Op> job{{op, call.fill_value<Value>(), call.combines()},
                    layout,
                    {groups, tiling.chunk_bits, tiling.piece_bits},
                    call.reduces(),
                    if_permuted.summaries,
                    if_permuted.slabs > 0 ? slab_group_limit(if_permuted.lane_bits) : 0};

  const Queue<Exec> queue{exec, if_permuted.blocks > 0 ? gate_at(&groups.state->in_order) : Gate{}};
  if constexpr (has_cpu_threads<Exec>) {
    tiling.packed ? launch_walk<CpuRowReducer>(queue, job, tiling)
                  : launch_walk<CpuOneFeatureReducer>(queue, job, tiling);
    if (if_permuted.blocks > 0) launch_stream(exec, job, if_permuted.blocks);
  } else {
    tiling.packed ? launch_walk<GpuReducerWith<pack_size<Value>>::template Reducer>(queue, job, tiling)
                  : launch_walk<GpuReducerWith<1>::Reducer>(queue, job, tiling);
    launch_slabs(exec, job, if_permuted);
    if constexpr (Op::spreads) {
      if (job.summaries == nullptr) return;
      const InBlocks items(groups.sizes.all_entries() * layout.features.size(), has_warps<Exec>);
      launch_lanes(Queue<Exec>{exec, gate_at(&groups.state->permuted)}, "vicinal::scatter::emit", items.tasks(),
                   EmitInOrder<Op>{items, job});
    }
  }
}

/// For the spreading operation `op`, or for the Reduction that it builds on. On a GPU the latter has kernels of its
/// own, which need fewer registers.
template <class Reduction, class Exec, class Op>
void enqueue_either(const Exec& exec, const Groups& groups, const CheckedCall& call, const Op& op) {
  if constexpr (has_cpu_threads<Exec>) {
    enqueue_operation(exec, groups, call, SpreadsOrReduces<Op>{op});
  } else {
    call.spreads() ? enqueue_operation(exec, groups, call, op)
                   : enqueue_operation<Exec, Reduction>(exec, groups, call, op);
  }
}

template <class Exec, class Value>
void GroupWalk<Exec, Value>::run(const Exec& exec, const Groups& groups, const CheckedCall& call) {
  using Op = ScatterOp;
  if (call.is(Op::sum, Op::mean, Op::gather_backward)) {
    enqueue_operation(exec, groups, call, Sum<Value>{{}, call.is(Op::mean)});
  } else if (call.is(Op::min, Op::max)) {
    enqueue_operation(exec, groups, call, Extremum<Value>(call.is(Op::min)));
  } else if constexpr (std::is_integral_v<Value>) {
    enqueue_operation(exec, groups, call, Product<Value>{});
  } else if (call.is(Op::product, Op::product_backward)) {
    enqueue_either<Product<Value>>(exec, groups, call, ProductBackward<Value>{});
  } else if (call.is(Op::variance, Op::variance_backward, Op::stddev, Op::stddev_backward)) {
    const Variance<Value> variance{{}, call.is(Op::stddev, Op::stddev_backward), call.options.correction};
    enqueue_either<Variance<Value>>(exec, groups, call, VarianceBackward<Value>{variance});
  } else if (call.is(Op::softmax_backward, Op::log_softmax_backward)) {
    enqueue_operation(exec, groups, call, SoftmaxBackward<Value>{{}, call.is(Op::log_softmax_backward)});
  } else {
    enqueue_either<LogSumExp<Value>>(exec, groups, call, Softmax<Value>{{}, call.is(Op::log_softmax)});
  }
}

template <class Exec, class Value>
void GroupWalk<Exec, Value>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

}  // namespace vicinal::detail::scatter
