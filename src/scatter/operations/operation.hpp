#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "../groups.hpp"
#include "../struct_of_arrays.hpp"

// The interface of an operation. It works on one feature of one group, and knows nothing of groupings. Sums of floats
// are accumulated in double.
//   State                         the reduction of some of the members; a default State is that of none
//   add(state, member)            the state with one more member, whose rank is above those before
//   merge(a, b)                   the state of the union of two sets of members
//   result(state, count)          the group's result
// An operation that `spreads` writes a value for each member rather than for the group. It also has:
//   Summary                       what the members need to know of their group
//   summarize(state, gradient)    `gradient` is the group's, or 1 if none was passed
//   with_emit(f)                  calls f(emit), where emit(summary, member) gives a member's value. Branches that are
//                                 the same for all members go outside emit, so that loops over it vectorise.
namespace vicinal::detail::scatter {

template <class Value>
struct Member {
  Value value;
  Value gradient;  ///< For an operation that reads_gradients.
  Position rank;   ///< The member's position in its group.
};

template <class Real>
inline constexpr Real infinite = Kokkos::Experimental::infinity_v<Real>;

/// The base of all operations, with the defaults of their traits. An operation that
///   reads_gradients    takes a gradient for each member
///   has_winner         has the `rank` of the winning member in its State
///   has_two_passes     has in_two_passes(reduce), which a CPU uses for one feature
template <class T>
struct Operation {
  using Value = T;
  static constexpr bool spreads = false, may_reduce = false, reads_gradients = false, has_winner = false,
                        has_two_passes = false;
  static constexpr bool exact = std::is_integral_v<T>;  ///< Whether any order of merges gives the same bits.

  /// Whether the result does not fit a Value.
  template <class State>
  VICINAL_INLINE bool overflows(const State& /*state*/) const {
    return false;
  }
};

/// A spreading operation that can instead write the result() of the reduction that it builds on, as a call asks. On a
/// CPU, that saves compiling the loops of the reduction twice.
template <class Op>
struct SpreadsOrReduces : Op {
  static constexpr bool may_reduce = true;
};

}  // namespace vicinal::detail::scatter
