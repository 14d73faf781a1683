#pragma once

#include <cstdint>

#include "features.hpp"
#include "operations/operation.hpp"
#include "pieces.hpp"

namespace vicinal::detail::scatter {

/// An operation with its arrays, and what becomes of a group's state once that is complete.
template <class Op>
struct Job {
  using Value = typename Op::Value;
  using State = typename Op::State;

  Op op;
  Layout layout;
  Cells cells;
  Value fill;
  bool combine;
  Position* arrivals;         ///< (tiles, cells), all zero between walks.
  State* partials;            ///< (cells, features)
  char* summaries = nullptr;  ///< (groups, features), if permuted entries are to be written by an EmitInOrder.
  Position slab_limit = 0;    ///< The longest group with which permuted entries are left to ReduceSlab.
  bool by_entry = false;      ///< Whether any rank above 0 is really the number of an entry, plus 1.

  template <class Features>
  VICINAL_INLINE State& partial(const Features& features, Position cell, int slot) const {
    return partials[cell * layout.features.size() + features.feature() + slot];
  }

  template <class Features, class States>
  VICINAL_INLINE void store_partials(const Features& features, Position cell, const States& states) const {
    features.each_slot([&](int slot) VICINAL_HOT { partial(features, cell, slot) = states.get(slot); });
  }

  VICINAL_INLINE bool takes_slabs() const { return slab_limit > 0 && cells.groups.state->longest <= slab_limit; }
  VICINAL_INLINE bool keeps_summaries() const { return summaries != nullptr && cells.groups.state->permuted != 0; }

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
    const Op local = op;
    const bool empty = group.size == 0;
    if (!combine || !empty) {
      if (combine) {
        features.template read<Value>(output, group, [&](int slot, Value old) VICINAL_HOT {
          states.set(slot, local.add(states.get(slot), {old, 0, no_position}));
        });
      }
      const Position count = group.size + (combine || empty ? 1 : 0);
      features.template write<Value>(output, group, [&, filler = fill](int slot) VICINAL_HOT {
        return empty ? filler : local.result(states.get(slot), count);
      });
      if constexpr (Op::can_overflow) check_fit(features, group, states, count);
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
      features.template read<Value>(gradient, group,
                                    [&](int slot, Value value) VICINAL_HOT { gradients[slot] = value; });
    }
    Columns<typename Op::Summary, Features::slots> own;
    features.each_slot([&](int slot)
                           VICINAL_HOT { own.set(slot, local.summarize(states.get(slot), gradients[slot])); });
    return own;
  }

 private:
  template <class Features, class States>
  VICINAL_INLINE void check_fit(const Features& features, const Group& group, const States& states,
                                Position count) const {
    const bool narrow = layout.operand[output].storage == Storage::int32;
    bool overflows = false;
    features.each_slot([&](int slot) VICINAL_HOT {
      const Value result = op.result(states.get(slot), count);
      overflows |= op.overflows(states.get(slot)) || (narrow && result != static_cast<std::int32_t>(result));
    });
    if (overflows) cells.groups.status.record_offender(Fault::result_overflow, group.number);
  }

  template <class Features, class States>
  VICINAL_INLINE void write_winners(const Features& features, const Group& group, const States& states) const {
    const Position* const order = cells.groups.state->order;
    const Position length = cells.groups.sizes.length;
    features.template write<std::int64_t>(winners, group, [&](int slot) VICINAL_HOT -> std::int64_t {
      const Position rank = states.get(slot).rank;
      if (rank == no_position || group.size == 0) return length;
      if (by_entry && rank > 0) return rank - 1 - group.line * length;
      return (order != nullptr ? order[group.start + rank] : group.start + rank) - group.line * length;
    });
  }
};

}  // namespace vicinal::detail::scatter
