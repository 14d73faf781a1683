#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <tuple>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/harmonics/harmonics.hpp>

/// \file
/// One-line forms for vectors of shape (n, 3). Each returns new row-major Views, synchronises `exec`, and throws on any
/// fault.

namespace vicinal {

/// Which derivatives compute_harmonics stores beside the values.
struct HarmonicsDerivatives {
  bool gradients = false;  ///< The first derivatives by the vector's components.
  bool hessians = false;   ///< The second derivatives.
};

/// The result of compute_harmonics. A derivative that was not asked for is unallocated.
template <class Scalar, class MemorySpace>
struct HarmonicsResult {
  Kokkos::View<Scalar**, Kokkos::LayoutRight, MemorySpace> values;      ///< (n, M)
  Kokkos::View<Scalar***, Kokkos::LayoutRight, MemorySpace> gradients;  ///< (n, 3, M)
  Kokkos::View<Scalar****, Kokkos::LayoutRight, MemorySpace> hessians;  ///< (n, 3, 3, M)
};

/// The result of harmonics_sum_backward.
template <class Vectors, class Weights>
struct HarmonicsSumBackwardResult {
  Vectors vectors;  ///< (n, 3): the gradient by the vectors.
  Weights weights;  ///< The gradient by the weights, in their shape.
};

namespace detail {

/// A new row-major View with the value type of `Like`, and a rank for each extent.
template <class Like, class Exec, class... Extents>
auto new_reals(const Exec& exec, const char* label, Extents... extents) {
  using T = typename Like::non_const_value_type;
  using Types = std::tuple<T*, T**, T***, T****>;
  using Data = std::tuple_element_t<sizeof...(Extents) - 1, Types>;
  return uninitialized<Kokkos::View<Data, Kokkos::LayoutRight, typename Exec::memory_space>>(exec, label, extents...);
}

/// Calls run(status) with a status of its own, and throws what that holds afterwards.
template <class Exec, class Run>
void run_checked(const Exec& exec, const Run& run) {
  const auto report =
      uninitialized<Kokkos::View<StatusReport, typename Exec::memory_space>>(exec, "vicinal::harmonics::status");
  const Status status(report.data());
  status.clear(exec);
  run(status);
  status.check(exec);
}

}  // namespace detail

/// The harmonics of `vectors` (n, 3) and the `wanted` derivatives, as a HarmonicsResult in the type of the vectors.
/// Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec, RealView Vectors>
  requires(Vectors::rank() == 2)
auto compute_harmonics(const Exec& exec, const Harmonics& harmonics, const Vectors& vectors,
                       const HarmonicsDerivatives& wanted = {}) {
  const std::size_t n = vectors.extent(0), size = harmonics.size();
  HarmonicsResult<typename Vectors::non_const_value_type, typename Exec::memory_space> result;
  result.values = detail::new_reals<Vectors>(exec, "vicinal::harmonics::values", n, size);
  if (wanted.gradients)
    result.gradients = detail::new_reals<Vectors>(exec, "vicinal::harmonics::gradients", n, 3, size);
  if (wanted.hessians)
    result.hessians = detail::new_reals<Vectors>(exec, "vicinal::harmonics::hessians", n, 3, 3, size);
  detail::run_checked(exec, [&](Status status) {
    harmonics(exec, {vectors}, {result.values, result.gradients, result.hessians}, status);
  });
  return result;
}

/// The orthonormal real spherical harmonics of all degrees up to `l_max`, with shape (n, M) for M = (l_max + 1)^2.
template <ExecutionSpace Exec, RealView Vectors>
auto spherical_harmonics(const Exec& exec, const Vectors& vectors, Size l_max) {
  return compute_harmonics(exec, Harmonics(l_max), vectors).values;
}

/// The solid harmonics (n, M), which are the spherical ones of degree l times r^l.
template <ExecutionSpace Exec, RealView Vectors>
auto solid_harmonics(const Exec& exec, const Vectors& vectors, Size l_max) {
  return compute_harmonics(exec, Harmonics(l_max, HarmonicsOptions{true}), vectors).values;
}

/// As Harmonics::backward. Returns (n, 3).
template <ExecutionSpace Exec, RealView Vectors>
  requires(Vectors::rank() == 2)
auto harmonics_backward(const Exec& exec, const Harmonics& harmonics, const Vectors& vectors,
                        const RealsIn& values_gradient) {
  auto vectors_gradient =
      detail::new_reals<Vectors>(exec, "vicinal::harmonics::vectors_gradient", vectors.extent(0), 3);
  detail::run_checked(
      exec, [&](Status status) { harmonics.backward(exec, {vectors}, values_gradient, vectors_gradient, status); });
  return vectors_gradient;
}

/// As Harmonics::sum, over the rows that `offsets` give. Returns (rows, M) or (rows, channels, M).
template <ExecutionSpace Exec, RealView Vectors, RealView Weights>
  requires(Vectors::rank() == 2)
auto harmonics_sum(const Exec& exec, const Harmonics& harmonics, const Vectors& vectors, const IntegersIn& offsets,
                   const Weights& weights) {
  const std::int64_t rows = std::max<std::int64_t>(offsets.array.extent[0] - 1, 0);
  auto sums = [&] {
    if constexpr (Weights::rank() == 1) {
      return detail::new_reals<Vectors>(exec, "vicinal::harmonics::sums", rows, harmonics.size());
    } else {
      return detail::new_reals<Vectors>(exec, "vicinal::harmonics::sums", rows, weights.extent(1), harmonics.size());
    }
  }();
  detail::run_checked(exec, [&](Status status) { harmonics.sum(exec, {vectors, {}, offsets}, weights, sums, status); });
  return sums;
}

/// The same with each weight 1. Returns (rows, M).
template <ExecutionSpace Exec, RealView Vectors>
auto harmonics_sum(const Exec& exec, const Harmonics& harmonics, const Vectors& vectors, const IntegersIn& offsets) {
  using NoWeights = Kokkos::View<typename Vectors::non_const_value_type*, typename Exec::memory_space>;
  return harmonics_sum(exec, harmonics, vectors, offsets, NoWeights());
}

/// As Harmonics::sum_backward.
template <ExecutionSpace Exec, RealView Vectors, RealView Weights>
  requires(Vectors::rank() == 2)
auto harmonics_sum_backward(const Exec& exec, const Harmonics& harmonics, const Vectors& vectors,
                            const IntegersIn& offsets, const Weights& weights, const RealsIn& sums_gradient) {
  auto vectors_gradient =
      detail::new_reals<Vectors>(exec, "vicinal::harmonics::vectors_gradient", vectors.extent(0), 3);
  const auto weights_gradient = [&] {
    if constexpr (Weights::rank() == 1) {
      return detail::new_reals<Vectors>(exec, "vicinal::harmonics::weights_gradient", vectors.extent(0));
    } else {
      return detail::new_reals<Vectors>(exec, "vicinal::harmonics::weights_gradient", vectors.extent(0),
                                        weights.extent(1));
    }
  }();
  detail::run_checked(exec, [&](Status status) {
    harmonics.sum_backward(exec, {vectors, {}, offsets}, weights, sums_gradient, {vectors_gradient, weights_gradient},
                           status);
  });
  return HarmonicsSumBackwardResult<std::decay_t<decltype(vectors_gradient)>, std::decay_t<decltype(weights_gradient)>>{
      vectors_gradient, weights_gradient};
}

}  // namespace vicinal
