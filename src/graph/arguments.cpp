#include "arguments.hpp"

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/checks.hpp>

#include "../core/separate_outputs.hpp"

namespace vicinal::detail {
namespace {

constexpr std::int64_t most_points = std::int64_t{1} << 30;
// On Serial, spmv narrows offsets to int without a word.
constexpr std::int64_t most_pairs = INT32_MAX;

void check_features(const Device& device, const AggregationRequest& request) {
  const Array &x = request.x, &out = request.out;
  const std::int64_t rows = request.matrix.rows(), columns = request.matrix.columns;
  const auto check = [&](const char* name, const Array& array, bool by_row) {
    if (array.rank == 1) {
      check_required(device, name, array, {by_row ? rows : columns}, by_row ? "(rows)" : "(columns)");
      check_contiguous(name, array);
    } else {
      check_required(device, name, array, {by_row ? rows : columns, x.extent[1]},
                     by_row ? "(rows, channels)" : "(columns, channels)");
    }
  };
  check("x", x, request.form != MatrixForm::as_given);
  check("out", out, request.form == MatrixForm::as_given);
  const MatrixInput& matrix = request.matrix;
  check_separate_outputs({{"out", out}}, {{"x", x},
                                          {"weights", matrix.weights},
                                          {"the matrix's offsets", matrix.offsets},
                                          {"the matrix's neighbors", matrix.neighbors},
                                          {"reverse", request.reverse}});
}

void check_matrix(const Device& device, const AggregationCapacity& capacity, const MatrixInput& matrix) {
  check_placement(device, "the matrix's offsets", matrix.offsets);
  check_placement(device, "the matrix's neighbors", matrix.neighbors);
  if (matrix.weights.rank >= 0) {
    check_required(device, "weights", matrix.weights, {matrix.capacity()}, "(capacity)");
  }
  if (matrix.columns < 0) refuse("columns is ", matrix.columns, "; pass the number of points that the rows may name");
  if (const std::int64_t points = std::max(matrix.rows(), matrix.columns); points > capacity.points) {
    refuse("the matrix has ", matrix.rows(), " rows and ", matrix.columns, " columns, but capacity.points is ",
           capacity.points, "; make a plan for ", points);
  }
  if (matrix.capacity() > most_pairs) {
    refuse("the list has room for ", matrix.capacity(), " pairs, but the limit is ", most_pairs, "; split its rows");
  }
}

}  // namespace

void check_contiguous(const char* name, const Array& array) {
  if (array.extent[0] > 1 && array.stride(0) != 1) {
    refuse(name, " has stride ", array.stride(0), ", but Kokkos Kernels needs stride 1; copy it to a contiguous View");
  }
}

void check_capacity(const AggregationCapacity& capacity) {
  if (capacity.points < 0 || capacity.points > most_points) {
    refuse("capacity.points is ", capacity.points, ", but must lie between 0 and ", most_points);
  }
  if (capacity.pairs < 0 || capacity.pairs > most_pairs) {
    refuse("capacity.pairs is ", capacity.pairs, ", but must lie between 0 and ", most_pairs);
  }
}

void check_request(const Device& device, const AggregationCapacity& capacity, const AggregationRequest& request) {
  const MatrixInput& matrix = request.matrix;
  check_matrix(device, capacity, matrix);
  if (request.form != MatrixForm::as_given && matrix.capacity() > capacity.pairs) {
    refuse("the list has room for ", matrix.capacity(), " pairs, but capacity.pairs is ", capacity.pairs,
           "; an adjoint or transpose needs a plan for as many");
  }
  if (request.form == MatrixForm::reversed) {
    if (matrix.rows() != matrix.columns) {
      refuse("reverse is given, but a matrix of ", matrix.rows(), " rows and ", matrix.columns,
             " columns has no reverse edges; leave it out");
    }
    check_required(device, "reverse", request.reverse, {matrix.capacity()}, "(capacity)");
  }
  if (request.out.rank >= 0) check_features(device, request);
}

}  // namespace vicinal::detail
