/** \file
 * The part of `<vicinal/vicinal_mpi.h>` that takes no communicator. Include that header, and link to its library. */
#ifndef VICINAL_C_DISTRIBUTED_H
#define VICINAL_C_DISTRIBUTED_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/neighbors.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Decompositions ---- */

/** Gives each place in space to one rank. */
typedef struct vicinal_decomposition vicinal_decomposition;

enum {
  VICINAL_REGULAR = 0, /**< Cuts space into equal boxes. */
  VICINAL_PLANAR = 1,  /**< Cuts it along your own planes. */
  VICINAL_BALANCED = 2 /**< Cuts it into boxes of equal load, by recursive bisection. */
};

/** The options of vicinal_decomposition_create(). See vicinal::DecompositionOptions. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  int64_t cutting;    /**< VICINAL_REGULAR, VICINAL_PLANAR or VICINAL_BALANCED. */
  double ghost_width; /**< How far from its subdomain a rank has ghosts. A search widens it to its cutoff. */
  double origin[3];   /**< The corner of the cell. */
  int64_t dimensions; /**< By default those of the points, or else 3. */
  int64_t grid[3];    /**< For a regular one: the ranks along each axis, or 0 to have it chosen. */
  /** For a planar one: each axis's rising planes, as float64 on the host, whatever the queue. */
  vicinal_array planes[3];
  vicinal_array weights; /**< For a balanced one: (n), the load of each point. The default is 1. */
} vicinal_decomposition_options;

/** Frees a decomposition. Collective. It does nothing for NULL. */
void vicinal_decomposition_destroy(vicinal_decomposition* domains);

/** Changes the cell and keeps the subdomains' fractions, as a barostat needs. The next collective call checks that all
 * ranks have set the same. */
vicinal_result vicinal_decomposition_set_cell(vicinal_decomposition* domains, const vicinal_cell* cell);

/** Moves the corner of the cell. The next collective call checks that all ranks have set the same. */
vicinal_result vicinal_decomposition_set_origin(vicinal_decomposition* domains, const double origin[3]);

/** Changes the ghost width. The next collective call checks that all ranks have set the same. */
vicinal_result vicinal_decomposition_set_ghost_width(vicinal_decomposition* domains, double width);

/** Sets `rank` to the one that a migration sends a point at `position` to. It does not communicate. */
vicinal_result vicinal_decomposition_owner(const vicinal_decomposition* domains, const double position[3],
                                           int32_t* rank);

/** Gives the corners of a rank's box, in fractions along periodic axes and in lengths along open ones. See
 * vicinal::Decomposition. It does not communicate. */
vicinal_result vicinal_decomposition_subdomain(const vicinal_decomposition* domains, int32_t rank, double lower[3],
                                               double upper[3]);

/* ---- Plans ---- */

/** The kinds of vicinal_rank_plan_create. The last three have ghosts. */
enum {
  VICINAL_MIGRATION_PLAN = 18,          /**< For vicinal_migrate(). */
  VICINAL_GHOST_PLAN = 19,              /**< For vicinal_build_ghosts(). */
  VICINAL_DISTRIBUTED_RADIUS_PLAN = 20, /**< For vicinal_distributed_radius_search(). */
  VICINAL_DISTRIBUTED_VERLET_PLAN = 21  /**< For vicinal_distributed_verlet_update(). */
};

enum {
  VICINAL_TRANSPORT_AUTOMATIC = 0, /**< What VICINAL_MPI_TRANSPORT says, or else direct if MPI can read the memory. */
  VICINAL_TRANSPORT_DIRECT = 1,    /**< MPI gets the device's buffers. */
  VICINAL_TRANSPORT_STAGED = 2     /**< Messages are copied through pinned host memory. */
};

/** The largest problem that a distributed plan takes on this rank. See vicinal::RankCapacity. */
typedef struct {
  size_t struct_size;      /**< Set by VICINAL_NEW. */
  int64_t points;          /**< Owned points and ghosts together. */
  int64_t width;           /**< The mean number of neighbours that a Verlet list stores, over `points`. */
  int64_t bytes_per_point; /**< The most bytes of one point that travel together, by default 64. */
  int64_t message_rows;    /**< The most rows that leave or arrive in one exchange, by default `points`. */
  int64_t types;           /**< The number of types in a Verlet list's table of cutoffs, by default 128. */
} vicinal_rank_capacity;

/** Answers VICINAL_OUT_OF_ROOM: enlarges the plan to what this rank has needed, with an eighth to spare. Then give each
 * array of the points at least `rows` rows, keeping the owned ones, and repeat the call that failed. The plan has lost
 * its ghosts, its list and its exchanges. If the call ran out of room again only because an array is still too short,
 * this fails with VICINAL_OUT_OF_ROOM too, which ends the loop. Collective. */
vicinal_result vicinal_rank_plan_grow(const vicinal_queue* queue, vicinal_plan* plan, int64_t* rows);

/* ---- Collective operations. All synchronise, and none can be captured. ---- */

/** The `flags` of an array among the `fields` of vicinal_rank_points. Without either, it goes to the ghosts at each
 * build. */
enum {
  VICINAL_ONLY_MIGRATES = 2, /**< The field never goes to the ghosts. */
  VICINAL_EVERY_STEP = 4     /**< It goes to the ghosts at each update of a Verlet list. */
};

