#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <vicinal/graph/aggregation.hpp>

namespace vicinal {
namespace detail {

template <class Exec, class In>
auto features_like(const Exec& exec, const In& x, std::int64_t rows) {
  using Scalar = typename In::non_const_value_type;
  using Memory = typename Exec::memory_space;
  const auto how = Kokkos::view_alloc(exec, std::string("vicinal::aggregate::out"), Kokkos::WithoutInitializing);
  if constexpr (In::rank() == 1) {
    return Kokkos::View<Scalar*, Memory>(how, rows);
  } else {
    return Kokkos::View<Scalar**, typename In::array_layout, Memory>(how, rows, x.extent(1));
  }
}

}  // namespace detail

/// The product of an Aggregation, in a new View. Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec, RealMatrix Matrix, Features<Matrix> In>
auto aggregate(const Exec& exec, const Matrix& matrix, const In& x) {
  const Aggregation<Exec> plan(exec, {.points = std::max<std::int64_t>(matrix.numRows(), matrix.numCols())});
  auto out = detail::features_like(exec, x, matrix.numRows());
  plan(exec, matrix, x, out);
  plan.status().check(exec);
  return out;
}

/// The same for the adjoint.
template <ExecutionSpace Exec, RealMatrix Matrix, Features<Matrix> In>
auto aggregate_adjoint(const Exec& exec, const Matrix& matrix, const In& x) {
  const Aggregation<Exec> plan(
      exec, {.points = std::max<std::int64_t>(matrix.numRows(), matrix.numCols()), .pairs = matrix.values.extent(0)});
  auto out = detail::features_like(exec, x, matrix.numCols());
  plan.adjoint(exec, matrix, x, out);
  plan.status().check(exec);
  return out;
}

}  // namespace vicinal
