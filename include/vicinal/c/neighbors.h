/** \file
 * The part of `<vicinal/vicinal.h>` with points, cells, searches, Verlet lists and trims. */
#ifndef VICINAL_C_NEIGHBORS_H
#define VICINAL_C_NEIGHBORS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Points, cells and lists ---- */

/** A set of n points in d dimensions, or a batch of such sets. Only `positions` is required. See vicinal::Points. */
typedef struct {
  size_t struct_size;      /**< Set by VICINAL_NEW. */
  vicinal_array positions; /**< (n, d), float or double. They need not lie inside the cell. */
  /** One integer each: how many points are live, and how many of those get a row. The others are ghosts. */
  vicinal_array count, owned;
  /** `offsets` (systems + 1) or `batch` (n) divides the points into systems. `images` (n, d) places each point in a
   * periodic image. `ids` (n) are global ids for half lists and exclusions. `types` (n) and `radii` (n) give pairs
   * cutoffs of their own, through a vicinal_filter. */
  vicinal_array offsets, batch, images, ids, types, radii;
  double ghost_width;    /**< How far from the owned points the ghosts are complete, or 0 for no limit. */
  int64_t half_balanced; /**< A half list with ids then picks a pair's row by a hash of the two, not by the lower. */
} vicinal_points;

/** The simulation cell. NULL stands for open space. A cell with vectors needs a periodic axis. */
typedef struct {
  size_t struct_size;   /**< Set by VICINAL_NEW. */
  double vectors[3][3]; /**< One cell vector a row. A captured graph freezes these and the flags. */
  int64_t periodic[3];  /**< Whether each axis is periodic. */
  /** In place of the two above, and read at each run: (d, d) or (systems, d, d), and (d) or (systems, d). */
  vicinal_array vectors_by_system, periodic_by_system;
} vicinal_cell;

/** The output of a search. It is padded if `neighbors` has rank 2, edges if there is `i`, CSR if there are `offsets`,
 * and only counts if there are no `neighbors`. Unused entries get the index -1. See vicinal::PaddedList,
 * vicinal::EdgeList, vicinal::CsrList and vicinal::NeighborCounts. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** `neighbors` is (rows, width) or (capacity), and `i` (capacity) has the row of each edge. `offsets` (rows + 1) and
   * `lengths` (rows) describe what is stored. `counts` (rows) are the numbers before overflow and truncation. */
  vicinal_array neighbors, i, offsets, lengths, counts;
  vicinal_array size; /**< One integer: the pairs of edges, or the total of counts. */
  /** For each entry of `neighbors`: the d integers of its shift S, its vector x[j] - x[i] + S H, and that vector's
   * length. */
  vicinal_array shifts, vectors, distances;
  double
      padding_length; /**< Unused entries of edges or CSR get the vector (padding_length, 0, ...) and that distance. */
} vicinal_list;

enum {
  VICINAL_RADIUS_SUM = 0,    /**< A pair's cutoff is the sum of its two radii. */
  VICINAL_RADIUS_LARGER = 1, /**< It is the larger of the two. */
  VICINAL_RADIUS_ROW = 2     /**< It is the radius of the row's point. Not for half lists. */
};

/** Further conditions on a pair within the cutoff. See vicinal::PairFilter. */
typedef struct {
  size_t struct_size;         /**< Set by VICINAL_NEW. */
  double lower_cutoff;        /**< Leaves out the pairs that are closer than this. */
  vicinal_array type_cutoffs; /**< (types, types): a cutoff for each pair of types. None may pass the search's. */
  int64_t radius_rule;        /**< How the points' radii make a cutoff, by default VICINAL_RADIUS_SUM. */
  /** The points that each row never pairs with: (rows, width) padded with -1, or (entries) with offsets (rows + 1). */
  vicinal_array exclusions, exclusion_offsets;
} vicinal_filter;

/* ---- Searches: `queries` is NULL for one set. A flag is any number but 0. ---- */

/** The options of a radius search. See vicinal::RadiusOptions. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  double cutoff;      /**< A pair is kept if its distance is strictly below this. */
  /** Flags: keep each pair once, make each point its own neighbour, and sort each row by (j, S). */
  int64_t half, include_self, sorted;
  int64_t max_neighbors;     /**< Truncates longer rows, or is 0 for no truncation. */
  int64_t keep_lowest_index; /**< A truncated row keeps its lowest indices, and not its nearest neighbours. */
  /** Uses the cosine distance. Only for a feature search, which takes no gate, filter or cell. */
  int64_t cosine;
  /** One integer. While it is 0, the search does nothing and leaves its outputs as they are. */
  vicinal_array gate;
  const vicinal_filter* filter; /**< Further conditions on the pairs, or NULL. */
  /** Lets the search give up with a fault once it has found more pairs, or is 0 for no limit. */
  int64_t max_pairs;
} vicinal_radius_options;

/** Enqueues a search for all pairs within the cutoff, with a VICINAL_RADIUS_PLAN or a VICINAL_FEATURE_RADIUS_PLAN. The
 * list has a row for each query, or for each point if `queries` is NULL. */
