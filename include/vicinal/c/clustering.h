/** \file
 * The part of `<vicinal/vicinal.h>` with sampling of points and edges, voxel grids, matching and random walks. */
#ifndef VICINAL_C_CLUSTERING_H
#define VICINAL_C_CLUSTERING_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/neighbors.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The options and outputs of a farthest-point sampling. Give one of `count`, `counts` and `ratio`, and at most one of
 * `start`, `starts` and `seed`. Without any, the count is 0. See vicinal::SamplingOptions and vicinal::SampleList. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** The number of samples of each system, and its first sample, counted from its first point. */
  int64_t count, start;
  double ratio; /**< A system of n points gets ceil(ratio * n) samples. */
  /** Counts and starts as arrays, of one integer or of one for each system; and one integer from which each system
   * draws its start. */
  vicinal_array counts, starts, seed;
  /** The outputs: the samples (capacity), which are required; the distance of each to the nearest earlier one; where
   * each system's begin (systems + 1); and one integer with their number. */
  vicinal_array indices, distances, offsets, size;
  int64_t plain_product; /**< A flag: rounds ratio * n in the type of the positions, as torch_cluster does. */
} vicinal_sampling;

/** Enqueues a sampling of each system that always takes next the point farthest from all samples so far, with a
 * VICINAL_SAMPLING_PLAN. */
vicinal_result vicinal_sample_farthest(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                       const vicinal_cell* cell, const vicinal_sampling* sampling);

/** A grid of voxels, and the outputs of clustering by it. See vicinal::GridOptions and vicinal::GridOutput. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  double voxel_size;  /**< The side of a voxel along all axes. */
  /** By axis: the sides, in place of `voxel_size`, and the bounds of the grid, which by default are those of the
   * points. */
  vicinal_array voxel_sizes, start, end;
  int64_t half_open, compact; /**< Flags: points lie strictly below `end`, and only voxels with points get ids. */
  /** The outputs: each point's voxel (n), which is required; one integer with the number of ids; and where each
   * system's ids begin (systems + 1). */
  vicinal_array ids, groups, offsets;
  int64_t in_points_type; /**< Subtracts and divides in the type of the positions, and not in double. */
} vicinal_grid;

/** Enqueues the finding of each point's voxel, with a VICINAL_GRID_PLAN. */
vicinal_result vicinal_grid_cluster(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                    const vicinal_grid* grid);

/** The edges, options and output of a greedy matching. See vicinal::GreedyMatching. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** The edges are `j` (capacity), with `i` and perhaps their number `size`, or with `offsets` (rows + 1). Edges with
   * greater `weights` match first, and `seed` is one integer that decides among equal ones. */
  vicinal_array i, j, size, offsets, weights, seed;
  vicinal_array labels; /**< The output (n): the lower index of each point's pair, or its own if it has none. */
} vicinal_matching;

/** Enqueues the pairing of points along edges, from the heaviest down, with a VICINAL_MATCHING_PLAN. */
vicinal_result vicinal_match_greedily(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_matching* matching);

/** The graph, options and outputs of random walks. See vicinal::WalkOptions and vicinal::WalkOutput. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** The edges are `j` (capacity), with `i` and perhaps their number `size`, or with `offsets` (rows + 1). `starts`
   * (walks) has the first point of each walk, and `seed` is one integer. */
  vicinal_array i, j, size, offsets, starts, seed;
  int64_t points; /**< The number of points of the graph. Needed without `offsets`. */
  double p, q;    /**< The return and in-out parameters of node2vec, by default 1. */
  /** The outputs: the points visited (walks, length + 1), and optionally the edges taken (walks, length). */
  vicinal_array nodes, edges;
  int64_t sort; /**< The edges (i, j) come in any order. `edges` counts in a copy that is sorted by i and then j. */
  int64_t check_visited; /**< With `offsets`: check only the rows and edges that the walks read. */
} vicinal_walks;

/** Enqueues a walk from each start, as long as `nodes` has room for, with a VICINAL_WALK_PLAN. */
vicinal_result vicinal_walk_randomly(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_walks* walks);

/** Waits, and sets the host's `points` to the fewest that a graph with the edges and any starts of `walks` has. It
 * reads no other fields, and takes a VICINAL_WALK_PLAN of any capacity. */
vicinal_result vicinal_count_graph_points(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_walks* walks,
                                          int64_t* points);

/** The inputs and outputs of a sampling of edges. Give `count` or `ratio`. Without either, the count is 0. Without
 * `edges` a run only counts. After any run with a `size`, vicinal_check_counted() reads that. See
 * vicinal::EdgeSampling. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** The offsets (rows + 1) of a CSR list, the rows to sample (starts), and one integer as the seed. */
  vicinal_array row_offsets, starts, seed;
  int64_t count; /**< So many edges of each start, or all if it has fewer. */
  double ratio;  /**< In [0, 1]. A start gets ceil(ratio * degree) edges. */
  /** The outputs: positions in the list (capacity), where each start's begin (starts + 1), and one integer with their
   * number. */
  vicinal_array edges, offsets, size;
} vicinal_edge_sampling;

/** Enqueues the drawing of edges without replacement from each start's row, with a VICINAL_EDGE_SAMPLING_PLAN. */
vicinal_result vicinal_sample_edges(const vicinal_queue* queue, vicinal_plan* plan,
                                    const vicinal_edge_sampling* sampling);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
