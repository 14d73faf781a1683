#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/graph/crs.hpp>
#include <vicinal/graph/detail/request.hpp>

// Kokkos Kernels trusts every index, and some of its algorithms read all entries, not only those within the rows.
namespace vicinal {

/// A StaticCrsGraph with 32- or 64-bit indices.
template <class G>
concept CrsGraph = IntegerView<typename G::entries_type> && Kokkos::is_view_v<typename G::row_map_type>;

/// The graph without the padding after its last row, in the same memory, for the algorithms of Kokkos Kernels. Throws
/// DeviceFault unless all offsets are in order and all indices are below `columns`, by default the number of rows.
/// Allocates and synchronises `exec`. The result holds until the list is rewritten.
template <ExecutionSpace Exec, CrsGraph Graph>
Graph crs_checked(const Exec& exec, const Graph& graph, std::optional<Size> columns = {}) {
  using Compiled = detail::CompiledAggregation<Exec>;
  const detail::MatrixInput input = detail::input_of(graph, columns.value_or(graph.numRows()));
  const detail::Plan<Exec, Compiled> plan(exec, {.points = std::max(input.rows(), input.columns)});
  Compiled::run(exec, plan, {input});
  plan.status().check(exec);
  const std::size_t size = input.offsets.given() ? detail::read_integer(exec, input.offsets, input.rows()) : 0;
  return Graph(Kokkos::subview(graph.entries, Kokkos::pair<std::size_t, std::size_t>(0, size)), graph.row_map);
}

/// The same for a matrix, whose nnz() is then the number of pairs.
template <ExecutionSpace Exec, RealMatrix Matrix>
Matrix crs_checked(const Exec& exec, const Matrix& matrix) {
  const auto graph = crs_checked(exec, matrix.graph, matrix.numCols());
  const Kokkos::pair<std::size_t, std::size_t> stored(0, graph.entries.extent(0));
  return Matrix("vicinal::checked", matrix.numCols(), Kokkos::subview(matrix.values, stored), graph);
}

}  // namespace vicinal
