#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

#include <vicinal/core/array.hpp>

// Steinhardt's bond-orientational order. With q_lm the mean of the complex orthonormal Y_lm over a row's bonds, and S
// the sum of |q_lm|^2 over m:
//
//   q_l = sqrt(4 pi S / (2l + 1))        w_l = sum of 3j(l l l; m1 m2 m3) q_lm1 q_lm2 q_lm3 / S^1.5
namespace vicinal {

/// The result of steinhardt_order. Both are (rows, degrees), with the degrees in the order given.
template <class MemorySpace>
struct SteinhardtOrder {
  Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace> q, w;
};

namespace detail {

template <class Exec>
struct CompiledSteinhardt {
  static SteinhardtOrder<typename Exec::memory_space> run(const Exec& exec, const RealsIn& vectors,
                                                          const IntegersIn& offsets, const std::vector<int>& degrees);
};

}  // namespace detail

/// q_l and the normalised w_l of each row, for degrees from 0 to highest_degree. Row i is the entries from offsets(i)
/// up to offsets(i + 1) of `vectors`, which are (n, 3) doubles. Allocates, synchronises `exec`, and throws on any
/// fault.
///
/// A vector that is zero, or about a millionth of its row's longest or less, has no direction and is no bond. A row
/// without bonds has q = w = 0. Where q < 1e-4, w would be a ratio of rounding errors, and is 0.
template <ExecutionSpace Exec>
SteinhardtOrder<typename Exec::memory_space> steinhardt_order(const Exec& exec, const RealsIn& vectors,
                                                              const IntegersIn& offsets,
                                                              const std::vector<int>& degrees) {
  return detail::CompiledSteinhardt<Exec>::run(exec, vectors, offsets, degrees);
}

}  // namespace vicinal
