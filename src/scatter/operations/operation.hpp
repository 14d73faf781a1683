#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "../groups.hpp"
#include "../struct_of_arrays.hpp"

// An operation works on one feature of one group, and knows nothing of groupings. Floats are accumulated in double.
//   State                         what is known of some members; by default of none
//   add(state, member)            with one more member, whose rank is above those before
//   merge(a, b)                   of two sets of members
//   result(state, count)
// One that `spreads` gives each member a value instead of the group. In place of result() it has:
//   Summary                       what the members need to know of their group
//   summarize(state, gradient)    `gradient` is the group's, or 1 if none was passed
//   with_emit(f)                  calls f(emit), where emit(summary, member) gives that value. Choices that hold for
//                                 all members are made out here, where they cannot stop a loop from vectorising.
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

}  // namespace vicinal::detail::scatter
