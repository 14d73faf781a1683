// Spherical and solid harmonics, their sums, and their backwards.

#include "registry.hpp"

namespace vicinal::torch {
namespace {

struct Degrees {
  std::int64_t l_max;
  bool solid;
  std::int64_t normalization;
  bool y_is_polar;

  static Degrees take(Arguments& from) { return from.take_struct<Degrees, std::int64_t, bool, std::int64_t, bool>(); }
};

/// A call on n vectors, with m harmonics each.
struct HarmonicsCall : Call {
  HarmonicsCall(const Tensor& vectors, const Degrees& degrees) : Call(vectors) {
    if (degrees.l_max < 0 || degrees.l_max > INT32_MAX) refuse("l_max is out of range");
    arrays.l_max = degrees.l_max;
    arrays.solid = degrees.solid;
    arrays.normalization = degrees.normalization;
    arrays.y_is_polar = degrees.y_is_polar;
    arrays.vectors = in(vectors, "vectors", 2, "(n, 3)");
    n = arrays.vectors.shape[0];
    m = (degrees.l_max + 1) * (degrees.l_max + 1);
  }

  /// A new result, which that field then refers to.
  Output make(vicinal_array& field, Shape shape, bool is_wanted = true) const {
    Output output = empty_if(is_wanted, shape, arrays.vectors.type);
    field = output.array;
    return output;
  }

  void run(decltype(vicinal_harmonics_evaluate)* function) {
    Call::run(VICINAL_HARMONICS_PLAN, no_capacity, function, &arrays);
  }

  vicinal_harmonics_arrays arrays = VICINAL_NEW(vicinal_harmonics_arrays);
  std::int64_t n, m;
};

/// The values, and their derivatives up to that order.
template <std::size_t Order>
Results<Order + 1> harmonics(const Tensor& vectors, const Degrees& degrees) {
  HarmonicsCall call(vectors, degrees);
  Output values = call.make(call.arrays.values, {call.n, call.m});
  if constexpr (Order == 0) {
    call.run(vicinal_harmonics_evaluate);
    return results(values);
  } else {
    Output gradients = call.make(call.arrays.gradients, {call.n, 3, call.m});
    Output hessians = call.make(call.arrays.hessians, {call.n, 3, 3, call.m}, Order == 2);
    call.run(vicinal_harmonics_evaluate);
    if constexpr (Order == 1) {
      return results(values, gradients);
    } else {
      return results(values, gradients, hessians);
    }
  }
}

Results<1> harmonics_backward(const Tensor& vectors, const Tensor& by_values, const Degrees& degrees) {
  HarmonicsCall call(vectors, degrees);
  call.arrays.values_gradient = call.in(by_values, "the gradient of the values");
  Output by_vectors = call.make(call.arrays.vectors_gradient, {call.n, 3});
  call.run(vicinal_harmonics_backward);
  return results(by_vectors);
}

/// The derivatives along a direction: of the backward, if there is its `by_values`, and on request of the values.
Results<2> harmonics_along(const Tensor& vectors, const Tensor& direction, const OptionalTensor& by_values,
                           bool of_values, const Degrees& degrees) {
  HarmonicsCall call(vectors, degrees);
  call.arrays.direction = call.in(direction, "direction");
  call.arrays.values_gradient = call.in(by_values, "the gradient of the values");
  Output of_backward = call.make(call.arrays.vectors_gradient, {call.n, 3}, by_values.has_value());
  Output directional = call.make(call.arrays.directional, {call.n, call.m}, of_values);
  call.run(vicinal_harmonics_second_backward);
  return results(of_backward, directional);
}

/// Returns the number of channels.
std::int64_t read_weights_and_rows(HarmonicsCall& call, const Tensor& weights, const Tensor& offsets) {
  call.arrays.weights = call.in(weights, "weights", 2, "(n,) or (n, channels)");
  call.arrays.offsets = call.in(offsets, "offsets", 1, "(rows + 1,)");
  return call.arrays.weights.shape[1];
}

Results<1> harmonics_sum(const Tensor& vectors, const Tensor& weights, const Tensor& offsets, const Degrees& degrees) {
  HarmonicsCall call(vectors, degrees);
  const std::int64_t channels = read_weights_and_rows(call, weights, offsets);
  const std::int64_t rows = std::max<std::int64_t>(call.arrays.offsets.shape[0] - 1, 0);
  Output sums = call.make(call.arrays.sums, {rows, channels, call.m});
  call.run(vicinal_harmonics_sum);
  return results(sums);
}

Results<2> harmonics_sum_backward(const Tensor& vectors, const Tensor& weights, const Tensor& offsets,
                                  const Tensor& by_sums, const Degrees& degrees) {
  HarmonicsCall call(vectors, degrees);
  const std::int64_t channels = read_weights_and_rows(call, weights, offsets);
  call.arrays.sums_gradient = call.in(by_sums, "the gradient of the sums");
  Output by_vectors = call.make(call.arrays.vectors_gradient, {call.n, 3});
  Output by_weights = call.make(call.arrays.weights_gradient, {call.n, channels});
  call.run(vicinal_harmonics_sum_backward);
  return results(by_vectors, by_weights);
}

}  // namespace

void add_harmonics(Registry& registry) {
  const auto signature = [](const std::string& tensors, const std::string& returns) {
    return "(Tensor vectors, " + tensors + "int l_max, bool solid, int normalization, bool y_is_polar) -> " + returns;
  };
  constexpr Derivatives has = Derivatives::in_python;
  const std::string two = "(Tensor, Tensor)", sum = "Tensor weights, Tensor offsets, ";
  registry.add<harmonics<0>>("harmonics", signature("", "Tensor"), has);
  registry.add<harmonics<1>>("harmonics_gradients", signature("", two), has);
  registry.add<harmonics<2>>("harmonics_hessians", signature("", "(Tensor, Tensor, Tensor)"), has);
  registry.add<harmonics_backward>("harmonics_backward", signature("Tensor by_values, ", "Tensor"), has);
  registry.add<harmonics_along>("harmonics_along",
                                signature("Tensor direction, Tensor? by_values, bool of_values, ", two), has);
  registry.add<harmonics_sum>("harmonics_sum", signature(sum, "Tensor"), has);
  registry.add<harmonics_sum_backward>("harmonics_sum_backward", signature(sum + "Tensor by_sums, ", two), has);
}

}  // namespace vicinal::torch
