/** \file
 * The part of `<vicinal/vicinal.h>` with reductions by index, offsets or rows. */
#ifndef VICINAL_C_SCATTER_H
#define VICINAL_C_SCATTER_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Says which entries of a source belong together. Give `index` and `groups`, or `offsets` and `length`, or the
 * `neighbors` of a padded list and perhaps its `lengths`. See vicinal::ByIndex, vicinal::ByOffsets and
 * vicinal::ByRows. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** The group of each entry, or -1 for none; where each group begins (groups + 1); or a padded list (rows, width) and
   * the lengths of its rows. */
  vicinal_array index, offsets, neighbors, lengths;
  /** The number of groups; the number of entries; the source's axis along which those lie; and a flag that promises
   * that `index` never falls. */
  int64_t groups, length, axis, sorted;
} vicinal_grouping;

/** Enqueues the grouping that later calls on this VICINAL_SCATTER_PLAN use. Only this reads the index or offsets. */
vicinal_result vicinal_scatter_group(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_grouping* grouping);

enum {
  VICINAL_SUM = 1,             /**< The sum of each group. */
  VICINAL_PRODUCT = 2,         /**< The product of each group. */
  VICINAL_MEAN = 3,            /**< The mean of each group. That of integers is rounded down. */
  VICINAL_MIN = 4,             /**< The least value of each group, and optionally its position. */
  VICINAL_MAX = 5,             /**< The greatest value of each group, and optionally its position. */
  VICINAL_VARIANCE = 6,        /**< The variance of each group. */
  VICINAL_STDDEV = 7,          /**< The standard deviation of each group. */
  VICINAL_LOGSUMEXP = 8,       /**< log(sum(exp(x))) over each group. */
  VICINAL_SOFTMAX = 9,         /**< The softmax within each group, for each entry. */
  VICINAL_LOG_SOFTMAX = 10,    /**< The logarithm of that softmax. */
  VICINAL_GATHER = 11,         /**< Gives each entry the value that the source has for its group. */
  VICINAL_COUNTS = 12,         /**< The size of each group. It needs only `out`, and has no backward. */
  VICINAL_SUM_OF_SQUARES = 13, /**< The sum of x^2, as doubles. Only for vicinal_scatter_atomically(). */
  VICINAL_SUM_OF_LOGS = 14,    /**< The sum of log abs(x), as doubles. Only for vicinal_scatter_atomically(). */
  /** A gather that leaves entries of no group alone. Only for vicinal_reduce_segments(). */
  VICINAL_GATHER_COVERED = 15
};

/** The arrays and options of one operation or of its backward. See vicinal::Scatter and vicinal::ScatterOptions. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** The input; the output, which for a reduction has the groups in place of the entries; and for a minimum or maximum,
   * optionally, the position of each result. */
  vicinal_array source, out, arg;
  /** The input and the output of a backward, which also reads what it needs of the three arrays above. */
  vicinal_array out_gradient, source_gradient;
  int64_t combine;      /**< A flag: each value that `out` holds already counts as one more member of its group. */
  int64_t has_fill;     /**< A flag that says that `fill` is given. It is needed only for a fill of 0. */
  double fill;          /**< The result for an empty group, or for an entry of no group. */
  int64_t population;   /**< A variance then divides by n, and not by n - 1. */
  int64_t integer_fill; /**< In place of `fill`, for an integer that a double cannot hold. */
} vicinal_scatter_arrays;

/** Enqueues an operation from VICINAL_SUM to VICINAL_COUNTS, by the groups of the last vicinal_scatter_group(). The
 * results repeat bit for bit, for any thread count. */
vicinal_result vicinal_scatter_apply(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                     const vicinal_scatter_arrays* arrays);

/** Enqueues the backward of an operation from VICINAL_SUM to VICINAL_GATHER. A minimum or maximum needs the forward's
 * `arg`, and a softmax or its logarithm the `out`. A product, variance, standard deviation or logsumexp needs the
 * `source`. */
vicinal_result vicinal_scatter_backward(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                        const vicinal_scatter_arrays* arrays);

/** Sets `bytes` to the scratch memory that vicinal_scatter_once() needs for these arguments, which may be none. */
vicinal_result vicinal_scatter_once_bytes(const vicinal_queue* queue, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                          size_t* bytes);

/** Enqueues any operation up to VICINAL_GATHER by a grouping that is used once, with a VICINAL_SCATTER_ONCE_PLAN. It
 * picks the quickest method for the shapes of the call. Its scratch is the caller's `memory`, which is free again for
 * later work on the stream. */
vicinal_result vicinal_scatter_once(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                    const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                    void* memory, size_t bytes);

/** A sum, mean, min, max or gather straight from the `index` and `axis` of the grouping, with a
 * VICINAL_ATOMIC_SCATTER_PLAN. */
vicinal_result vicinal_scatter_atomically(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays);

/** A sum, mean, min, max or gather straight from the `offsets` (of rank 1) and `axis` of the grouping, with a
 * VICINAL_SEGMENT_PLAN. */
vicinal_result vicinal_reduce_segments(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                       const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays);

/** vicinal_reduce_segments() and then vicinal_plan_check(). It synchronises, so it cannot be captured. */
vicinal_result vicinal_reduce_segments_checked(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                               const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
