#pragma once

#include <cstdint>
#include <type_traits>

#include "../stored.hpp"
#include "operation.hpp"

namespace vicinal::detail::scatter {

/// The maximum, or the minimum as the maximum of the mirrored values: -x for reals, and ~x for integers. Of equal
/// values, that of the lowest rank wins.
template <class Value>
struct Extremum : Operation<Value> {
  static constexpr bool has_winner = true, exact = true, integers = std::is_integral_v<Value>;
  Value mirror;

  explicit Extremum(bool minimum) : mirror(minimum ? -1 : integers ? 0 : 1) {}

  /// The empty state has rank 0. That is also right if all members equal lowest(), since the first one then wins.
  struct State {
    Value best = lowest();
    Position rank = 0;
    using Fields = FieldList<&State::best, &State::rank>;
  };

  VICINAL_INLINE State add(State state, Member<Value> member) const {
    const Value value = mirrored(member.value);
    const bool wins = beats(value, state.best);
    return {choose(wins, value, state.best), choose(wins, member.rank, state.rank)};
  }
  VICINAL_INLINE State merge(State a, State b) const {
    const bool better = beats(b.best, a.best), worse = beats(a.best, b.best), earlier = b.rank < a.rank;
    const bool wins = better | (earlier & !worse);
    return {choose(wins, b.best, a.best), choose(wins, b.rank, a.rank)};
  }
  VICINAL_INLINE Value result(State state, Position /*count*/) const { return mirrored(state.best); }

  VICINAL_INLINE bool changes(State state, Member<Value> member) const {
    return beats(mirrored(member.value), state.best);
  }

  /// NaN beats every number.
  VICINAL_INLINE static bool beats(Value a, Value b) {
    const bool number = !is_nan(b);
    return !(a <= b) & number;
  }

  VICINAL_INLINE static constexpr Value lowest() {
    if constexpr (integers) {
      return INT64_MIN;
    } else {
      return -infinite<Value>;
    }
  }

  VICINAL_INLINE Value mirrored(Value value) const {
    if constexpr (integers) {
      return value ^ mirror;
    } else {
      return value * mirror;
    }
  }
};

}  // namespace vicinal::detail::scatter
