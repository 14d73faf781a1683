#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/graph/crs.hpp>
#include <vicinal/graph/detail/request.hpp>

/// \file
/// Kokkos Kernels checks no index, so check a list with these functions before its algorithms read it.

namespace vicinal {

/// A StaticCrsGraph with 32- or 64-bit indices.
template <class G>
concept CrsGraph = IntegerView<typename G::entries_type> && Kokkos::is_view_v<typename G::row_map_type>;

/// The graph up to the end of its last row as that is now, in the same memory, for the algorithms of Kokkos Kernels.
/// Throws DeviceFault unless all offsets are in order and all indices are below `columns`, by default the number of
/// rows. Allocates and synchronises `exec`. The result holds until the list is rewritten.
template <ExecutionSpace Exec, CrsGraph Graph>
Graph crs_checked(const Exec& exec, const Graph& graph, std::optional<Size> columns = {}) {
  using Compiled = detail::CompiledAggregation<Exec>;
  const detail::MatrixInput input = detail::input_of(graph, columns.value_or(graph.numRows()));
  const detail::Plan<Exec, Compiled> plan(exec, {.points = std::max(input.rows(), input.columns)});
  Compiled::run(exec, plan, {input});
  plan.status().check(exec);
  const std::size_t size = input.offsets.given() ? detail::read_integer(exec, input.offsets, input.rows()) : 0;
  return Graph(detail::with_extent(graph.entries, size), graph.row_map);
}

/// The same for a matrix, whose weights then end there too.
template <ExecutionSpace Exec, RealMatrix Matrix>
Matrix crs_checked(const Exec& exec, const Matrix& matrix) {
  const std::size_t capacity = detail::input_of(matrix).capacity();
  const decltype(matrix.graph) whole(detail::with_extent(matrix.graph.entries, capacity), matrix.graph.row_map);
  const std::size_t size = crs_checked(exec, whole, matrix.numCols()).entries.extent(0);
  const decltype(matrix.graph) graph(detail::with_extent(matrix.graph.entries, size), matrix.graph.row_map);
  return Matrix("vicinal::checked", matrix.numCols(), detail::with_extent(matrix.values, size), graph);
}

}  // namespace vicinal
