#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "columns.hpp"
#include "exponential.hpp"
#include "groups.hpp"

// The reductions, each for one feature of one group. They know nothing of groupings or hardware. Each has:
//   State                    what is known of some members; by default of none
//   add(state, member)       with one more member, whose rank is above those before
//   merge(a, b)              of two sets of members
//   result(state, count)
// Floats are accumulated in double.
namespace vicinal::detail::scatter {

template <class Value>
struct Member {
  Value value;
  Value gradient;  ///< For an operation that reads_gradients.
  Position rank;   ///< In its group.
};

template <class Real>
inline constexpr Real infinite = Kokkos::Experimental::infinity_v<Real>;

/// The defaults of what kernels ask of an operation.
template <class T>
struct Operation {
  using Value = T;
  static constexpr bool spreads = false, reads_gradients = false, has_winner = false, can_overflow = false,
                        has_two_passes = false;
  static constexpr bool exact = std::is_integral_v<T>;  ///< Whether any order of merges gives the same bits.
};

template <class Real>
struct Sum : Operation<Real> {
  bool mean = false;

  struct State {
    double sum = 0;
    using Fields = Members<&State::sum>;
  };

  VICINAL_INLINE State add(State state, Member<Real> member) const { return {state.sum + member.value}; }
  VICINAL_INLINE State merge(State a, State b) const { return {a.sum + b.sum}; }
  VICINAL_INLINE Real result(State state, Position count) const {
    return static_cast<Real>(mean ? state.sum / count : state.sum);
  }
};

/// Adds up the two halves of each value apart, which is exact.
template <>
struct Sum<std::int64_t> : Operation<std::int64_t> {
  static constexpr bool can_overflow = true;
  bool mean = false;

  struct State {
    std::int64_t high = 0;
    std::uint64_t low = 0;
    using Fields = Members<&State::high, &State::low>;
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

/// The maximum, or the minimum as the maximum of the mirrored values.
template <class Value>
struct Extremum : Operation<Value> {
  static constexpr bool has_winner = true, exact = true, integers = std::is_integral_v<Value>;
  Value mirror;

  explicit Extremum(bool minimum) : mirror(minimum ? -1 : integers ? 0 : 1) {}

  /// If no member is above the lowest value then the first wins, so an empty state may pose as that.
  struct State {
    Value best = lowest();
    Position rank = 0;
    using Fields = Members<&State::best, &State::rank>;
  };

  VICINAL_INLINE State add(State state, Member<Value> member) const {
    const Value value = mirrored(member.value);
    const bool wins = beats(value, state.best);
    return {choose(wins, value, state.best), choose(wins, member.rank, state.rank)};
  }
  VICINAL_INLINE State merge(State a, State b) const {
    const bool wins = beats(b.best, a.best) | (!beats(a.best, b.best) & (b.rank < a.rank));
    return {choose(wins, b.best, a.best), choose(wins, b.rank, a.rank)};
  }
  VICINAL_INLINE Value result(State state, Position /*count*/) const { return mirrored(state.best); }

  VICINAL_INLINE bool changes(State state, Member<Value> member) const {
    return beats(mirrored(member.value), state.best);
  }

  /// NaN beats every number.
  VICINAL_INLINE static bool beats(Value a, Value b) { return !(a <= b) & (b == b); }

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

/// Welford's update, on the differences from a member, so that a large mean costs no digits.
template <class Real>
struct Variance : Operation<Real> {
  bool root = false;
  int correction = 0;

  struct State {
    double origin = 0, count = 0;
    double offset = 0;   ///< Of the mean from the origin.
    double squares = 0;  ///< Of the deviations from the mean, summed.
    using Fields = Members<&State::origin, &State::count, &State::offset, &State::squares>;
  };

  VICINAL_INLINE State add(State state, Member<Real> member) const {
    const double origin = state.count == 0 ? member.value : state.origin, count = state.count + 1;
    const double deviation = (member.value - origin) - state.offset, step = deviation * reciprocal(count);
    return {origin, count, state.offset + step, state.squares + deviation * (deviation - step)};
  }

  /// The formula of Chan, Golub and LeVeque.
  VICINAL_INLINE State merge(State a, State b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const double count = a.count + b.count, gap = (b.origin - a.origin) + (b.offset - a.offset);
    const double step = gap * (b.count * reciprocal(count));
    return {a.origin, count, a.offset + step, a.squares + b.squares + gap * (step * a.count)};
  }

  VICINAL_INLINE Real result(State state, Position /*count*/) const {
    const double variance = state.squares / divisor(state);
    return static_cast<Real>(root ? Kokkos::sqrt(variance) : variance);
  }

  VICINAL_INLINE double divisor(State state) const { return state.count > correction ? state.count - correction : 1; }

 private:
  /// A GPU's division spends most of its time on cases that a count cannot be.
  VICINAL_INLINE static double reciprocal(double count) {
#ifdef __CUDA_ARCH__
    double rough;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(count));
    const double error = Kokkos::fma(-count, rough, 1.);
    return Kokkos::fma(rough, Kokkos::fma(error, error, error), rough);
#else
    return 1 / count;
#endif
  }
};

/// One pass with one exponential a member.
template <class Real>
struct LogSumExp : Operation<Real> {
  static constexpr bool has_two_passes = true;

  /// The sum of exp(value - origin). The origin is a member within 1 of the largest. If it followed every new largest
  /// member, the errors of rescaling would pile up over rising values.
  struct State {
    Real origin = -infinite<Real>;
    double sum = 0;
    using Fields = Members<&State::origin, &State::sum>;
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

  /// The same for members that are cheap to read twice, where reduce(op) gives their state under another reduction. A
  /// CPU is bound by the long chain of steps in add(), and this one is half as long.
  template <class Reduce>
  VICINAL_INLINE State in_two_passes(const Reduce& reduce) const {
    const Real origin = reduce(Largest{}).value;
    // Below an infinite origin only NaN matters, which any finite one lets through.
    const bool finite = Kokkos::fabs(origin) < infinite<Real>;
    const double sum = reduce(SumBelow{{}, finite ? origin : 0}).sum;
    return {origin, finite || sum != sum ? sum : 1};
  }

  VICINAL_INLINE Real result(State state, Position /*count*/) const { return state.origin + logarithm(state); }

  VICINAL_INLINE static Real logarithm(State state) { return Kokkos::log1p(static_cast<Real>(state.sum - 1)); }

 private:
  struct Largest {
    struct State {
      Real value = -infinite<Real>;
      using Fields = Members<&State::value>;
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

}  // namespace vicinal::detail::scatter
