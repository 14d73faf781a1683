/** \file
 * The part of `<vicinal/vicinal.h>` that all operations use: results, arrays, queues and plans. */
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
/** A struct of the given type with its `struct_size` set and all other fields 0. That size lets a program and a library
 * of different versions agree on the fields. */
#define VICINAL_NEW(type) ((type){.struct_size = sizeof(type)})
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ---- */

/** What a function that can fail returns: VICINAL_OK, or one of the errors below. vicinal_message() has the text. */
typedef int32_t vicinal_result;
enum {
  VICINAL_OK = 0,               /**< The call succeeded. */
  VICINAL_INVALID_ARGUMENT = 1, /**< An argument is wrong in a way that the host can see. Nothing was enqueued. */
  /** A kernel met bad input or an overflow. Only from calls that check a plan, and collective calls. */
  VICINAL_DEVICE_FAULT = 2,
  VICINAL_BACKEND_ERROR = 3, /**< Such as an unusable GPU, or a failed launch. */
  VICINAL_OUT_OF_MEMORY = 4, /**< An allocation failed. */
  VICINAL_OTHER_ERROR = 5,   /**< Any other failure. */
  /** A plan or an array is too small on some rank. Only from the collective calls of vicinal_mpi.h. */
  VICINAL_OUT_OF_ROOM = 6
};

/** The text of this thread's last failed call. It is valid until the next one fails. */
const char* vicinal_message(void);

/** The version of the library, such as "0.1.0". */
const char* vicinal_version(void);

/** How the library was built. The texts last as long as the process. */
typedef struct {
  size_t struct_size;         /**< Set by VICINAL_NEW. */
  const char* kokkos_version; /**< Such as "4.7.1". */
  const char* backends;       /**< Execution spaces, fastest first, such as "cuda openmp serial". */
  const char* cpu_target;     /**< The build option VICINAL_CPU. */
  /** The SIMD instructions chosen for this CPU: "AVX-512", "AVX2", "NEON" or "portable". */
  const char* cpu_lanes;
  const char* compiler;      /**< The C++ compiler and its version. */
  const char* build_type;    /**< CMake's build type, such as "Release". */
  int64_t cuda_version;      /**< Of the toolkit, such as 13000 for 13.0, or 0 without CUDA. */
  int64_t cuda_architecture; /**< Of the oldest GPU that the build can use, such as 80 for sm_80, or 0 without CUDA. */
} vicinal_build;

/** Fills a struct from VICINAL_NEW. It starts neither Kokkos nor CUDA. */
vicinal_result vicinal_build_info(vicinal_build* build);

/** How many GPUs this process sees, usable or not. It makes no CUDA context. */
int32_t vicinal_gpu_count(void);

/** The bytes of memory that a GPU has in all, or 0 if there is no such GPU. */
int64_t vicinal_gpu_memory(int32_t device);

/** Waits for the work of all streams of a GPU. */
vicinal_result vicinal_gpu_wait(int32_t device);

/** Whether a cudaStream_t is being captured into a graph. It needs no queue, whose making would spoil the capture. */
int32_t vicinal_stream_is_capturing(void* stream);

/** The bytes of host memory that this process can still take, within the limits of its cgroup. It reads several files.
 */
int64_t vicinal_available_memory(void);

/** Ends the OpenMP threads that the calling thread has started, which a later call starts again. Call it before a fork,
 * so that other code in the child can use OpenMP. Their threadprivate data is lost. */
void vicinal_release_threads(void);

/* ---- Arrays ---- */

enum {
  VICINAL_FLOAT32 = 1, /**< The element type float. */
  VICINAL_FLOAT64 = 2, /**< The element type double. */
  VICINAL_INT32 = 3,   /**< The element type int32_t. */
  VICINAL_INT64 = 4,   /**< The element type int64_t. */
  VICINAL_BOOL = 5,    /**< Flags of one byte each. */
  VICINAL_FLOAT16 = 6, /**< IEEE binary16. */
  VICINAL_BFLOAT16 = 7 /**< bfloat16, the upper half of a float. */
};

enum {
  /** A flag of an input array: a stride of 0 repeats one element along its axis, also where all strides are 0. */
  VICINAL_BROADCAST = 1
};

