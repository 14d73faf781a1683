#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "operation.hpp"

namespace vicinal::detail::scatter {

/// Members are not multiplied in order, so a plain product could overflow on the way to a result that does not. This
/// one keeps its own exponent. It counts zeros and infinities apart, so that the backward can divide any member out.
template <class Real>
struct Product : Operation<Real> {
  struct State {
    double fraction = 1;  ///< Within 2^-256 and 2^256 in size.
    double scale = 0;     ///< The power of 2^512 that goes with it.
    double zeros = 0, infinities = 0;
    using Fields = FieldList<&State::fraction, &State::scale, &State::zeros, &State::infinities>;
  };

  VICINAL_INLINE State add(State state, Member<Real> member) const { return merge(state, factor(member.value)); }

  VICINAL_INLINE State merge(State a, State b) const {
    return rescaled({a.fraction * b.fraction, a.scale + b.scale, a.zeros + b.zeros, a.infinities + b.infinities});
  }

  VICINAL_INLINE Real result(State state, Position /*count*/) const { return static_cast<Real>(value(state)); }

  VICINAL_INLINE static State factor(Real member) {
    // NaN counts as zero times infinity.
    const bool zero = !(Kokkos::fabs(member) > 0), endless = !(Kokkos::fabs(member) < infinite<Real>);
    const State state = {(zero | endless) ? Kokkos::copysign(Real{1}, member) : member, 0, zero ? 1. : 0.,
                         endless ? 1. : 0.};
    return sizeof(Real) == 4 ? state : rescaled(rescaled(state));
  }

  VICINAL_INLINE static State rescaled(State state) {
    const bool large = Kokkos::fabs(state.fraction) > 0x1p256, small = Kokkos::fabs(state.fraction) < 0x1p-256;
    state.fraction *= large ? 0x1p-512 : small ? 0x1p512 : 1.;
    state.scale += large ? 1. : small ? -1. : 0.;
    return state;
  }

  VICINAL_INLINE static double value(State state) {
    const double special =
        state.fraction * (state.zeros > 0 ? 0. : 1.) * (state.infinities > 0 ? infinite<double> : 1.);
    const double step = state.scale > 0 ? 0x1p512 : 0x1p-512, steps = Kokkos::fabs(state.scale);
    return special * (steps >= 1 ? step : 1.) * (steps >= 2 ? step : 1.) * (steps >= 3 ? step : 1.);
  }
};

/// Multiplies modulo 2^64, and also in double. The two differ widely if the true product overflows.
template <>
struct Product<std::int64_t> : Operation<std::int64_t> {
  struct State {
    std::uint64_t wrapped = 1;
    double rough = 1;
    using Fields = FieldList<&State::wrapped, &State::rough>;
  };

  VICINAL_INLINE State add(State state, Member<Value> member) const {
    return merge(state, {static_cast<std::uint64_t>(member.value), static_cast<double>(member.value)});
  }
  VICINAL_INLINE State merge(State a, State b) const {
    const double rough = a.rough * b.rough;
    return {a.wrapped * b.wrapped, Kokkos::fabs(rough) > 0x1p100 ? 0x1p100 : rough};
  }
  VICINAL_INLINE Value result(State state, Position /*count*/) const { return static_cast<Value>(state.wrapped); }
  VICINAL_INLINE bool overflows(State state) const {
    return Kokkos::fabs(state.rough - static_cast<double>(result(state, 0))) > 0x1p62;
  }
};

/// A member's gradient is the group's gradient times the product of all members, divided by that member.
template <class Real>
struct ProductBackward : Product<Real> {
  static constexpr bool spreads = true;

  using Base = Product<Real>;
  using Summary = typename Base::State;

  VICINAL_INLINE Summary summarize(Summary state, Real gradient) const {
    return this->merge(state, this->factor(gradient));
  }

  template <class F>
  VICINAL_INLINE void with_emit(const F& f) const {
    f([](Summary all, Member<Real> member) VICINAL_HOT {
      const Summary own = Base::factor(member.value);
      const Summary others = {all.fraction / own.fraction, all.scale - own.scale, all.zeros - own.zeros,
                              all.infinities - own.infinities};
      return static_cast<Real>(Base::value(Base::rescaled(others)));
    });
  }
};

}  // namespace vicinal::detail::scatter
