#pragma once

#include <cstdint>

#include "features.hpp"
#include "operations/operation.hpp"

namespace vicinal::detail::scatter {

/// An operation with its arrays, and where the states of groups and of their pieces go.
template <class Op>
struct Results {
  using Value = typename Op::Value;
  using State = typename Op::State;

  Op op;
  Layout layout;
  Value fill;
  bool combine;
  State* partials;  ///< (chunks, features): the states of the pieces of long groups.

  template <class Features>
  VICINAL_INLINE State& partial(const Features& features, Position chunk, int slot) const {
    return partials[chunk * layout.features.size() + features.feature() + slot];
  }

  template <class Features, class States>
  VICINAL_INLINE void store_partials(const Features& features, Position chunk, const States& states) const {
    features.each_slot([&](int slot) VICINAL_HOT { partial(features, chunk, slot) = states.get(slot); });
  }

  /// Writes a group's results, or the fill if it is empty. With `combine`, the old values are first added to the
  /// states.
  template <class Features, class States>
  VICINAL_INLINE void write_values(const Features& features, const Group& group, States& states,
                                   const Status& status) const {
    const Op local = op;
    const bool empty = group.size == 0;
    if (combine && empty) return;
    if (combine) {
      features.template read<Value>(output, group, [&](int slot, Value old) VICINAL_HOT {
        states.set(slot, local.add(states.get(slot), {old, 0, no_position}));
      });
    }
    const Position count = group.size + (combine || empty ? 1 : 0);
    features.template write<Value>(output, group, [&, filler = fill](int slot) VICINAL_HOT {
      return empty ? filler : local.result(states.get(slot), count);
    });
    if constexpr (Op::can_overflow) {
      if (overflows(features, states, count)) status.record_offender(Fault::result_overflow, group.number);
    }
  }

 private:
  template <class Features, class States>
  VICINAL_INLINE bool overflows(const Features& features, const States& states, Position count) const {
    bool any = false;
    features.each_slot([&](int slot) VICINAL_HOT {
      const Value result = op.result(states.get(slot), count);
      any |= op.overflows(states.get(slot)) || !fits(layout.operand[output].storage, result);
    });
    return any;
  }
};

}  // namespace vicinal::detail::scatter
