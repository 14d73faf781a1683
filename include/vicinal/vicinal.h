/* The C interface of vicinal, for C99 and later. docs/c-interface.md has the conventions, and the pages of the C++
 * operations have the shapes and meanings of the fields, which bear the same names.
 *
 * A struct that begins with `struct_size` may grow. Make it with VICINAL_NEW, which sets that and leaves all else 0.
 * A field that is 0 is left out, or has its default. */
#ifndef VICINAL_VICINAL_H
#define VICINAL_VICINAL_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define VICINAL_NEW(type)                    \
  ([] {                                      \
    type vicinal_made = {};                  \
    vicinal_made.struct_size = sizeof(type); \
    return vicinal_made;                     \
  }())
extern "C" {
#else
#define VICINAL_NEW(type) ((type){.struct_size = sizeof(type)})
#endif

/* ---- Results ---- */

typedef int32_t vicinal_result;
enum {
  VICINAL_OK = 0,
  VICINAL_INVALID_ARGUMENT = 1, /* Nothing was enqueued. */
  VICINAL_DEVICE_FAULT = 2,     /* Only from vicinal_plan_check and vicinal_check_counted. */
  VICINAL_BACKEND_ERROR = 3,    /* Such as an unusable GPU, or a failed launch. */
  VICINAL_OUT_OF_MEMORY = 4,
  VICINAL_OTHER_ERROR = 5
};

/* Of this thread's last failed call. It is valid until the next one fails. */
const char* vicinal_message(void);

/* Such as "0.1.0". */
const char* vicinal_version(void);

/* How many GPUs this process sees, usable or not. It makes no CUDA context. */
int32_t vicinal_gpu_count(void);

/* The bytes of host memory that this process can still take, within the limits of its cgroup. It reads several files.
 */
int64_t vicinal_available_memory(void);

/* Ends the OpenMP threads that the calling thread has started, which a later call starts again. Call it before a fork,
 * so that other code in the child can use OpenMP. Their threadprivate data is lost. */
void vicinal_release_threads(void);

/* ---- Arrays ---- */

enum {
  VICINAL_FLOAT32 = 1,
  VICINAL_FLOAT64 = 2,
  VICINAL_INT32 = 3,
  VICINAL_INT64 = 4,
  VICINAL_BOOL = 5, /* One byte. */
  VICINAL_FLOAT16 = 6,
  VICINAL_BFLOAT16 = 7
};

/* A flag of an input: a stride of 0 repeats one element along its axis, also where all are 0. */
enum { VICINAL_BROADCAST = 1 };

/* Refers to memory of the queue's host or device. It never grows. */
typedef struct {
  void* data;
  int32_t type; /* 0 if the array is left out. */
  int32_t rank;
  int64_t shape[4];
  int64_t strides[4]; /* In elements. If all are 0, the array is row-major without gaps. */
  int64_t flags;
} vicinal_array;

/* Row-major arrays of rank 0 to 3. */
vicinal_array vicinal_scalar(const void* data, int32_t type);
vicinal_array vicinal_vector(const void* data, int32_t type, int64_t n);
vicinal_array vicinal_matrix(const void* data, int32_t type, int64_t rows, int64_t columns);
vicinal_array vicinal_array3(const void* data, int32_t type, int64_t n0, int64_t n1, int64_t n2);

/* ---- Queues ---- */

/* The host, or a stream of a GPU. */
typedef struct vicinal_queue vicinal_queue;

enum {
  VICINAL_HOST = -1,
  VICINAL_AUTOMATIC = -2 /* A GPU that this build can use, on its default stream, and otherwise the host. */
};

/* `device` is a CUDA ordinal, or one of the above. `stream` is a cudaStream_t of that device that outlives the queue,
 * or NULL for the default stream. It allocates, so it must come before a capture. */
vicinal_result vicinal_queue_create(int32_t device, void* stream, vicinal_queue** queue);

/* Synchronises. Takes NULL too. */
void vicinal_queue_destroy(vicinal_queue* queue);

/* Sends the later work of a GPU's queue to another stream of its device, which may be in a capture. */
vicinal_result vicinal_queue_set_stream(vicinal_queue* queue, void* stream);

/* For the host's queue, which begins with OpenMP's number. After a fork a new queue has 1, and more are refused. */
vicinal_result vicinal_queue_set_threads(vicinal_queue* queue, int32_t threads);

/* The ordinal, or VICINAL_HOST. */
int32_t vicinal_queue_device(const vicinal_queue* queue);

vicinal_result vicinal_queue_wait(const vicinal_queue* queue);

/* ---- Plans ---- */

/* The scratch memory and the status of one kind of operation. It runs on any queue of its device, on one at a time. */
typedef struct vicinal_plan vicinal_plan;

/* With the capacities that each reads. */
enum {
  VICINAL_RADIUS_PLAN = 1,          /* points, queries, systems */
  VICINAL_VERLET_PLAN = 2,          /* points, width, systems, types */
  VICINAL_TRIM_PLAN = 3,            /* points, systems */
  VICINAL_KNN_PLAN = 4,             /* points, queries, systems, dimensions */
  VICINAL_FEATURE_RADIUS_PLAN = 5,  /* points, queries, systems, dimensions */
  VICINAL_SAMPLING_PLAN = 6,        /* points, systems */
  VICINAL_GRID_PLAN = 7,            /* points, systems */
  VICINAL_MATCHING_PLAN = 8,        /* points, entries */
  VICINAL_WALK_PLAN = 9,            /* points */
  VICINAL_SCATTER_PLAN = 10,        /* entries, groups, grouped_by */
  VICINAL_ATOMIC_SCATTER_PLAN = 11, /* None. */
  VICINAL_HARMONICS_PLAN = 12,      /* None. */
  VICINAL_SEGMENT_PLAN = 13,        /* None. */
  VICINAL_SCATTER_ONCE_PLAN = 14    /* None. It holds only a status. */
};

enum { VICINAL_BY_INDEX = 0, VICINAL_BY_SORTED_INDEX = 1, VICINAL_BY_OFFSETS = 2 };

typedef struct {
  size_t struct_size;
  int64_t points, queries;
  int64_t systems;    /* By default 1. */
  int64_t dimensions; /* By default 3. */
  int64_t width;
  int64_t entries, groups, grouped_by;
  int64_t types; /* By default 128. */
} vicinal_capacity;

vicinal_result vicinal_plan_bytes(const vicinal_queue* queue, int32_t kind, const vicinal_capacity* capacity,
                                  size_t* bytes);

/* If `memory` is NULL, it allocates and synchronises. Otherwise the plan runs on those `bytes`, and this only enqueues,
 * so another queue must wait for this one before it uses the plan. */
vicinal_result vicinal_plan_create(const vicinal_queue* queue, int32_t kind, const vicinal_capacity* capacity,
                                   void* memory, size_t bytes, vicinal_plan** plan);

/* Takes NULL too. */
void vicinal_plan_destroy(vicinal_plan* plan);

/* Waits for all earlier work, and returns VICINAL_DEVICE_FAULT if a run has met a fault since the last clearing. If a
 * list overflowed, `needed` gets the width or the length that it needs, and otherwise 0. It may be NULL. */
vicinal_result vicinal_plan_check(const vicinal_queue* queue, const vicinal_plan* plan, int64_t* needed);

/* One int64 on the plan's device, which your kernels may read. It is 0 while there is no fault. */
vicinal_array vicinal_plan_faults(const vicinal_plan* plan);

/* This and all functions below only enqueue, so they can be captured. */
vicinal_result vicinal_plan_clear(const vicinal_queue* queue, const vicinal_plan* plan);

/* Adds the faults of `plan` to those of `collector`, a plan of any kind, so that one check serves many plans. */
vicinal_result vicinal_plan_collect(const vicinal_queue* queue, const vicinal_plan* plan,
                                    const vicinal_plan* collector);

/* ---- Points, cells and lists ---- */

typedef struct {
  size_t struct_size;
  vicinal_array positions;
  vicinal_array count, owned; /* One integer each. */
  vicinal_array offsets, batch, images, ids, types, radii;
  double ghost_width; /* 0 for none. */
} vicinal_points;

/* NULL stands for open space. A cell with vectors needs a periodic axis. */
typedef struct {
  size_t struct_size;
  double vectors[3][3]; /* One a row. A captured graph freezes these two. */
  int64_t periodic[3];
  vicinal_array vectors_by_system, periodic_by_system; /* In their place, and read at each run. */
} vicinal_cell;

/* An output. It is padded if `neighbors` has rank 2, edges if there is `i`, CSR if there are `offsets`, and only counts
 * if there are no `neighbors`. */
typedef struct {
  size_t struct_size;
  vicinal_array neighbors, i, offsets, lengths, counts;
  vicinal_array size; /* One integer: the pairs of edges, or the total of counts. */
  vicinal_array shifts, vectors, distances;
} vicinal_list;

enum { VICINAL_RADIUS_SUM = 0, VICINAL_RADIUS_LARGER = 1, VICINAL_RADIUS_ROW = 2 };

typedef struct {
  size_t struct_size;
  double lower_cutoff;
  vicinal_array type_cutoffs;
  int64_t radius_rule;
  vicinal_array exclusions, exclusion_offsets;
} vicinal_filter;

/* ---- Searches: `queries` is NULL for one set. A flag is any number but 0. ---- */

typedef struct {
  size_t struct_size;
  double cutoff;
  int64_t half, include_self, sorted;
  int64_t max_neighbors; /* 0 for no truncation. */
  int64_t keep_lowest_index;
  int64_t cosine; /* Only for a feature search, which takes neither of the next two, nor a cell. */
  vicinal_array gate;
  const vicinal_filter* filter;
  int64_t max_pairs; /* 0 for no limit. */
} vicinal_radius_options;

/* With a plan for either kind of radius search. */
vicinal_result vicinal_radius_search(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                                     const vicinal_points* points, const vicinal_cell* cell,
                                     const vicinal_radius_options* options, const vicinal_list* list);

typedef struct {
  size_t struct_size;
  int64_t k;
  int64_t include_self, cosine;
  double max_distance; /* 0 for none. */
} vicinal_knn_options;

/* Into a padded list. For k = 1 its arrays may also lack the axis of the width. */
vicinal_result vicinal_knn_search(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                                  const vicinal_points* points, const vicinal_cell* cell,
                                  const vicinal_knn_options* options, const vicinal_list* list);

/* ---- Verlet lists and trims ---- */

typedef struct {
  size_t struct_size;
  double cutoff, skin;
  int64_t half, include_self;
  int64_t rebuild;             /* Positive to force it, and negative to skip it. */
  vicinal_array rebuild_array; /* In its place: one integer, read at each run. */
  const vicinal_filter* filter;
  int64_t max_pairs; /* 0 for no limit. */
} vicinal_verlet_options;

/* If a check after this asks for a width, make a new plan with at least that as its capacity. */
vicinal_result vicinal_verlet_update(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                     const vicinal_cell* cell, const vicinal_verlet_options* options);

/* The pairs within the cutoff, as of the last update. */
vicinal_result vicinal_verlet_trim(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list);

/* All stored entries, skin included. Their indices and shifts stay right for later updates until the revision changes,
 * which a rebuild or the wrapping of a point does. */
vicinal_result vicinal_verlet_rows(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list);

/* Unlike the others here, these two synchronise. The first build counts in both. */
vicinal_result vicinal_verlet_rebuilds(const vicinal_queue* queue, vicinal_plan* plan, int64_t* rebuilds);
vicinal_result vicinal_verlet_revision(const vicinal_queue* queue, vicinal_plan* plan, int64_t* revision);

typedef struct {
  size_t struct_size;
  vicinal_array neighbors, lengths, offsets, shifts, subset, subset_size, owners;
  int64_t index_mask; /* 0 for all bits. */
  double nearest_image_within;
} vicinal_stored_list;

typedef struct {
  size_t struct_size;
  double cutoff;
  vicinal_array entries;
  const vicinal_filter* filter;
} vicinal_trim_options;

vicinal_result vicinal_trim_list(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                 const vicinal_cell* cell, const vicinal_stored_list* stored,
                                 const vicinal_trim_options* options, const vicinal_list* list);

/* After a radius search or a trim that put out only counts, with their `size`: stores those pairs as CSR or edges,
 * without counting again. The inputs of that call must be unchanged. */
vicinal_result vicinal_store_counted(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list);

/* Between the two: waits and checks as vicinal_plan_check does, and reads that `size` into the host's `pairs`. On a GPU
 * that saves a copy and a second wait. */
vicinal_result vicinal_check_counted(const vicinal_queue* queue, const vicinal_plan* plan, int64_t* pairs);

/* ---- Sampling and clustering ---- */

/* Give one of `count`, `counts` and `ratio`, and at most one of `start`, `starts` and `seed`. Without any, the count is
 * 0. */
typedef struct {
  size_t struct_size;
  int64_t count, start;
  double ratio;
  vicinal_array counts, starts, seed;
  vicinal_array indices, distances, offsets, size; /* The outputs. */
  int64_t plain_product;
} vicinal_sampling;

vicinal_result vicinal_sample_farthest(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                       const vicinal_cell* cell, const vicinal_sampling* sampling);

typedef struct {
  size_t struct_size;
  double voxel_size;
  vicinal_array voxel_sizes, start, end; /* By axis. The first is in place of `voxel_size`. */
  int64_t half_open, compact;
  vicinal_array ids, groups, offsets; /* The outputs. */
} vicinal_grid;

vicinal_result vicinal_grid_cluster(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                    const vicinal_grid* grid);

/* The edges are `j`, with `i` and perhaps `size`, or with `offsets`. */
typedef struct {
  size_t struct_size;
  vicinal_array i, j, size, offsets, weights, seed;
  vicinal_array labels; /* The output. */
} vicinal_matching;

vicinal_result vicinal_match_greedily(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_matching* matching);

typedef struct {
  size_t struct_size;
  vicinal_array i, j, size, offsets, starts, seed;
  int64_t points;             /* Needed without `offsets`. */
  double p, q;                /* By default 1. */
  vicinal_array nodes, edges; /* The outputs. */
} vicinal_walks;

vicinal_result vicinal_walk_randomly(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_walks* walks);

/* ---- Scatter ---- */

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

/* ---- Harmonics ---- */

enum { VICINAL_NORMALIZATION_INTEGRAL = 0, VICINAL_NORMALIZATION_COMPONENT = 1, VICINAL_NORMALIZATION_NORM = 2 };

typedef struct {
  size_t struct_size;
  int64_t l_max, solid, normalization, y_is_polar;
  vicinal_array vectors, count, offsets, lengths;
  vicinal_array values, gradients, hessians;        /* Of an evaluation. */
  vicinal_array weights, sums;                      /* Of a sum. */
  vicinal_array values_gradient, sums_gradient;     /* The input of each backward. */
  vicinal_array vectors_gradient, weights_gradient; /* Their outputs. */
} vicinal_harmonics_arrays;

vicinal_result vicinal_harmonics_evaluate(const vicinal_queue* queue, vicinal_plan* plan,
                                          const vicinal_harmonics_arrays* arrays);
vicinal_result vicinal_harmonics_backward(const vicinal_queue* queue, vicinal_plan* plan,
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
