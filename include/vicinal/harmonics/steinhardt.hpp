#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <vector>

#include <vicinal/harmonics/arguments.hpp>

/// \file
/// Steinhardt's bond-orientational order. With q_lm the mean of the complex orthonormal Y_lm over a row's bonds, and S
/// the sum of |q_lm|^2 over m:
///
///     q_l = sqrt(4 pi S / (2l + 1))        w_l = sum of 3j(l l l; m1 m2 m3) q_lm1 q_lm2 q_lm3 / S^1.5

namespace vicinal {

/// The options of steinhardt_order().
struct SteinhardtOptions {
  double shortest_bond = 0;  ///< A vector up to this length is no bond.
};

/// The result of steinhardt_order.
template <class MemorySpace>
struct SteinhardtOrder {
  Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace> q, w;  ///< (rows, degrees), in the order given.
  Kokkos::View<std::int64_t*, MemorySpace> bonds;                 ///< (rows), how many each has.
};

namespace detail {

template <class Exec>
struct CompiledSteinhardt {
  static SteinhardtOrder<typename Exec::memory_space> run(const Exec& exec, const EdgeVectors& edges,
                                                          const std::vector<int>& degrees,
                                                          const SteinhardtOptions& options);
};

}  // namespace detail

/// q_l and the normalised w_l of each row of `edges`, which hold doubles, for degrees from 0 to
/// highest_harmonic_degree. Allocates, synchronises `exec`, and throws on any fault.
///
/// A vector that is zero, or a millionth of its row's longest or less, has no direction and is no bond. A row without
/// bonds has q = w = 0. Where q < 1e-4, w would be a ratio of rounding errors, and is 0.
template <ExecutionSpace Exec>
SteinhardtOrder<typename Exec::memory_space> steinhardt_order(const Exec& exec, const EdgeVectors& edges,
                                                              const std::vector<int>& degrees,
                                                              const SteinhardtOptions& options = {}) {
  return detail::CompiledSteinhardt<Exec>::run(exec, edges, degrees, options);
}

}  // namespace vicinal
