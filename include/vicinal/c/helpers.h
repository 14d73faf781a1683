/** \file
 * The part of `<vicinal/vicinal.h>` with the spatial sort, wrapping, reverse edges, edge forces and edge vectors. */
#ifndef VICINAL_C_HELPERS_H
#define VICINAL_C_HELPERS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/neighbors.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The option and the outputs of a spatial sort. See vicinal::SpatialSort. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  double cutoff;      /**< The cutoff of the searches to come, which sets the size of the bins. */
  /** The outputs, each (n): the old index at each new place, and optionally the new place of each old index. */
  vicinal_array permutation, inverse;
} vicinal_sort;

/** Orders the points in space, with a VICINAL_SORT_PLAN. It moves none of them: vicinal_permute does. */
vicinal_result vicinal_spatial_sort(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                    const vicinal_cell* cell, const vicinal_sort* sort);

/** Row k of `to` becomes row permutation[k] of `from`. The two have one type and shape, and must not overlap. The plan
 * is a VICINAL_SORT_PLAN of any capacity, whose status gets the faults. */
vicinal_result vicinal_permute(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* permutation,
                               const vicinal_array* from, const vicinal_array* to);

/** The points to wrap into a cell. See vicinal::wrap_points. */
typedef struct {
  size_t struct_size;           /**< Set by VICINAL_NEW. */
  vicinal_array positions;      /**< (n, d), changed in place. */
  vicinal_array image_counters; /**< (n, d), optional. They count the cell vectors that are taken off. */
  vicinal_array count;          /**< One integer. By default all points are wrapped. */
  double origin[3];             /**< The corner of the cell. */
} vicinal_wrap;

/** Enqueues the move of each point into the cell, in place. The cell must be given by its `vectors` and `periodic`. It
 * needs no plan. */
vicinal_result vicinal_wrap_points(const vicinal_queue* queue, const vicinal_cell* cell, const vicinal_wrap* wrap);

/** Enqueues the writing of `reverse` (capacity): for each edge (i, j, S) of a full list, the index of (j, i, -S). It
 * takes a VICINAL_REVERSE_PLAN. `list` is an input: the CSR list or the edges that a search or a trim has filled. */
vicinal_result vicinal_reverse_edges(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list,
                                     const vicinal_array* reverse);

/** The inputs and outputs of vicinal_edge_forces(). See vicinal::ForceOptions and vicinal::ForceOutput. */
typedef struct {
  size_t struct_size;      /**< Set by VICINAL_NEW. */
  vicinal_array gradients; /**< (capacity, d): the gradient of the energy by each edge's vector. */
  /** All optional. `reverse` is from vicinal_reverse_edges(), and saves a sort. The other two are those of the
   * points. */
  vicinal_array reverse, offsets, batch;
  /** The outputs: (n, d), then (d, d) or (systems, d, d), then (n, d, d). The virials are optional, and need the list's
   * vectors. */
  vicinal_array forces, virial, point_virial;
} vicinal_forces;

/** Enqueues the sums of the edges' gradients into forces and virials, with a VICINAL_FORCES_PLAN. `list` is an input:
 * the CSR list or the edges that a search or a trim has filled. The results repeat bit for bit. */
vicinal_result vicinal_edge_forces(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list,
                                   const vicinal_forces* forces);

/** The inputs and outputs of vicinal_edge_vectors() and of its backward. See vicinal::EdgeGeometry. */
typedef struct {
  size_t struct_size;               /**< Set by VICINAL_NEW. */
  vicinal_array positions, queries; /**< (n, d) for any d. With queries, i is a query. Only for the forward. */
  vicinal_array
      cells; /**< (k, k) for all edges, or (systems, k, k). Its leading d x d block is read, by the forward. */
  vicinal_array batch;              /**< (n): the system of each point j. Needed for more than one cell. */
  vicinal_array i, j;               /**< (edges), in any order. An edge with a -1 is padding. */
  vicinal_array shifts;             /**< (edges, d), integers or reals. Needed with cells, and with cells_gradient. */
  double padding_length;            /**< Padding gets the vector (padding_length, 0, ...) and that distance. */
  vicinal_array vectors, distances; /**< The forward's outputs. With distances_gradient, the backward reads vectors. */
  vicinal_array vectors_gradient, distances_gradient;                 /**< The backward's inputs: at least one. */
  vicinal_array positions_gradient, queries_gradient, cells_gradient; /**< Its outputs, each optional. */
  int64_t two_sets; /**< For a backward without queries_gradient: i is a query, and adds nothing to the positions'. */
} vicinal_edge_arrays;

/** Enqueues the vectors x[j] - x[i] + S H of given edges and their lengths, which equal those of a search bit for bit.
 * It takes a VICINAL_EDGE_VECTORS_PLAN. */
vicinal_result vicinal_edge_vectors(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_edge_arrays* arrays);

/** The scratch memory that the backward needs. It depends only on the shapes, and on which arrays are given. */
vicinal_result vicinal_edge_vectors_backward_bytes(const vicinal_queue* queue, const vicinal_edge_arrays* arrays,
                                                   size_t* bytes);

/** Enqueues the gradients by the positions, queries and cells. They repeat bit for bit, for any thread count. `memory`
 * is scratch of vicinal_edge_vectors_backward_bytes() on the queue's device, and may hold anything. */
vicinal_result vicinal_edge_vectors_backward(const vicinal_queue* queue, vicinal_plan* plan,
                                             const vicinal_edge_arrays* arrays, void* memory, size_t bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
