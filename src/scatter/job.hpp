#pragma once

#include <cstdint>

#include "chunks.hpp"
#include "features.hpp"
#include "results.hpp"

namespace vicinal::detail::scatter {

/// What the kernels of a Scatter need for one operation: the operation, its arrays, and the grouping.
template <class Op>
struct Job : Results<Op> {
  using Value = typename Op::Value;
  using Results<Op>::op;
  using Results<Op>::layout;

  Chunks chunks;
  Position* arrivals;         ///< (tiles, chunks): the counters of merge_tree, all zero between launches.
  char* summaries = nullptr;  ///< (groups, features), if permuted entries are to be written by an EmitInOrder.
  Position slab_limit = 0;    ///< ReduceSlab takes permuted entries if no group is longer than this.
  bool by_entry = false;      ///< Set for StreamEntries, whose states hold an entry's number plus 1 as a rank.

  VICINAL_INLINE bool takes_slabs() const { return slab_limit > 0 && chunks.groups.state->longest <= slab_limit; }
  VICINAL_INLINE bool keeps_summaries() const { return summaries != nullptr && chunks.groups.state->permuted != 0; }

  VICINAL_INLINE auto& summary(Position group, std::int64_t feature) const {
    return reinterpret_cast<typename Op::Summary*>(summaries)[group * layout.features.extent[0] + feature];
  }

  template <class Features, class Summaries>
  VICINAL_INLINE void store_summaries(const Features& features, const Group& group, const Summaries& own) const {
    features.each_slot([&](int slot) VICINAL_HOT { summary(group.number, features.feature() + slot) = own.get(slot); });
  }

  /// Writes the results of a reduction.
  template <class Features, class States>
  VICINAL_INLINE void finish(const Features& features, const Group& group, States& states) const {
    this->write_values(features, group, states, chunks.groups.status);
    if constexpr (Op::has_winner) {
      if (layout.operand[winners].data != nullptr) write_winners(features, group, states);
    }
  }

  template <class Features, class States>
  VICINAL_INLINE auto summarize(const Features& features, const Group& group, const States& states) const {
    const Op local = op;
    Value gradients[Features::slots];
    features.each_slot([&](int slot) VICINAL_HOT { gradients[slot] = 1; });
    if (!Op::reads_gradients && layout.operand[gradient].data != nullptr) {
      features.template read<Value>(gradient, group,
                                    [&](int slot, Value value) VICINAL_HOT { gradients[slot] = value; });
    }
    StructOfArrays<typename Op::Summary, Features::slots> own;
    features.each_slot([&](int slot)
                           VICINAL_HOT { own.set(slot, local.summarize(states.get(slot), gradients[slot])); });
    return own;
  }

 private:
  template <class Features, class States>
  VICINAL_INLINE void write_winners(const Features& features, const Group& group, const States& states) const {
    const Position* const order = chunks.groups.state->order;
    const Position length = chunks.groups.sizes.length;
    features.template write<std::int64_t>(winners, group, [&](int slot) VICINAL_HOT -> std::int64_t {
      const Position rank = states.get(slot).rank;
      if (rank == no_position || group.size == 0) return length;
      if (by_entry && rank > 0) return rank - 1 - group.line * length;
      return (order != nullptr ? order[group.start + rank] : group.start + rank) - group.line * length;
    });
  }
};

}  // namespace vicinal::detail::scatter
