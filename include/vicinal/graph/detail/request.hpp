#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/plan.hpp>

namespace vicinal {

/// The largest matrix of an Aggregation.
struct AggregationCapacity {
  Size points = 0;  ///< Rows, and columns too.
  Size pairs = 0;   ///< The capacity of the list. Only adjoints and transposes need it.
};

// The seam between the public templates and the kernels that the library holds ready compiled. Those make a matrix
// safe to multiply with. The product itself is a template of Kokkos Kernels, and is compiled where it is used.
namespace detail {

struct MatrixInput {
  Array offsets, neighbors, weights;
  std::int64_t columns = 0;

  std::int64_t rows() const { return offsets.extent[0] > 0 ? offsets.extent[0] - 1 : 0; }
  std::int64_t capacity() const { return neighbors.extent[0]; }
};

/// A matrix whose rows stay in bounds whatever the input held. It has the input's types of index and weight.
struct SafeMatrix {
  const int* offsets;
  const void* neighbors;
  const void* weights;
  std::int64_t rows, columns, capacity;

  bool empty() const { return rows == 0 || columns == 0 || capacity == 0; }
};

enum class MatrixForm { as_given, transposed, reversed };

struct AggregationRequest {
  MatrixInput matrix;
  MatrixForm form = MatrixForm::as_given;
  Array reverse = {};
  Array x = {}, out = {};  ///< Left out if no product follows.
};

template <class Exec>
struct CompiledAggregation {
  using Capacity = AggregationCapacity;
  static constexpr const char* label = "vicinal::aggregation::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// The entries before the padding, or all of them where that cannot be told: in a capture, and in a list that no
  /// search has filled. Synchronises `exec` otherwise.
  static std::int64_t stored_entries(const Exec& exec, const MatrixInput& matrix);

  /// If the result is empty, this also zeroes the request's `out`.
  static SafeMatrix run(const Exec& exec, const Plan<Exec, CompiledAggregation>& plan,
                        const AggregationRequest& request);
};

/// Kokkos Kernels walks a matrix and a vector through raw pointers, whatever their stride.
void check_contiguous(const char* name, const Array& array);

template <class Graph>
MatrixInput input_of(const Graph& graph, std::int64_t columns, const Array& weights = {}) {
  return {array_of(graph.row_map), array_of(graph.entries), weights, columns};
}

/// crs_matrix ends the entries before the padding, but not the weights. So those tell how far a later search may have
/// filled the list.
template <class Matrix>
MatrixInput input_of(const Matrix& matrix) {
  MatrixInput input = input_of(matrix.graph, matrix.numCols(), array_of(matrix.values));
  input.neighbors.extent[0] = std::max(input.neighbors.extent[0], input.weights.extent[0]);
  return input;
}

}  // namespace detail
}  // namespace vicinal
