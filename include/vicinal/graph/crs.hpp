#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/checks.hpp>
#include <vicinal/graph/detail/request.hpp>
#include <vicinal/neighbors/pairs.hpp>

/// \file
/// A packed list in the types of Kokkos Kernels, which share the list's memory. Their entries end where its padding
/// begins. To find that place they synchronise a GPU's `exec`, except in a capture. They check no index; crs_checked()
/// does.

namespace vicinal {

/// A KokkosSparse::CrsMatrix of float or double, with 32- or 64-bit indices.
template <class M>
concept RealMatrix =
    KokkosSparse::is_crs_matrix_v<M> && RealView<typename M::values_type> && IntegerView<typename M::index_type>;

/// A View with one element for each row or edge of the list whose neighbours are in `Neighbors`.
template <class V, class Neighbors>
concept ListColumn = Kokkos::is_view_v<V> && (V::rank() == 1) &&
                     std::same_as<typename V::memory_space, typename Neighbors::memory_space>;

namespace detail {

template <class Exec, class Offsets, class Neighbors, class Weight>
using MatrixOf = KokkosSparse::CrsMatrix<Weight, typename Neighbors::value_type,
                                         Kokkos::Device<Exec, typename Neighbors::memory_space>, void,
                                         typename Offsets::non_const_value_type>;

template <class Target, class View>
Target share(const Device& device, const char* name, const View& view, std::int64_t extent, const char* meaning) {
  const Array array = array_of(view);
  check_required(device, name, array, {extent}, meaning);
  check_contiguous(name, array);
  if constexpr (std::same_as<typename View::array_layout, Kokkos::LayoutStride>) {
    return Target(view.data(), view.extent(0));
  } else {
    return Target(view);
  }
}

/// The first `extent` elements at the address of `view`. Only a part of it still keeps its memory alive.
template <class View>
View with_extent(const View& view, std::size_t extent) {
  if (extent > view.extent(0)) return View(view.data(), extent);
  return Kokkos::subview(view, Kokkos::pair<std::size_t, std::size_t>(0, extent));
}

}  // namespace detail

/// The list with `offsets` (rows + 1) and `neighbors` (capacity) as a StaticCrsGraph.
template <ExecutionSpace Exec, IntegerView Offsets, IntegerView Neighbors>
  requires ListColumn<Offsets, Neighbors> && ListColumn<Neighbors, Neighbors>
auto crs_graph(const Exec& exec, const Offsets& offsets, const Neighbors& neighbors) {
  using namespace detail;
  using Graph = typename MatrixOf<Exec, Offsets, Neighbors, double>::StaticCrsGraphType;
  if (offsets.extent(0) == 0) refuse("offsets has shape (0), but must have shape (rows + 1), also for no rows");
  const Device device = device_of(exec);
  const auto entries = share<typename Graph::entries_type>(device, "neighbors", neighbors, any_extent, "(capacity)");
  const auto row_map = share<typename Graph::row_map_type>(device, "offsets", offsets, any_extent, "(rows + 1)");
  const std::size_t size = CompiledAggregation<Exec>::stored_entries(exec, {array_of(row_map), array_of(entries), {}});
  return Graph(with_extent(entries, size), row_map);
}

/// The same as a CrsMatrix with `weights` (capacity). It is square unless `columns` gives the number of points that
/// the rows may name, as two sets and ghosts need. An Aggregation follows each later search into the same Views.
template <ExecutionSpace Exec, IntegerView Offsets, IntegerView Neighbors, RealView Weights>
  requires ListColumn<Offsets, Neighbors> && ListColumn<Neighbors, Neighbors> && ListColumn<Weights, Neighbors>
auto crs_matrix(const Exec& exec, const Offsets& offsets, const Neighbors& neighbors, const Weights& weights,
                std::optional<Size> columns = {}) {
  using namespace detail;
  using Matrix = MatrixOf<Exec, Offsets, Neighbors, typename Weights::value_type>;
  using Index = typename Neighbors::non_const_value_type;
  const auto graph = crs_graph(exec, offsets, neighbors);
  const std::int64_t rows = Size(graph.numRows()), width = columns.value_or(rows);
  if (width < 0 || std::max(rows, width) > std::numeric_limits<Index>::max()) {
    refuse("the matrix would have ", rows, " rows and ", width, " columns, but both must lie between 0 and ",
           std::numeric_limits<Index>::max(), "; pass the number of points as columns");
  }
  const auto values =
      share<typename Matrix::values_type>(device_of(exec), "weights", weights, Size(neighbors.extent(0)), "(capacity)");
  return Matrix("vicinal::crs_matrix", static_cast<Index>(width), values, graph);
}

/// The result of radius_neighbors as a StaticCrsGraph.
template <ExecutionSpace Exec, class Scalar, class MemorySpace>
auto crs_graph(const Exec& exec, const Pairs<Scalar, MemorySpace>& pairs) {
  return crs_graph(exec, pairs.offsets, pairs.j);
}

/// The result of radius_neighbors as a CrsMatrix with `weights` (pairs).
template <ExecutionSpace Exec, class Scalar, class MemorySpace, RealView Weights>
auto crs_matrix(const Exec& exec, const Pairs<Scalar, MemorySpace>& pairs, const Weights& weights,
                std::optional<Size> columns = {}) {
  return crs_matrix(exec, pairs.offsets, pairs.j, weights, columns);
}

}  // namespace vicinal
