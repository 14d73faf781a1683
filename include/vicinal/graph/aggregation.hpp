#pragma once

#include <concepts>

#include <vicinal/graph/crs.hpp>
#include <vicinal/graph/detail/request.hpp>
#include <vicinal/graph/detail/spmv.hpp>

namespace vicinal {

/// Values by point, of the type of the matrix's weights: a contiguous View (n), or a View (n, channels) in LayoutLeft
/// or LayoutRight.
template <class V, class Matrix>
concept Features =
    RealView<V> && std::same_as<typename V::non_const_value_type, typename Matrix::non_const_value_type> &&
    (V::rank() == 1 || (V::rank() == 2 && !std::same_as<typename V::array_layout, Kokkos::LayoutStride>));

/// Writable features with the rank of `In`.
template <class V, class Matrix, class In>
concept FeaturesOut = Features<V, Matrix> && WritableView<V> && (V::rank() == In::rank());

/// A plan for weighted sums over neighbours, through KokkosSparse::spmv. Its constructors, bytes_needed(), status() and
/// capacity() are those of every plan.
///
/// Each call only enqueues kernels, overwrites `out`, and repeats bit for bit. It can be captured after one warm-up
/// call. An offset or index out of range is recorded in status(), and gives zeros.
template <ExecutionSpace Exec>
class Aggregation : public detail::Plan<Exec, detail::CompiledAggregation<Exec>> {
  using Compiled = detail::CompiledAggregation<Exec>;
  using Form = detail::MatrixForm;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// out(i, :) = the sum of w(k) x(j(k), :) over the edges k of row i. x has a row for each column of the matrix.
  template <RealMatrix Matrix, Features<Matrix> In, FeaturesOut<Matrix, In> Out>
  void operator()(const Exec& exec, const Matrix& matrix, const In& x, const Out& out) const {
    apply(exec, matrix, Form::as_given, {}, x, out);
  }

  /// out(j, :) = the sum of w(k) x(i(k), :) over the edges k that name j. x has a row for each row of the matrix.
  template <RealMatrix Matrix, Features<Matrix> In, FeaturesOut<Matrix, In> Out>
  void adjoint(const Exec& exec, const Matrix& matrix, const In& x, const Out& out) const {
    apply(exec, matrix, Form::transposed, {}, x, out);
  }

  /// The same without a sort, for a full list of one set. `reverse` (capacity) holds the index of each edge's reverse.
  template <RealMatrix Matrix, Features<Matrix> In, FeaturesOut<Matrix, In> Out>
  void adjoint(const Exec& exec, const Matrix& matrix, const IntegersIn& reverse, const In& x, const Out& out) const {
    apply(exec, matrix, Form::reversed, reverse.array, x, out);
  }

  /// The transposed CrsMatrix, for many adjoints with the same weights. It is a copy in the plan's memory, which the
  /// next transpose() or adjoint() overwrites.
  template <RealMatrix Matrix>
  auto transpose(const Exec& exec, const Matrix& matrix) const {
    return detail::wrap<Exec, Matrix>(Compiled::run(exec, *this, {detail::input_of(matrix), Form::transposed}));
  }

 private:
  template <class Matrix, class In, class Out>
  void apply(const Exec& exec, const Matrix& matrix, Form form, const detail::Array& reverse, const In& x,
             const Out& out) const {
    using namespace detail;
    const SafeMatrix safe = Compiled::run(exec, *this, {input_of(matrix), form, reverse, array_of(x), array_of(out)});
    if (!safe.empty() && out.size() > 0) multiply(exec, wrap<Exec, Matrix>(safe), x, out);
  }
};

template <ExecutionSpace Exec, class... Memory>
Aggregation(const Exec&, const AggregationCapacity&, const Memory&...) -> Aggregation<Exec>;

}  // namespace vicinal