/** The arrays of a rank's points. The owned rows come first, and the rows behind them are room for arrivals and ghosts.
 * See vicinal::RankPoints. */
typedef struct {
  size_t struct_size; /**< Set by VICINAL_NEW. */
  /** `positions` (room, d) and the unique global `ids` (room) are required. `types` and `radii` are (room). */
  vicinal_array positions, ids, types, radii;
  vicinal_array fields[32]; /**< Further arrays that travel with the points, of any type and of rank 1 to 4. */
  int64_t half_by_lower_id; /**< A half list then keeps a pair in the row with the lower id. */
} vicinal_rank_points;

/** Sends each point to its owner, in place, and sets `owned` to the new number. Collective, and synchronises. */
vicinal_result vicinal_migrate(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_decomposition* domains,
                               const vicinal_rank_points* points, int64_t* owned);

/** Writes ghosts behind the `owned` rows, as far as the decomposition's ghost width. The points must have migrated.
 * Collective, and synchronises. */
vicinal_result vicinal_build_ghosts(const vicinal_queue* queue, vicinal_plan* plan,
                                    const vicinal_decomposition* domains, const vicinal_rank_points* points,
                                    int64_t owned);

/** Builds ghosts, without fields, and writes a row for each owned point. If the list overflows on any rank, all get
 * VICINAL_DEVICE_FAULT and in `needed` the width or the length that suffices for all. That may be NULL. Collective, and
 * synchronises. */
vicinal_result vicinal_distributed_radius_search(const vicinal_queue* queue, vicinal_plan* plan,
                                                 const vicinal_decomposition* domains,
                                                 const vicinal_rank_points* points, int64_t owned,
                                                 const vicinal_radius_options* options, const vicinal_list* list,
                                                 int64_t* needed);

/** What an update of a distributed Verlet list also does if it rebuilds. See vicinal::RebuildOptions. */
typedef struct {
  size_t struct_size;    /**< Set by VICINAL_NEW. */
  int64_t sort_every;    /**< Sorts the owned points in space at the first rebuild, and then after so many more. */
  double balance_above;  /**< Balances the decomposition if a rank's load is above so many times the mean. */
  vicinal_array weights; /**< The load of each point. It must be among the fields too. */
} vicinal_rebuild_options;

/** Copies the positions to the ghosts or, if a pair could be missing on any rank, migrates the points, rebuilds on all
 * ranks and sets `rebuilt` to 1. `rebuilt` and `at_rebuild` may be NULL. Read the list with vicinal_verlet_trim() and
 * the other calls of a local list, on the same plan. Collective, and synchronises. */
vicinal_result vicinal_distributed_verlet_update(const vicinal_queue* queue, vicinal_plan* plan,
                                                 vicinal_decomposition* domains, const vicinal_rank_points* points,
                                                 int64_t* owned, const vicinal_verlet_options* options,
                                                 const vicinal_rebuild_options* at_rebuild, int32_t* rebuilt);

/* ---- Ghosts ---- */

/** Sets `count` to the number of owned points and ghosts together. It is not collective. */
vicinal_result vicinal_ghosts_count(const vicinal_plan* plan, int64_t* count);

/** Fills `points` with the owned points and the ghosts, for any operation of vicinal.h. It is not collective. */
vicinal_result vicinal_ghosts_points(const vicinal_plan* plan, vicinal_points* points);

/** Enqueues a copy of each row's periodic image into a contiguous int32 array of shape (at least count, 3). Row k
 * stands at positions[k] + images[k] H. It is not collective. */
vicinal_result vicinal_ghosts_images(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* images);

/** Each ghost gets its owner's rows of the `count` arrays. Collective. */
vicinal_result vicinal_ghosts_forward(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                      int32_t count);

/** Each owner adds its ghosts' rows, in a fixed order, to arrays of 32- or 64-bit numbers. Collective. */
vicinal_result vicinal_ghosts_reverse(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                      int32_t count);

/** Maps ids, such as those of bond partners, to the rows of their nearest images. Both arrays have a row for each owned
 * point, and -1 is padding. A partner that is not within the ghosts' width is VICINAL_DEVICE_FAULT. Collective. */
vicinal_result vicinal_ghosts_find_rows(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* partners,
                                        const vicinal_array* rows);

/** Forward copies and reverse sums of fixed arrays, in two halves, and without a reduction over all ranks except after
 * a build. */
typedef struct vicinal_exchange vicinal_exchange;

/** Binds `count` arrays, which must outlive the exchange, to the ghosts of a plan. Collective. */
vicinal_result vicinal_exchange_create(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                       int32_t count, vicinal_exchange** exchange);

/** Begins to copy the owners' rows to the ghosts. All ranks make the calls of an exchange in the same order. Until
 * vicinal_exchange_finish(), leave the ghosts' rows alone. */
vicinal_result vicinal_exchange_begin_forward(const vicinal_queue* queue, vicinal_exchange* exchange);

/** Begins to send the ghosts' rows to their owners, to which vicinal_exchange_finish() adds them. */
vicinal_result vicinal_exchange_begin_reverse(const vicinal_queue* queue, vicinal_exchange* exchange);

/** Waits for the messages of the copy or sum that was begun, and enqueues their unpacking. */
vicinal_result vicinal_exchange_finish(const vicinal_queue* queue, vicinal_exchange* exchange);

/** Frees an exchange. It does nothing for NULL. */
void vicinal_exchange_destroy(vicinal_exchange* exchange);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
