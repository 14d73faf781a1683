#pragma once

#include <Kokkos_Core.hpp>

#include "operation.hpp"

namespace vicinal::detail::scatter {

/// Welford's update, on the differences from a member, so that a large mean costs no digits.
template <class Real>
struct Variance : Operation<Real> {
  bool root = false;
  int correction = 0;

  struct State {
    double origin = 0, count = 0;
    double offset = 0;   ///< Of the mean from the origin.
    double squares = 0;  ///< Of the deviations from the mean, summed.
    using Fields = FieldList<&State::origin, &State::count, &State::offset, &State::squares>;
  };

  VICINAL_INLINE State add(State state, Member<Real> member) const {
    const double origin = state.count == 0 ? member.value : state.origin, count = state.count + 1;
    const double deviation = (member.value - origin) - state.offset, step = deviation * reciprocal_of_count(count);
    return {origin, count, state.offset + step, state.squares + deviation * (deviation - step)};
  }

  /// The formula of Chan, Golub and LeVeque.
  VICINAL_INLINE State merge(State a, State b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const double count = a.count + b.count, gap = (b.origin - a.origin) + (b.offset - a.offset);
    const double step = gap * (b.count * reciprocal_of_count(count));
    return {a.origin, count, a.offset + step, a.squares + b.squares + gap * (step * a.count)};
  }

  VICINAL_INLINE Real result(State state, Position /*count*/) const {
    const double variance = state.squares / divisor(state);
    return static_cast<Real>(root ? Kokkos::sqrt(variance) : variance);
  }

  VICINAL_INLINE double divisor(State state) const { return state.count > correction ? state.count - correction : 1; }
};

template <class Real>
struct VarianceBackward : Variance<Real> {
  static constexpr bool spreads = true;

  struct Summary {
    double origin, offset, slope;
    using Fields = FieldList<&Summary::origin, &Summary::offset, &Summary::slope>;
  };

  VICINAL_INLINE Summary summarize(typename Variance<Real>::State state, Real gradient) const {
    const double divisor = this->divisor(state);
    const double slope = !this->root          ? 2 / divisor
                         : state.squares == 0 ? 0
                                              : 1 / (Kokkos::sqrt(divisor) * Kokkos::sqrt(state.squares));
    return {state.origin, state.offset, slope * gradient};
  }

  template <class F>
  VICINAL_INLINE void with_emit(const F& f) const {
    f([](Summary s, Member<Real> member)
          VICINAL_HOT { return static_cast<Real>(((member.value - s.origin) - s.offset) * s.slope); });
  }
};

}  // namespace vicinal::detail::scatter
