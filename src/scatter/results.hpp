#pragma once

#include "operations/operation.hpp"
#include "stored.hpp"

namespace vicinal::detail::scatter {

/// How the states of a reduction become its output. Every kernel that writes a group's result does so through this.
template <class Op>
struct Results {
  using Value = typename Op::Value;

  Op op;
  Value fill;
  bool combine;

  /// Writes the results of a group of `size` members to `out`, which is as a FewValues, or the fill if it is empty.
  /// With `combine`, the old values are first added to the states. Returns whether a result did not fit `storage`.
  template <class Out, class States>
  VICINAL_INLINE bool write(const Out& out, Storage storage, Position size, States& states) const {
    const Op local = op;
    const bool empty = size == 0;
    if (combine && empty) return false;
    if (combine) {
      out.template read<Value>([&](int slot, Value old) VICINAL_HOT {
        states.set(slot, local.add(states.get(slot), Member<Value>{old, 0, no_position}));
      });
    }
    const Position count = size + (combine || empty ? 1 : 0);
    bool overflows = false;
    out.template write<Value>([&, filler = fill](int slot) VICINAL_HOT {
      const Value result = empty ? filler : local.result(states.get(slot), count);
      overflows |= local.overflows(states.get(slot)) || !fits(storage, result);
      return result;
    });
    return overflows;
  }
};

}  // namespace vicinal::detail::scatter
