/* The part of <vicinal/vicinal.h> with sampling of points and edges, voxel grids, matching and random walks. */
#ifndef VICINAL_C_CLUSTERING_H
#define VICINAL_C_CLUSTERING_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/neighbors.h>

#ifdef __cplusplus
extern "C" {
#endif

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
  int64_t in_points_type;             /* Subtracts and divides in the type of the positions, and not in double. */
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
  int64_t sort; /* The edges (i, j) come in any order. `edges` counts in a copy that is sorted by i and then j. */
  int64_t check_visited; /* With `offsets`: check only the rows and edges that the walks read. */
} vicinal_walks;

vicinal_result vicinal_walk_randomly(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_walks* walks);

/* Waits, and sets the host's `points` to the fewest that a graph with the edges and any starts of `walks` has. It reads
 * no other fields, and takes a VICINAL_WALK_PLAN of any capacity. */
vicinal_result vicinal_count_graph_points(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_walks* walks,
                                          int64_t* points);

/* Give `count` or `ratio`. Without either, the count is 0. Without `edges` a run only counts. After any run with a
 * `size`, vicinal_check_counted reads that. */
typedef struct {
  size_t struct_size;
  vicinal_array row_offsets, starts, seed;
  int64_t count;
  double ratio;
  vicinal_array edges, offsets, size; /* The outputs. */
} vicinal_edge_sampling;

vicinal_result vicinal_sample_edges(const vicinal_queue* queue, vicinal_plan* plan,
                                    const vicinal_edge_sampling* sampling);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
