/* The part of <vicinal/vicinal.h> with the spatial sort, wrapping, reverse edges, edge forces and edge vectors. */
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

typedef struct {
  size_t struct_size;
  vicinal_array positions, queries; /* (n, d) for any d. With queries, i is a query. Only for the forward. */
  vicinal_array cells;  /* (k, k) for all edges, or (systems, k, k). Its leading d x d block is read, by the forward. */
  vicinal_array batch;  /* (n): the system of each point j. Needed for more than one cell. */
  vicinal_array i, j;   /* (edges), in any order. An edge with a -1 is padding. */
  vicinal_array shifts; /* (edges, d), integers or reals. Needed with cells, and with cells_gradient. */
  double padding_length;            /* Padding gets the vector (padding_length, 0, ...) and that distance. */
  vicinal_array vectors, distances; /* The forward's outputs. With distances_gradient, the backward reads vectors. */
  vicinal_array vectors_gradient, distances_gradient;                 /* The backward's inputs: at least one. */
  vicinal_array positions_gradient, queries_gradient, cells_gradient; /* Its outputs, each optional. */
  int64_t two_sets; /* For a backward without queries_gradient: i is a query, and adds nothing to the positions'. */
} vicinal_edge_arrays;

/* The vectors x[j] - x[i] + S H and their lengths, with the bits of a search. With a VICINAL_EDGE_VECTORS_PLAN. */
vicinal_result vicinal_edge_vectors(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_edge_arrays* arrays);

/* The scratch memory that the backward needs. It depends only on the shapes, and on which arrays are given. */
vicinal_result vicinal_edge_vectors_backward_bytes(const vicinal_queue* queue, const vicinal_edge_arrays* arrays,
                                                   size_t* bytes);

/* Its sums repeat bit for bit, for any thread count. `memory` is on the queue's device, and may hold anything. */
vicinal_result vicinal_edge_vectors_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                             const vicinal_edge_arrays* arrays, void* memory, size_t bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
