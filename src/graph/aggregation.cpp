#include <algorithm>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/graph/detail/request.hpp>

#include "../core/check_sizes.hpp"
#include "../core/separate_outputs.hpp"
#include "transpose.hpp"

// Prepares the matrix of an aggregation for spmv: checks it (check_rows.hpp), and transposes it on request
// (transpose.hpp). The product itself is launched from the public headers.
namespace vicinal::detail {
namespace {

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

struct AggregationMemory {
  int* faulty;
  int* safe_offsets;
  BucketSort sort;
  int* row_of;
  std::int64_t* neighbors;  // This and the weights have room for either width.
  double* weights;

  AggregationMemory(Arena& memory, const AggregationCapacity& capacity, bool warp)
      : faulty(memory.take<int>(1)),
        safe_offsets(memory.take<int>(capacity.points + 1)),
        sort(memory, capacity.pairs, capacity.points, warp),
        row_of(memory.take<int>(capacity.pairs)),
        neighbors(memory.take<std::int64_t>(capacity.pairs)),
        weights(memory.take<double>(capacity.pairs)) {}
};

struct ZeroFeatures {
  Strided out;
  std::int64_t channels;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    out.set<float, double>(0, item / channels, item % channels);
  }
};

template <class Exec>
SafeMatrix make_safe(const Queue<Exec>& queue, const AggregationMemory& memory, const AggregationRequest& request,
                     const Status& status) {
  const MatrixInput& matrix = request.matrix;
  const Rows list{matrix.offsets,    matrix.neighbors,    matrix.weights, matrix.rows(), matrix.columns,
                  matrix.capacity(), memory.safe_offsets, memory.faulty,  status};
  check_rows(queue, list);

  SafeMatrix safe{list.safe_offsets, list.neighbors.data, list.weights.data, list.rows, list.columns, list.capacity};
  const Strided neighbors{memory.neighbors, {1}, list.neighbors.element_size};
  const Strided weights{memory.weights, {1}, list.weights.element_size};
  if (request.form == MatrixForm::transposed) {
    transpose(queue, {list, memory.sort, memory.row_of, neighbors, weights});
    safe = {memory.sort.start, neighbors.data, weights.data, list.columns, list.rows, list.capacity};
  } else if (request.form == MatrixForm::reversed) {
    reverse_weights(queue, list, request.reverse, weights);
    safe.weights = weights.data;
  }
  return safe;
}

}  // namespace

void check_contiguous(const char* name, const Array& array) {
  if (array.extent[0] > 1 && array.stride(0) != 1) {
    refuse(name, " has stride ", array.stride(0), ", but Kokkos Kernels needs stride 1; copy it to a contiguous View");
  }
}

template <class Exec>
void CompiledAggregation<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_between("capacity.points", capacity.points, 0, 1 << 30);
  check_between("capacity.pairs", capacity.pairs, 0, most_pairs);
  [[maybe_unused]] const AggregationMemory parts(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledAggregation<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
}

template <class Exec>
SafeMatrix CompiledAggregation<Exec>::run(const Exec& exec, const Plan<Exec, CompiledAggregation>& plan,
                                          const AggregationRequest& request) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const AggregationMemory memory(arena, plan.capacity(), has_warps<Exec>);
  check_request(device_of(exec), plan.capacity(), request);
  const MatrixInput& matrix = request.matrix;
  if (request.form != MatrixForm::as_given && matrix.capacity() > 0 &&
      (matrix.neighbors.data == reinterpret_cast<char*>(memory.neighbors) ||
       matrix.weights.data == reinterpret_cast<char*>(memory.weights))) {
    refuse("the matrix is this plan's own transpose, which the call would overwrite; use the original matrix");
  }

  const Queue<Exec> queue{exec};
  const SafeMatrix safe = make_safe(queue, memory, request, plan.status());
  // For an empty matrix spmv would call deep_copy, which may fence.
  if (const Array& out = request.out; out.given() && safe.empty()) {
    launch(queue, "vicinal::aggregation::zero", out.extent[0] * out.extent[1], ZeroFeatures{out, out.extent[1]});
  }
  return safe;
}

template <class Exec>
std::int64_t CompiledAggregation<Exec>::stored_entries(const Exec& exec, const MatrixInput& matrix) {
  if (is_capturing(exec)) return matrix.capacity();
  const auto read = [&](const Strided& array, std::int64_t index) {
    return runs_on_host<Exec> ? array.integer(index) : read_integer(exec, array, index);
  };
  const std::int64_t size = read(matrix.offsets, matrix.rows());
  if (size < 0 || size >= matrix.capacity()) return matrix.capacity();
  return size > 0 || read(matrix.neighbors, 0) == -1 ? size : matrix.capacity();
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledAggregation<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