vicinal_result vicinal_radius_search(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                                     const vicinal_points* points, const vicinal_cell* cell,
                                     const vicinal_radius_options* options, const vicinal_list* list);

/** The options of a search for the k nearest neighbours. See vicinal::KnnOptions. */
typedef struct {
  size_t struct_size;           /**< Set by VICINAL_NEW. */
  int64_t k;                    /**< The number of neighbours. Required. */
  int64_t include_self, cosine; /**< Flags: make each point its own neighbour, and use the cosine distance. */
  double max_distance;          /**< Only pairs that are strictly closer count. 0 is no limit. */
} vicinal_knn_options;

/** Enqueues a search for the k nearest points to each query, or to each point if `queries` is NULL, with a
 * VICINAL_KNN_PLAN. The list is padded, and each row begins with the nearest. For k = 1 its arrays may lack the axis of
 * the width. */
vicinal_result vicinal_knn_search(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* queries,
                                  const vicinal_points* points, const vicinal_cell* cell,
                                  const vicinal_knn_options* options, const vicinal_list* list);

/* ---- Verlet lists and trims ---- */

/** The options of an update of a Verlet list. See vicinal::VerletOptions. */
typedef struct {
  size_t struct_size;           /**< Set by VICINAL_NEW. */
  double cutoff, skin;          /**< The cutoff of the pairs, and how much further the stored rows reach. */
  int64_t half, include_self;   /**< Flags: keep each pair once, and make each point its own neighbour. */
  int64_t rebuild;              /**< Positive to force a rebuild, negative to skip it, and 0 to rebuild when needed. */
  vicinal_array rebuild_array;  /**< In place of `rebuild`: one integer, read at each run. */
  const vicinal_filter* filter; /**< Further conditions on the pairs, or NULL. */
  /** Lets a rebuild give up with a fault once it has found more pairs, or is 0 for no limit. */
  int64_t max_pairs;
} vicinal_verlet_options;

/** Enqueues an update of a VICINAL_VERLET_PLAN, which rebuilds the list only if a pair could be missing otherwise. If a
 * check after this asks for a width, make a new plan with at least that as its capacity. */
vicinal_result vicinal_verlet_update(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                     const vicinal_cell* cell, const vicinal_verlet_options* options);

/** Enqueues the writing of the pairs within the cutoff, as of the last update. */
vicinal_result vicinal_verlet_trim(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list);

/** Enqueues the writing of all stored entries, skin included. Their indices and shifts stay right for later updates
 * until vicinal_verlet_revision() changes. */
vicinal_result vicinal_verlet_rows(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list);

/** Sets the host's `rebuilds` to how often the list has been built, the first time included. Synchronises. */
vicinal_result vicinal_verlet_rebuilds(const vicinal_queue* queue, vicinal_plan* plan, int64_t* rebuilds);

/** Sets the host's `revision` to how many updates have changed the entries or their shifts, which each build and the
 * wrapping of a point do. Synchronises. */
vicinal_result vicinal_verlet_revision(const vicinal_queue* queue, vicinal_plan* plan, int64_t* revision);

/** A neighbour list that already exists, usually with a skin, as the input of a trim. See vicinal::StoredList. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** `neighbors` is (rows, width) with optional `lengths` (rows), or (capacity) with `offsets` (rows + 1). `shifts` has
   * d integers for each entry. `subset` names the rows to use, and `subset_size` is one integer that says how many of
   * those count. `owners` (n) has for each ghost the point that it is an image of, and for any other point itself. */
  vicinal_array neighbors, lengths, offsets, shifts, subset, subset_size, owners;
  int64_t index_mask; /**< The bits of an entry that are its index, or 0 for all bits. */
  /** If not 0, each entry means the nearest image, and this is the reach that the list was built with, skin
   * included. */
  double nearest_image_within;
} vicinal_stored_list;

/** The options of a trim. See vicinal::TrimOptions. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  double cutoff;      /**< An entry is kept if its distance is strictly below this. */
  /** An optional output, shaped like the output's neighbours: each pair's place in its row of the stored list. */
  vicinal_array entries;
  const vicinal_filter* filter; /**< Further conditions on the pairs, or NULL. */
} vicinal_trim_options;

/** Enqueues the writing of those entries of `stored` that are within the cutoff into `list`, with a VICINAL_TRIM_PLAN.
 * Each row keeps its order. */
vicinal_result vicinal_trim_list(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_points* points,
                                 const vicinal_cell* cell, const vicinal_stored_list* stored,
                                 const vicinal_trim_options* options, const vicinal_list* list);

/** After a radius search or a trim that put out only counts, with their `size`: stores those pairs as CSR or edges,
 * without counting again. The inputs of that call must be unchanged. */
vicinal_result vicinal_store_counted(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_list* list);

/** Call it between a run that only counted and vicinal_store_counted(). It waits and checks as vicinal_plan_check()
 * does, and reads the list's `size` into the host's `pairs`. On a GPU that saves a copy and a second wait. */
vicinal_result vicinal_check_counted(const vicinal_queue* queue, const vicinal_plan* plan, int64_t* pairs);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
