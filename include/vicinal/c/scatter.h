/* The part of <vicinal/vicinal.h> with reductions by index, offsets or rows. */
#ifndef VICINAL_C_SCATTER_H
#define VICINAL_C_SCATTER_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Give `index` and `groups`, or `offsets` and `length`, or the `neighbors` of a padded list and perhaps its `lengths`.
 */
typedef struct {
  size_t struct_size;
  vicinal_array index, offsets, neighbors, lengths;
  int64_t groups, length, axis, sorted;
} vicinal_grouping;

vicinal_result vicinal_scatter_group(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_grouping* grouping);

enum {
  VICINAL_SUM = 1,
  VICINAL_PRODUCT = 2,
  VICINAL_MEAN = 3,
  VICINAL_MIN = 4,
  VICINAL_MAX = 5,
  VICINAL_VARIANCE = 6,
  VICINAL_STDDEV = 7,
  VICINAL_LOGSUMEXP = 8,
  VICINAL_SOFTMAX = 9,
  VICINAL_LOG_SOFTMAX = 10,
  VICINAL_GATHER = 11,
  VICINAL_COUNTS = 12,         /* Needs only `out`, and has no backward. */
  VICINAL_SUM_OF_SQUARES = 13, /* This and the next are only for vicinal_scatter_atomically. */
  VICINAL_SUM_OF_LOGS = 14,
  VICINAL_GATHER_COVERED = 15 /* Only for vicinal_reduce_segments. The entries of no group keep their values. */
};

typedef struct {
  size_t struct_size;
  vicinal_array source, out, arg;
  vicinal_array out_gradient, source_gradient; /* For a backward, which reads of the three above what it needs. */
  int64_t combine;
  int64_t has_fill; /* Needed only for a fill of 0. */
  double fill;
  int64_t population;   /* A variance then divides by n, and not by n - 1. */
  int64_t integer_fill; /* In place of `fill`, for an integer that a double cannot hold. */
} vicinal_scatter_arrays;

vicinal_result vicinal_scatter_apply(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                     const vicinal_scatter_arrays* arrays);
vicinal_result vicinal_scatter_backward(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                        const vicinal_scatter_arrays* arrays);

/* Any operation up to VICINAL_GATHER by a grouping that is used once. It takes the quickest
 * way for the shapes of the call, on the caller's `memory`, which is free again for later work on the stream. The plan
 * is a VICINAL_SCATTER_ONCE_PLAN. vicinal_scatter_once_bytes says how much memory a call needs, which may be none. */
vicinal_result vicinal_scatter_once_bytes(const vicinal_queue* queue, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                          size_t* bytes);
vicinal_result vicinal_scatter_once(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                    const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays,
                                    void* memory, size_t bytes);

/* A sum, mean, min, max or gather straight from the `index` and `axis` of the grouping, with a
 * VICINAL_ATOMIC_SCATTER_PLAN. */
vicinal_result vicinal_scatter_atomically(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                          const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays);

/* A sum, mean, min, max or gather straight from the `offsets` (of rank 1) and `axis` of the grouping, with a
 * VICINAL_SEGMENT_PLAN. */
vicinal_result vicinal_reduce_segments(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                       const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays);

/* The same and then vicinal_plan_check, so not for a capture. */
vicinal_result vicinal_reduce_segments_checked(const vicinal_queue* queue, vicinal_plan* plan, int32_t operation,
                                               const vicinal_grouping* grouping, const vicinal_scatter_arrays* arrays);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
