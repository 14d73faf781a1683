/* The part of <vicinal/vicinal.h> with the spatial sort, wrapping, reverse edges and edge forces. */
#ifndef VICINAL_C_HELPERS_H
#define VICINAL_C_HELPERS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/neighbors.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  size_t struct_size;
  double cutoff;                      /* That of the searches to come. */
  vicinal_array permutation, inverse; /* The outputs. The second may be left out. */
} vicinal_sort;

/* Orders the points in space, with a VICINAL_SORT_PLAN. It moves none of them: vicinal_permute does. */
vicinal_result vicinal_spatial_sort(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                    const vicinal_cell* cell, const vicinal_sort* sort);

/* Row k of `to` becomes row permutation[k] of `from`. The two have one type and shape, and must not overlap. The plan
 * is a VICINAL_SORT_PLAN of any capacity, whose status gets the faults. */
vicinal_result vicinal_permute(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* permutation,
                               const vicinal_array* from, const vicinal_array* to);

typedef struct {
  size_t struct_size;
  vicinal_array positions;
  vicinal_array image_counters; /* Optional. They count the cell vectors that are taken off. */
  vicinal_array count;          /* One integer. By default all points are wrapped. */
  double origin[3];
} vicinal_wrap;

/* Moves each point into one cell from the host, in place. It needs no plan. */
vicinal_result vicinal_wrap_points(const vicinal_queue* queue, const vicinal_cell* cell, const vicinal_wrap* wrap);

/* For each edge (i, j, S) of a full list, the index of (j, i, -S), with a VICINAL_REVERSE_PLAN. Here and below, `list`
 * is an input: the CSR list or the edges that a search or a trim has filled. */
vicinal_result vicinal_reverse_edges(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list,
                                     const vicinal_array* reverse);

typedef struct {
  size_t struct_size;
  vicinal_array gradients;                    /* Of the energy, by each edge's vector. */
  vicinal_array reverse, offsets, batch;      /* Optional. The last two are those of the points. */
  vicinal_array forces, virial, point_virial; /* The outputs. The virials are optional, and need the list's vectors. */
} vicinal_forces;

/* With a VICINAL_FORCES_PLAN. */
vicinal_result vicinal_edge_forces(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list,
                                   const vicinal_forces* forces);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
