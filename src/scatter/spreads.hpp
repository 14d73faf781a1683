#pragma once

#include "product.hpp"
#include "reductions.hpp"

// Operations that reduce a group and then give each member a value. In place of result(), each has:
//   Summary                       what the members need to know of their group
//   summarize(state, gradient)    `gradient` is the group's, or 1 if none was passed
//   with_emit(f)                  calls f(emit), where emit(summary, member) gives that value. Choices that hold for
//                                 all members are made out here, where they cannot stop a loop from vectorising.
namespace vicinal::detail::scatter {

/// Times the group's gradient, this is also the backward of logsumexp.
template <class Real>
struct Softmax : LogSumExp<Real> {
  static constexpr bool spreads = true;
  bool log = false;

  struct alignas(2 * sizeof(Real)) Summary {
    Real origin, norm;
    using Fields = Members<&Summary::origin, &Summary::norm>;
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
    using Fields = Members<&Summary::sum>;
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

template <class Real>
struct VarianceBackward : Variance<Real> {
  static constexpr bool spreads = true;

  struct Summary {
    double origin, offset, slope;
    using Fields = Members<&Summary::origin, &Summary::offset, &Summary::slope>;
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

/// The gradient is one more factor, and each member takes its own out again.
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