/** Describes your memory, on the host or the device as the queue is. The library never copies, resizes or frees it. */
typedef struct {
  void* data;         /**< The first element. */
  int32_t type;       /**< An element type such as VICINAL_FLOAT64, or 0 if the array is left out. */
  int32_t rank;       /**< The number of axes, from 0 to 4. */
  int64_t shape[4];   /**< The extent of each axis. */
  int64_t strides[4]; /**< In elements. If all are 0, the array is row-major without gaps. */
  int64_t flags;      /**< 0, or flags such as VICINAL_BROADCAST. */
} vicinal_array;

/** Describes one element of the given type, as an array of rank 0. */
vicinal_array vicinal_scalar(const void* data, int32_t type);

/** Describes n contiguous elements. */
vicinal_array vicinal_vector(const void* data, int32_t type, int64_t n);

/** Describes a contiguous row-major array of shape (rows, columns). */
vicinal_array vicinal_matrix(const void* data, int32_t type, int64_t rows, int64_t columns);

/** Describes a contiguous row-major array of shape (n0, n1, n2). */
vicinal_array vicinal_array3(const void* data, int32_t type, int64_t n0, int64_t n1, int64_t n2);

/* ---- Queues ---- */

/** Where operations run: the host, or a stream of a GPU. One thread uses a queue at a time. */
typedef struct vicinal_queue vicinal_queue;

enum {
  VICINAL_HOST = -1,     /**< The CPU, as the device of a queue. */
  VICINAL_AUTOMATIC = -2 /**< A GPU that this build can use, on its default stream, and otherwise the host. */
};

/** Makes a queue. `device` is a CUDA ordinal, VICINAL_HOST or VICINAL_AUTOMATIC. `stream` is a cudaStream_t of that
 * device that outlives the queue, or NULL for the default stream. It allocates, so it must come before a capture. */
vicinal_result vicinal_queue_create(int32_t device, void* stream, vicinal_queue** queue);

/** Waits for the queue's work, and frees the queue. It does nothing for NULL. */
void vicinal_queue_destroy(vicinal_queue* queue);

/** Sends the later work of a GPU's queue to another stream of its device, which may be in a capture. */
vicinal_result vicinal_queue_set_stream(vicinal_queue* queue, void* stream);

/** Sets the number of threads of a host queue, which begins with OpenMP's number. After a fork a new queue has 1, and
 * more are refused. */
vicinal_result vicinal_queue_set_threads(vicinal_queue* queue, int32_t threads);

/** The CUDA ordinal of the queue's GPU, or VICINAL_HOST. */
int32_t vicinal_queue_device(const vicinal_queue* queue);

/** Waits until all work enqueued so far has finished. It reports no faults: vicinal_plan_check() does. */
vicinal_result vicinal_queue_wait(const vicinal_queue* queue);

/* ---- Plans ---- */

/** The scratch memory and the status of one kind of operation. It runs on any queue of its device, on one at a time. */
typedef struct vicinal_plan vicinal_plan;

/** The kinds of plan, each with the fields of vicinal_capacity that it reads. */
enum {
  VICINAL_RADIUS_PLAN = 1,          /**< For vicinal_radius_search(). Capacity: points, queries, systems. */
  VICINAL_VERLET_PLAN = 2,          /**< A Verlet list. Capacity: points, width, systems, types. */
  VICINAL_TRIM_PLAN = 3,            /**< For vicinal_trim_list(). Capacity: points, systems. */
  VICINAL_KNN_PLAN = 4,             /**< For vicinal_knn_search(). Capacity: points, queries, systems, dimensions. */
  VICINAL_FEATURE_RADIUS_PLAN = 5,  /**< A radius search in any dimension. Capacity: as for kNN. */
  VICINAL_SAMPLING_PLAN = 6,        /**< For vicinal_sample_farthest(). Capacity: points, systems. */
  VICINAL_GRID_PLAN = 7,            /**< For vicinal_grid_cluster(). Capacity: points, systems. */
  VICINAL_MATCHING_PLAN = 8,        /**< For vicinal_match_greedily(). Capacity: points, entries. */
  VICINAL_WALK_PLAN = 9,            /**< Random walks. Capacity: points, and entries if it sorts the edges. */
  VICINAL_SCATTER_PLAN = 10,        /**< For vicinal_scatter_group(). Capacity: entries, groups, grouped_by. */
  VICINAL_ATOMIC_SCATTER_PLAN = 11, /**< For vicinal_scatter_atomically(). It needs no capacity. */
  VICINAL_HARMONICS_PLAN = 12,      /**< For harmonics. It needs no capacity. */
  VICINAL_SEGMENT_PLAN = 13,        /**< For vicinal_reduce_segments(). It needs no capacity. */
  VICINAL_SCATTER_ONCE_PLAN = 14,   /**< For vicinal_scatter_once(). It holds only a status. */
  VICINAL_SORT_PLAN = 15,           /**< For vicinal_spatial_sort(). Capacity: points, systems. */
  VICINAL_REVERSE_PLAN = 16,        /**< For vicinal_reverse_edges(). Capacity: points, entries. */
  VICINAL_FORCES_PLAN = 17,         /**< Edge forces. Capacity: points, and entries unless given `reverse`. */
  /* 18 to 21 are those of vicinal_mpi.h. */
  VICINAL_EDGE_VECTORS_PLAN = 22, /**< For vicinal_edge_vectors(). It holds only a status. */
  VICINAL_EDGE_SAMPLING_PLAN = 23 /**< For vicinal_sample_edges(). Capacity: queries, which are the starts. */
};

