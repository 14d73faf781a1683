#pragma once

#include <cstdint>

#include "operation.hpp"

namespace vicinal::detail::scatter {

template <class Real>
struct Sum : Operation<Real> {
  bool mean = false;

  struct State {
    double sum = 0;
    using Fields = FieldList<&State::sum>;
  };

  VICINAL_INLINE State add(State state, Member<Real> member) const { return {state.sum + member.value}; }
  VICINAL_INLINE State merge(State a, State b) const { return {a.sum + b.sum}; }
  VICINAL_INLINE Real result(State state, Position count) const {
    return static_cast<Real>(mean ? state.sum / count : state.sum);
  }
};

/// Sums the high and the low 32 bits of the values separately, so that neither sum can overflow.
template <>
struct Sum<std::int64_t> : Operation<std::int64_t> {
  bool mean = false;

  struct State {
    std::int64_t high = 0;
    std::uint64_t low = 0;
    using Fields = FieldList<&State::high, &State::low>;
  };

  VICINAL_INLINE State add(State state, Member<Value> member) const {
    return merge(state, {member.value >> 32, static_cast<std::uint32_t>(member.value)});
  }
  VICINAL_INLINE State merge(State a, State b) const { return {a.high + b.high, a.low + b.low}; }

  VICINAL_INLINE Value result(State state, Position count) const {
    auto [high, low] = carried(state);
    if (mean) {
      const std::int64_t remainder = (high % count + count) % count;
      high = (high - remainder) / count;
      low = (static_cast<std::uint64_t>(remainder) << 32 | low) / count;
    }
    return static_cast<Value>(static_cast<std::uint64_t>(high) << 32 | low);
  }

  VICINAL_INLINE bool overflows(State state) const {
    return !mean && carried(state).high != static_cast<std::int32_t>(carried(state).high);
  }

 private:
  VICINAL_INLINE static State carried(State state) {
    return {state.high + static_cast<std::int64_t>(state.low >> 32), state.low & UINT32_MAX};
  }
};

}  // namespace vicinal::detail::scatter
