#pragma once

#include <Kokkos_Core.hpp>

#include "../../core/hardware/exponential.hpp"
#include "operation.hpp"
#include "sum.hpp"

namespace vicinal::detail::scatter {

/// log(sum(exp(value))), in one pass with one exponential for each member.
template <class Real>
struct LogSumExp : Operation<Real> {
  static constexpr bool has_two_passes = true;

  /// The sum of exp(value - origin). The origin is a member within 1 of the largest. If it followed every new largest
  /// member, the errors of rescaling would pile up over rising values.
  struct State {
    Real origin = -infinite<Real>;
    double sum = 0;
    using Fields = FieldList<&State::origin, &State::sum>;
  };

  VICINAL_INLINE State add(State state, Member<Real> member) const {
    const Real step = difference(member.value, state.origin);
    const bool moves = step > 1;
    const Real factor = exponential(choose(moves, -step, step));
    return {choose(moves, member.value, state.origin),
            state.sum * choose<Real>(moves, factor, 1) + choose<Real>(moves, 1, factor)};
  }

  VICINAL_INLINE State merge(State a, State b) const {
    const Real step = difference(b.origin, a.origin);
    const bool moves = step > 0;
    const Real factor = exponential(-Kokkos::fabs(step));
    return {choose(moves, b.origin, a.origin), choose(moves, a.sum, b.sum) * factor + choose(moves, b.sum, a.sum)};
  }

  /// The state of members that are cheap to read twice: first their maximum, and then their sum. reduce(op) returns
  /// their state under another operation. A CPU is bound by the chain of dependent steps in add(), and this halves it.
  template <class Reduce>
  VICINAL_INLINE State in_two_passes(const Reduce& reduce) const {
    const Real origin = reduce(Largest{}).value;
    // With an infinite maximum the sum only has to detect NaN, which it does from any finite origin.
    const bool finite = Kokkos::fabs(origin) < infinite<Real>;
    const double sum = reduce(SumBelow{{}, finite ? origin : 0}).sum;
    return {origin, finite || Kokkos::isnan(sum) ? sum : 1};
  }

  VICINAL_INLINE Real result(State state, Position /*count*/) const { return state.origin + logarithm(state); }

  VICINAL_INLINE static Real logarithm(State state) { return Kokkos::log1p(static_cast<Real>(state.sum - 1)); }

 private:
  struct Largest {
    struct State {
      Real value = -infinite<Real>;
      using Fields = FieldList<&State::value>;
    };
    VICINAL_INLINE State add(State state, Member<Real> member) const { return merge(state, {member.value}); }
    VICINAL_INLINE State merge(State a, State b) const { return {b.value > a.value ? b.value : a.value}; }
  };

  struct SumBelow : Sum<Real> {
    Real origin;
    using State = typename Sum<Real>::State;
    VICINAL_INLINE State add(State state, Member<Real> member) const {
      return {state.sum + exponential(member.value - origin)};
    }
  };

  /// 0 for equal infinities.
  VICINAL_INLINE static Real difference(Real a, Real b) { return a == b ? 0 : a - b; }
};

/// Softmax or log-softmax. Multiplied by the group's gradient, the softmax is also the backward of logsumexp.
template <class Real>
struct Softmax : LogSumExp<Real> {
  static constexpr bool spreads = true;
  bool log = false;

  struct alignas(2 * sizeof(Real)) Summary {
    Real origin, norm;
    using Fields = FieldList<&Summary::origin, &Summary::norm>;
  };

  VICINAL_INLINE Summary summarize(typename LogSumExp<Real>::State state, Real gradient) const {
    const Real nan_unless_finite = state.origin * 0;
    return {state.origin + nan_unless_finite, log ? this->logarithm(state) : gradient / static_cast<Real>(state.sum)};
  }

  template <class F>
  VICINAL_INLINE void with_emit(const F& f) const {
    log ? f([](Summary s, Member<Real> member) VICINAL_HOT { return (member.value - s.origin) - s.norm; })
        : f([](Summary s, Member<Real> member) VICINAL_HOT { return exponential(member.value - s.origin) * s.norm; });
  }
};

/// The members' values are the results of the forward call.
template <class Real>
struct SoftmaxBackward : Sum<Real> {
  static constexpr bool spreads = true, reads_gradients = true;
  bool log = false;

  using State = typename Sum<Real>::State;

  struct Summary {
    Real sum;
    using Fields = FieldList<&Summary::sum>;
  };

  VICINAL_INLINE State add(State state, Member<Real> member) const {
    return {state.sum + double{member.gradient} * (log ? 1 : member.value)};
  }
  VICINAL_INLINE Summary summarize(State state, Real /*gradient*/) const { return {static_cast<Real>(state.sum)}; }

  template <class F>
  VICINAL_INLINE void with_emit(const F& f) const {
    log ? f([](Summary s, Member<Real> member)
                VICINAL_HOT { return member.gradient - exponential(member.value) * s.sum; })
        : f([](Summary s, Member<Real> member) VICINAL_HOT { return member.value * (member.gradient - s.sum); });
  }
};

}  // namespace vicinal::detail::scatter
