/** \file
 * The part of `<vicinal/vicinal.h>` with spherical and solid harmonics. */
#ifndef VICINAL_C_HARMONICS_H
#define VICINAL_C_HARMONICS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  VICINAL_NORMALIZATION_INTEGRAL = 0,  /**< The harmonics are orthonormal on the unit sphere. */
  VICINAL_NORMALIZATION_COMPONENT = 1, /**< The squares of degree l add up to 2l + 1. */
  VICINAL_NORMALIZATION_NORM = 2       /**< The squares of each degree add up to 1. */
};

/** The options and arrays of all calls on harmonics, which take a VICINAL_HARMONICS_PLAN. Each call reads only its own
 * fields. M is (l_max + 1)^2, and the reals of a call are all float or all double. See vicinal::Harmonics. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** The highest degree; a flag that multiplies degree l by r^l; a constant such as VICINAL_NORMALIZATION_NORM; and a
   * flag that makes y the polar axis, as in e3nn. */
  int64_t l_max, solid, normalization, y_is_polar;
  /** `vectors` is (n, 3), with an optional live `count` and the `offsets` (rows + 1) of a sum. Or it is (rows, width,
   * 3), with optional `lengths` (rows), and those two axes then take the place of n below. */
  vicinal_array vectors, count, offsets, lengths;
  /** The outputs of an evaluation, at least one: (n, M), (n, 3, M) and (n, 3, 3, M). */
  vicinal_array values, gradients, hessians;
  /** Optional `weights` (n) give `sums` (rows, M), and (n, channels) give (rows, channels, M). */
  vicinal_array weights, sums;
  /** The inputs of the two backwards, in the shapes of `values` and `sums`. */
  vicinal_array values_gradient, sums_gradient;
  /** The outputs of the backwards, in the shapes of `vectors` and `weights`. */
  vicinal_array vectors_gradient, weights_gradient;
  vicinal_array direction, directional; /**< An input (n, 3) and an output (n, M) of the second backward. */
} vicinal_harmonics_arrays;

/** Enqueues the harmonics of each vector, into whichever of `values`, `gradients` and `hessians` are given. */
vicinal_result vicinal_harmonics_evaluate(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays);

/** Enqueues the backward of the values, from `values_gradient` to `vectors_gradient`. */
vicinal_result vicinal_harmonics_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays);

/** The backward of the backward. `directional` (n, M) gets the derivative of the values along `direction` (n, 3), and
 * `vectors_gradient` the sum over m of values_gradient[m] times Hessian[m] times direction. Each is optional. */
vicinal_result vicinal_harmonics_second_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                                 const vicinal_harmonics_arrays* arrays);

/** Enqueues, for each row, the sum of weight times harmonics over its vectors, into `sums`. */
vicinal_result vicinal_harmonics_sum(const vicinal_queue* queue, vicinal_plan* plan,
                                     const vicinal_harmonics_arrays* arrays);

/** Enqueues the backward of the sum, from `sums_gradient` to `vectors_gradient`, `weights_gradient` or both. */
vicinal_result vicinal_harmonics_sum_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                              const vicinal_harmonics_arrays* arrays);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
