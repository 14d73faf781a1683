#pragma once

#include <cstdint>

#include <vicinal/core/hardware/memory_hints.hpp>
#include "job.hpp"
#include "reducer.hpp"
#include "stored.hpp"

// A cache-blocked reduction of a large permuted source with one feature, on a GPU.
//
// Reading such a source group by group would fetch a whole sector of memory for every value. So the source is cut into
// slabs that fit the cache, with one launch for each. A subwarp takes a group, and adds those of its members that lie
// in the slab. Members are listed in the source's order, so between launches a group only has to keep its state and the
// number of members done. This is used only if there is one line and no group is very long.
namespace vicinal::detail::scatter {

template <class Op>
struct ReduceSlab {
  using Value = typename Op::Value;
  static constexpr int resident = light_resident, unroll = scattered_loads;

  Job<Op> job;     ///< Its partials hold one state for each group.
  Position* done;  ///< For each group, the members in earlier slabs.
  Position begin, end;
  int lane_bits;
  Position tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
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
      state.set(0, begin == 0 || !subwarps.is_leader() ? typename Op::State{} : job.partials()[group.number]);

      Position added = active ? add_members(group, before + subwarps.lane(), subwarps.lanes(), state) : 0;
      subwarps.fold(job.op, feature, state);
      for (int bit = 0; bit < lane_bits; ++bit) added += Lanes::from_thread(added, Lanes::thread() ^ 1 << bit);
      if (!active || !subwarps.is_leader()) continue;

      if (end < groups.sizes.length) {
        job.partials()[group.number] = state.get(0);
        done[group.number] = before + added;
      } else if constexpr (Op::spreads) {
        job.store_summaries(feature, group, job.summarize(feature, group, state));
      } else {
        job.finish(feature, group, state);
      }
    }
  }

 private:
  /// Adds the members at rank, rank + step and so on until the slab ends, and returns how many there were.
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
