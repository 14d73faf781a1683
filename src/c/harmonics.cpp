#include <vicinal/harmonics/harmonics.hpp>

#include "plan.hpp"

namespace vicinal::c {
namespace {

enum class HarmonicsCall { evaluate, backward, second_backward, sum, sum_backward };

vicinal_result run_harmonics(HarmonicsCall call, const vicinal_queue* queue, vicinal_plan* plan,
                             const vicinal_harmonics_arrays* arrays) {
  return on_plan<HarmonicsPlan>(
      queue, plan, VICINAL_HARMONICS_PLAN, [&](const auto& exec, auto& /*plan*/, const Arrays& in) {
        using Normalization = HarmonicsNormalization;
        const vicinal_harmonics_arrays given = read_struct(arrays, "arrays");
        const HarmonicsOptions options{
            given.solid != 0,
            choice_of(given.normalization, "normalization",
                      {Normalization::integral, Normalization::component, Normalization::norm}),
            given.y_is_polar != 0 ? PolarAxis::y : PolarAxis::z};
        const EdgeVectors edges{in(given.vectors, "vectors"), in(given.count, "count"), in(given.offsets, "offsets"),
                                in(given.lengths, "lengths")};
        const Harmonics harmonics(given.l_max, options);
        if (call == HarmonicsCall::evaluate) {
          const HarmonicsOutput out{in(given.values, "values"), in(given.gradients, "gradients"),
                                    in(given.hessians, "hessians")};
          harmonics(exec, edges, out, plan->status);
        } else if (call == HarmonicsCall::backward) {
          harmonics.backward(exec, edges, in(given.values_gradient, "values_gradient"),
                             in(given.vectors_gradient, "vectors_gradient"), plan->status);
        } else if (call == HarmonicsCall::second_backward) {
          const HarmonicsSecondGradients out{in(given.vectors_gradient, "vectors_gradient"),
                                             in(given.directional, "directional")};
          harmonics.second_backward(exec, edges, in(given.direction, "direction"),
                                    in(given.values_gradient, "values_gradient"), out, plan->status);
        } else if (call == HarmonicsCall::sum) {
          harmonics.sum(exec, edges, in(given.weights, "weights"), in(given.sums, "sums"), plan->status);
        } else {
          const HarmonicsSumGradients out{in(given.vectors_gradient, "vectors_gradient"),
                                          in(given.weights_gradient, "weights_gradient")};
          harmonics.sum_backward(exec, edges, in(given.weights, "weights"), in(given.sums_gradient, "sums_gradient"),
                                 out, plan->status);
        }
      });
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_harmonics_evaluate(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays) {
  return c::run_harmonics(c::HarmonicsCall::evaluate, queue, plan, arrays);
}

vicinal_result vicinal_harmonics_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays) {
  return c::run_harmonics(c::HarmonicsCall::backward, queue, plan, arrays);
}

vicinal_result vicinal_harmonics_second_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                                 const vicinal_harmonics_arrays* arrays) {
  return c::run_harmonics(c::HarmonicsCall::second_backward, queue, plan, arrays);
}

vicinal_result vicinal_harmonics_sum(const vicinal_queue* queue, vicinal_plan* plan,
                                     const vicinal_harmonics_arrays* arrays) {
  return c::run_harmonics(c::HarmonicsCall::sum, queue, plan, arrays);
}

vicinal_result vicinal_harmonics_sum_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                              const vicinal_harmonics_arrays* arrays) {
  return c::run_harmonics(c::HarmonicsCall::sum_backward, queue, plan, arrays);
}
