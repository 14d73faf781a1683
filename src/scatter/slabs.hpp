#pragma once

#include <cstdint>

#include <vicinal/core/hardware/memory_hints.hpp>
#include "job.hpp"
#include "reducer.hpp"
#include "stored.hpp"

namespace vicinal::detail::scatter {

/// A GPU that walked a large permuted source of one feature would fetch a whole block of memory for every value. So it
/// takes the source in slabs that fit its cache, one a launch. A group's members come in the source's order, so each
/// group only has to remember its state and how far it got. There is one line, and no group is very long.
template <class Op>
struct ReduceSlab {
  using Value = typename Op::Value;
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int resident = 32, unroll = 4;

  Job<Op> job;     ///< Its partials are (groups).
  Position* done;  ///< For each group, the members in earlier slabs.
  Position begin, end;
  int lane_bits;
  Position tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const Groups& groups = job.chunks.groups;
    if (!groups.current() || !job.takes_slabs()) return;
    const FewFeatures<1> feature(job.layout, 0);
    const Subwarps<Lanes> subwarps = {0, lane_bits};
    for (auto first = static_cast<Position>(task) * subwarps.count(); first < groups.sizes.groups;
         first += tasks * subwarps.count()) {
      const bool active = first + subwarps.index() < groups.sizes.groups;
      const Group group = groups.at(0, active ? first + subwarps.index() : first);
      const Position before = begin == 0 ? 0 : done[group.number];
      StructOfArrays<typename Op::State, 1> state;
      state.set(0, begin == 0 || !subwarps.is_leader() ? typename Op::State{} : job.partials[group.number]);

      Position added = active ? add_members(group, before + subwarps.lane(), subwarps.lanes(), state) : 0;
      subwarps.fold(job.op, feature, state);
      for (int bit = 0; bit < lane_bits; ++bit) added += Lanes::from_thread(added, Lanes::thread() ^ 1 << bit);
      if (!active || !subwarps.is_leader()) continue;

      if (end < groups.sizes.length) {
        job.partials[group.number] = state.get(0);
        done[group.number] = before + added;
      } else if constexpr (Op::spreads) {
        job.store_summaries(feature, group, job.summarize(feature, group, state));
      } else {
        job.finish(feature, group, state);
      }
    }
  }

 private:
  /// Adds every so many members from a rank on, as far as the slab goes, and returns how many.
  template <class States>
  VICINAL_INLINE Position add_members(const Group& group, Position rank, Position step, States& state) const {
    const Position* const order = job.chunks.groups.state->order + group.start;
    for (Position added = 0;; rank += unroll * step) {
      Position entries[unroll];
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) {
        entries[u] = rank + u * step < group.size ? load_once<Position>(order + (rank + u * step)) : no_position;
      }
      Value values[unroll] = {}, gradients[unroll] = {};
      load(job.layout.operand[input], entries, values);
      if (Op::reads_gradients) load(job.layout.operand[gradient], entries, gradients);
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) {
        if (entries[u] >= end) return added;
        state.set(0, job.op.add(state.get(0), {values[u], gradients[u], rank + u * step}));
        ++added;
      }
    }
  }

  VICINAL_INLINE void load(const Operand& operand, const Position (&entries)[unroll], Value (&values)[unroll]) const {
    with_stored<Value>(operand.storage, [&]<class Stored>(Stored) {
      Stored stored[unroll] = {};
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) {
        if (entries[u] < end) stored[u] = object_at<Stored>(operand.data + entries[u] * operand.axis_stride);
      }
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) values[u] = stored[u];
    });
  }
};

}  // namespace vicinal::detail::scatter