enum {
  VICINAL_BY_INDEX = 0,        /**< A scatter plan that takes any grouping. */
  VICINAL_BY_SORTED_INDEX = 1, /**< A smaller one, for all but an unsorted index. */
  VICINAL_BY_OFFSETS = 2       /**< The smallest, for offsets and for padded rows with lengths. */
};

/** The largest problem that a plan takes. Each kind of plan reads only some of the fields. */
typedef struct {
  size_t struct_size;      /**< Set by VICINAL_NEW. */
  int64_t points, queries; /**< The numbers of points and of queries, over all systems. */
  int64_t systems;         /**< The number of systems in a batch, by default 1. */
  int64_t dimensions;      /**< The number of coordinates of a point, by default 3. */
  int64_t width;           /**< The mean number of neighbours that a Verlet list stores for a point, skin included. */
  /** The number of edges or of a scatter's entries, the number of groups, and a constant such as VICINAL_BY_INDEX. */
  int64_t entries, groups, grouped_by;
  int64_t types; /**< The number of types in a Verlet list's table of cutoffs, by default 128. */
} vicinal_capacity;

/** Sets `bytes` to the memory that a plan of this kind and capacity needs on the queue's device. */
vicinal_result vicinal_plan_bytes(const vicinal_queue* queue, int32_t kind, const vicinal_capacity* capacity,
                                  size_t* bytes);

/** Makes a plan of a kind such as VICINAL_RADIUS_PLAN. If `memory` is NULL, it allocates and synchronises. Otherwise
 * the plan runs on those `bytes`, and this only enqueues, so another queue must wait for this one before it uses the
 * plan. */
vicinal_result vicinal_plan_create(const vicinal_queue* queue, int32_t kind, const vicinal_capacity* capacity,
                                   void* memory, size_t bytes, vicinal_plan** plan);

/** Frees a plan, and its memory unless that is yours. It does nothing for NULL. */
void vicinal_plan_destroy(vicinal_plan* plan);

/** Waits for all earlier work, and returns VICINAL_DEVICE_FAULT if a run has met a fault since the last clearing. If a
 * list overflowed, `needed` gets the width or the length that it needs, and otherwise 0. It may be NULL. */
vicinal_result vicinal_plan_check(const vicinal_queue* queue, const vicinal_plan* plan, int64_t* needed);

/** One int64 on the plan's device, which your kernels may read. It is 0 while there is no fault. */
vicinal_array vicinal_plan_faults(const vicinal_plan* plan);

/** Enqueues the removal of all faults from the plan's status. It can be captured. */
vicinal_result vicinal_plan_clear(const vicinal_queue* queue, const vicinal_plan* plan);

/** Enqueues the adding of the faults of `plan` to those of `collector`, a plan of any kind, so that one check serves
 * many plans. It can be captured. */
vicinal_result vicinal_plan_collect(const vicinal_queue* queue, const vicinal_plan* plan,
                                    const vicinal_plan* collector);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
