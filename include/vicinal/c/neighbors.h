/* The part of <vicinal/vicinal.h> with points, cells, searches, Verlet lists and trims. */
#ifndef VICINAL_C_NEIGHBORS_H
#define VICINAL_C_NEIGHBORS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Points, cells and lists ---- */

typedef struct {
  size_t struct_size;
  vicinal_array positions;
  vicinal_array count, owned; /* One integer each. */
  vicinal_array offsets, batch, images, ids, types, radii;
  double ghost_width;    /* 0 for none. */
  int64_t half_balanced; /* A half list with ids then picks a pair's row by a hash of the two, not by the lower. */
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
  double padding_length; /* Unused entries of edges or CSR get the vector (padding_length, 0, ...) and that distance. */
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

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
