#pragma once

#include <cstdint>

#include "chunks.hpp"
#include "features.hpp"
#include "results.hpp"

namespace vicinal::detail::scatter {

/// What the kernels of a walk over groups need: the operation, its arrays, and the grouping.
template <class Op>
struct Job : Results<Op> {
  using Value = typename Op::Value;
  using State = typename Op::State;
  using Results<Op>::op;

  Layout layout;
  Chunks chunks;
  bool reduces;               ///< Whether the call wants a result for each group.
  char* summaries = nullptr;  ///< (groups, features), if permuted entries are to be written by an EmitInOrder.
  Position slab_limit = 0;    ///< ReduceSlab takes permuted entries if no group is longer than this.
  bool by_entry = false;      ///< Set for StreamEntries, whose states hold an entry's number plus 1 as a rank.

  VICINAL_INLINE bool spreads() const { return Op::spreads && !(Op::may_reduce && reduces); }
  VICINAL_INLINE bool takes_slabs() const { return slab_limit > 0 && chunks.groups.state->longest <= slab_limit; }
  VICINAL_INLINE bool keeps_summaries() const { return summaries != nullptr && chunks.groups.state->permuted != 0; }

  VICINAL_INLINE State* partials() const { return reinterpret_cast<State*>(chunks.groups.partials); }

  /// For the pieces of long groups, the partials have the shape (places, features).
  template <class Features>
  VICINAL_INLINE State& partial(const Features& features, Position place, int slot) const {
    return partials()[place * layout.features.size() + features.feature() + slot];
  }

  template <class Features, class States>
  VICINAL_INLINE void store_partials(const Features& features, Position place, const States& states) const {
    features.each_slot([&](int slot) VICINAL_HOT { partial(features, place, slot) = states.get(slot); });
  }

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
    if (this->write(features.values(output, group), layout.operand[output].storage, group.size, states)) {
      chunks.groups.status.record_offender(Fault::result_overflow, group.number);
    }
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
      features.values(gradient, group).template read<Value>([&](int slot, Value value) VICINAL_HOT {
        gradients[slot] = value;
      });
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
    features.values(winners, group).template write<std::int64_t>([&](int slot) VICINAL_HOT -> std::int64_t {
      const Position rank = states.get(slot).rank;
      if (rank == no_position || group.size == 0) return length;
      if (by_entry && rank > 0) return rank - 1 - group.line * length;
      return (order != nullptr ? order[group.start + rank] : group.start + rank) - group.line * length;
    });
  }
};

}  // namespace vicinal::detail::scatter
