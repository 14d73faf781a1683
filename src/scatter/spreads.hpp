#pragma once

#include "product.hpp"
#include "reductions.hpp"

// Operations that reduce a group and then give each member a value. In place of result(), each has:
//   Summary                       what the members need to know of their group
//   summarize(state, gradient)    `gradient` is the group's, or 1 if none was passed
//   emit(summary, member)
namespace vicinal::detail::scatter {

/// Times the group's gradient, this is also the backward of logsumexp.
template <class Real>
struct Softmax : LogSumExp<Real> {
  static constexpr bool spreads = true;
  bool log = false;

  struct Summary {
    Real origin, norm;
    using Fields = Members<&Summary::origin, &Summary::norm>;
  };

  VICINAL_INLINE Summary summarize(typename LogSumExp<Real>::State state, Real gradient) const {
    const Real nan_unless_finite = state.origin * 0;
    return {state.origin + nan_unless_finite, log ? this->logarithm(state) : gradient / static_cast<Real>(state.sum)};
  }

  VICINAL_INLINE Real emit(Summary summary, Member<Real> member) const {
    const Real step = member.value - summary.origin;
    return log ? step - summary.norm : exponential(step) * summary.norm;
  }
};

/// The members' values are the results of the forward call.
template <class Real>
struct SoftmaxBackward : Sum<Real> {
  static constexpr bool spreads = true, reads_gradients = true;
  bool log = false;

  using State = typename Sum<Real>::State;
  using Summary = State;

  VICINAL_INLINE State add(State state, Member<Real> member) const {
    return {state.sum + double{member.gradient} * (log ? 1 : member.value)};
  }
  VICINAL_INLINE Summary summarize(State state, Real /*gradient*/) const { return state; }

  VICINAL_INLINE Real emit(Summary summary, Member<Real> member) const {
    const auto sum = static_cast<Real>(summary.sum);
    return log ? member.gradient - exponential(member.value) * sum : member.value * (member.gradient - sum);
  }
};

template <class Real>
struct VarianceBackward : Variance<Real> {
  static constexpr bool spreads = true;

  struct Summary {
    double origin, offset, slope;
    using Fields = Members<&Summary::origin, &Summary::offset, &Summary::slope>;
  };

  VICINAL_INLINE Summary summarize(typename Variance<Real>::State state, Real gradient) const {
    const double divisor = this->divisor(state), deviations = this->deviations(state);
    const double slope = !this->root ? 2 / divisor : deviations == 0 ? 0 : 1 / Kokkos::sqrt(divisor * deviations);
    return {state.origin, this->offset(state), slope * gradient};
  }

  VICINAL_INLINE Real emit(Summary summary, Member<Real> member) const {
    return static_cast<Real>(((member.value - summary.origin) - summary.offset) * summary.slope);
  }
};

/// The gradient is one more factor, and each member takes its own out again.
template <class Real>
struct ProductBackward : Product<Real> {
  static constexpr bool spreads = true;

  using Summary = typename Product<Real>::State;

  VICINAL_INLINE Summary summarize(Summary state, Real gradient) const { return this->merge(state, this->factor(gradient)); }

  VICINAL_INLINE Real emit(Summary all, Member<Real> member) const {
    const Summary own = this->factor(member.value);
    return static_cast<Real>(this->value(this->rescaled(
        {all.fraction / own.fraction, all.scale - own.scale, all.zeros - own.zeros, all.infinities - own.infinities})));
  }
};

}  // namespace vicinal::detail::scatter
