#include <vicinal/harmonics/harmonics.hpp>

#include "plan.hpp"

namespace vicinal::c {
namespace {

/// Runs work(exec, harmonics, edges, given, arrays).
template <class Work>
vicinal_result on_harmonics(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_harmonics_arrays* arrays,
                            const Work& work) {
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
        work(exec, Harmonics(given.l_max, options), edges, given, in);
      });
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_harmonics_evaluate(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays) {
  return c::on_harmonics(queue, plan, arrays,
                         [&](const auto& exec, const Harmonics& harmonics, const EdgeVectors& edges, const auto& given,
                             const c::Arrays& in) {
                           harmonics(exec, edges,
                                     HarmonicsOutput{in(given.values, "values"), in(given.gradients, "gradients"),
                                                     in(given.hessians, "hessians")},
                                     plan->status);
                         });
}

vicinal_result vicinal_harmonics_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays) {
  return c::on_harmonics(queue, plan, arrays,
                         [&](const auto& exec, const Harmonics& harmonics, const EdgeVectors& edges, const auto& given,
                             const c::Arrays& in) {
                           harmonics.backward(exec, edges, in(given.values_gradient, "values_gradient"),
                                              in(given.vectors_gradient, "vectors_gradient"), plan->status);
                         });
}

vicinal_result vicinal_harmonics_sum(const vicinal_queue* queue, vicinal_plan* plan,
                                     const vicinal_harmonics_arrays* arrays) {
  return c::on_harmonics(queue, plan, arrays,
                         [&](const auto& exec, const Harmonics& harmonics, const EdgeVectors& edges, const auto& given,
                             const c::Arrays& in) {
                           harmonics.sum(exec, edges, in(given.weights, "weights"), in(given.sums, "sums"),
                                         plan->status);
                         });
}

vicinal_result vicinal_harmonics_sum_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                              const vicinal_harmonics_arrays* arrays) {
  return c::on_harmonics(queue, plan, arrays,
                         [&](const auto& exec, const Harmonics& harmonics, const EdgeVectors& edges, const auto& given,
                             const c::Arrays& in) {
                           const HarmonicsSumGradients gradients{in(given.vectors_gradient, "vectors_gradient"),
                                                                 in(given.weights_gradient, "weights_gradient")};
                           harmonics.sum_backward(exec, edges, in(given.weights, "weights"),
                                                  in(given.sums_gradient, "sums_gradient"), gradients, plan->status);
                         });
}
