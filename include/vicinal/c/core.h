/* The part of <vicinal/vicinal.h> that all operations use: results, arrays, queues and plans. */
#ifndef VICINAL_C_CORE_H
#define VICINAL_C_CORE_H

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
#else
#define VICINAL_NEW(type) ((type){.struct_size = sizeof(type)})
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ---- */

typedef int32_t vicinal_result;
enum {
  VICINAL_OK = 0,
  VICINAL_INVALID_ARGUMENT = 1, /* Nothing was enqueued. */
  VICINAL_DEVICE_FAULT = 2,     /* Only from vicinal_plan_check, vicinal_check_counted and collective calls. */
  VICINAL_BACKEND_ERROR = 3,    /* Such as an unusable GPU, or a failed launch. */
  VICINAL_OUT_OF_MEMORY = 4,
  VICINAL_OTHER_ERROR = 5,
  VICINAL_OUT_OF_ROOM = 6 /* Only from the collective calls of vicinal_mpi.h. */
};

/* Of this thread's last failed call. It is valid until the next one fails. */
const char* vicinal_message(void);

/* Such as "0.1.0". */
const char* vicinal_version(void);

/* How the library was built. The texts last as long as the process. */
typedef struct {
  size_t struct_size;
  const char* kokkos_version;
  const char* backends;   /* Execution spaces, fastest first, such as "cuda openmp serial". */
  const char* cpu_target; /* The build option VICINAL_CPU. */
  const char* cpu_lanes;  /* Those chosen for this CPU: "AVX-512", "AVX2", "NEON" or "portable". */
  const char* compiler;
  const char* build_type;
  int64_t cuda_version;      /* Of the toolkit, such as 13000 for 13.0. It is 0 without CUDA, as is the next. */
  int64_t cuda_architecture; /* That of the oldest GPU that the build can use, such as 80 for sm_80. */
} vicinal_build;

/* Fills a struct from VICINAL_NEW. It starts neither Kokkos nor CUDA. */
vicinal_result vicinal_build_info(vicinal_build* build);

/* How many GPUs this process sees, usable or not. It makes no CUDA context. */
int32_t vicinal_gpu_count(void);

/* The bytes of memory that a GPU has in all, or 0 if there is no such GPU. */
int64_t vicinal_gpu_memory(int32_t device);

/* Waits for the work of all streams of a GPU. */
vicinal_result vicinal_gpu_wait(int32_t device);

/* Whether a cudaStream_t is being captured into a graph. It needs no queue, whose making would spoil the capture. */
int32_t vicinal_stream_is_capturing(void* stream);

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
  VICINAL_WALK_PLAN = 9,            /* points, and entries if it sorts the edges */
  VICINAL_SCATTER_PLAN = 10,        /* entries, groups, grouped_by */
  VICINAL_ATOMIC_SCATTER_PLAN = 11, /* None. */
  VICINAL_HARMONICS_PLAN = 12,      /* None. */
  VICINAL_SEGMENT_PLAN = 13,        /* None. */
  VICINAL_SCATTER_ONCE_PLAN = 14,   /* None. It holds only a status. */
  VICINAL_SORT_PLAN = 15,           /* points, systems */
  VICINAL_REVERSE_PLAN = 16,        /* points, entries */
  VICINAL_FORCES_PLAN = 17,         /* points, and entries unless each run is given `reverse` */
  /* 18 to 21 are those of vicinal_mpi.h. */
  VICINAL_EDGE_VECTORS_PLAN = 22, /* None. It holds only a status. */
  VICINAL_EDGE_SAMPLING_PLAN = 23 /* queries, which are the starts */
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

/* This, the next and the operations of the other headers only enqueue, so they can be captured. */
vicinal_result vicinal_plan_clear(const vicinal_queue* queue, const vicinal_plan* plan);

/* Adds the faults of `plan` to those of `collector`, a plan of any kind, so that one check serves many plans. */
vicinal_result vicinal_plan_collect(const vicinal_queue* queue, const vicinal_plan* plan,
                                    const vicinal_plan* collector);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
