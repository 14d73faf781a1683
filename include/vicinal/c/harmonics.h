/* The part of <vicinal/vicinal.h> with spherical and solid harmonics. */
#ifndef VICINAL_C_HARMONICS_H
#define VICINAL_C_HARMONICS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { VICINAL_NORMALIZATION_INTEGRAL = 0, VICINAL_NORMALIZATION_COMPONENT = 1, VICINAL_NORMALIZATION_NORM = 2 };

typedef struct {
  size_t struct_size;
  int64_t l_max, solid, normalization, y_is_polar;
  vicinal_array vectors, count, offsets, lengths;
  vicinal_array values, gradients, hessians;        /* Of an evaluation. */
  vicinal_array weights, sums;                      /* Of a sum. */
  vicinal_array values_gradient, sums_gradient;     /* The input of each backward. */
  vicinal_array vectors_gradient, weights_gradient; /* Their outputs. */
  vicinal_array direction, directional;             /* An input and an output of the second backward. */
} vicinal_harmonics_arrays;

vicinal_result vicinal_harmonics_evaluate(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays);
vicinal_result vicinal_harmonics_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays);

/* The backward of the backward. `directional` (n, M) gets the derivative of the values along `direction` (n, 3), and
 * `vectors_gradient` the sum over m of values_gradient[m] times Hessian[m] times direction. Each is optional. */
vicinal_result vicinal_harmonics_second_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                                 const vicinal_harmonics_arrays* arrays);

vicinal_result vicinal_harmonics_sum(const vicinal_queue* queue, vicinal_plan* plan,
                                     const vicinal_harmonics_arrays* arrays);
vicinal_result vicinal_harmonics_sum_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                              const vicinal_harmonics_arrays* arrays);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
