/* The part of <vicinal/vicinal_mpi.h> that takes no communicator. Include that header, and link to its library. */
#ifndef VICINAL_C_DISTRIBUTED_H
#define VICINAL_C_DISTRIBUTED_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <vicinal/c/neighbors.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Decompositions ---- */

/* Gives each place in space to one rank. */
typedef struct vicinal_decomposition vicinal_decomposition;

enum { VICINAL_REGULAR = 0, VICINAL_PLANAR = 1, VICINAL_BALANCED = 2 };

typedef struct {
  size_t struct_size;
  int64_t cutting; /* One of the three above. */
  double ghost_width;
  double origin[3];
  int64_t dimensions;      /* By default those of the points, or else 3. */
  int64_t grid[3];         /* Of a regular one. */
  vicinal_array planes[3]; /* Of a planar one. They are float64 and on the host, whatever the queue. */
  vicinal_array weights;   /* Of a balanced one. */
} vicinal_decomposition_options;

/* Collective. Takes NULL too. */
void vicinal_decomposition_destroy(vicinal_decomposition* domains);

/* These three follow a barostat. The next collective call checks that all ranks have set the same. */
vicinal_result vicinal_decomposition_set_cell(vicinal_decomposition* domains, const vicinal_cell* cell);
vicinal_result vicinal_decomposition_set_origin(vicinal_decomposition* domains, const double origin[3]);
vicinal_result vicinal_decomposition_set_ghost_width(vicinal_decomposition* domains, double width);

vicinal_result vicinal_decomposition_owner(const vicinal_decomposition* domains, const double position[3],
                                           int32_t* rank);
vicinal_result vicinal_decomposition_subdomain(const vicinal_decomposition* domains, int32_t rank, double lower[3],
                                               double upper[3]);

/* ---- Plans ---- */

/* The kinds of vicinal_rank_plan_create. The last three have ghosts. */
enum {
  VICINAL_MIGRATION_PLAN = 18,
  VICINAL_GHOST_PLAN = 19,
  VICINAL_DISTRIBUTED_RADIUS_PLAN = 20,
  VICINAL_DISTRIBUTED_VERLET_PLAN = 21
};

enum { VICINAL_TRANSPORT_AUTOMATIC = 0, VICINAL_TRANSPORT_DIRECT = 1, VICINAL_TRANSPORT_STAGED = 2 };

typedef struct {
  size_t struct_size;
  int64_t points; /* Owned points and ghosts together. */
  int64_t width;
  int64_t bytes_per_point; /* By default 64. */
  int64_t message_rows;    /* By default `points`. */
  int64_t types;           /* By default 128. */
} vicinal_rank_capacity;

/* Answers VICINAL_OUT_OF_ROOM: enlarges the plan to what this rank has needed, with an eighth to spare. Then give each
 * array of the points at least `rows` rows, keeping the owned ones, and repeat the call that failed. The plan has lost
 * its ghosts, its list and its exchanges. If the call ran out of room again only because an array is still too short,
 * this fails with VICINAL_OUT_OF_ROOM too, which ends the loop. Collective. */
vicinal_result vicinal_rank_plan_grow(const vicinal_queue* queue, vicinal_plan* plan, int64_t* rows);

/* ---- Collective operations. All synchronise, and none can be captured. ---- */

/* Flags of a field, which say when it goes to the ghosts: never, or at each update of a Verlet list. Without either,
 * it does at each build. */
enum { VICINAL_ONLY_MIGRATES = 2, VICINAL_EVERY_STEP = 4 };

/* The owned rows come first, and the rows behind them are room for arrivals and ghosts. */
typedef struct {
  size_t struct_size;
  vicinal_array positions, ids, types, radii;
  vicinal_array fields[32]; /* Further arrays that travel with the points, of any type and of rank 1 to 4. */
  int64_t half_by_lower_id; /* A half list then keeps a pair in the row with the lower id. */
} vicinal_rank_points;

/* Sends each point to its owner, in place, and sets `owned` to the new number. */
vicinal_result vicinal_migrate(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_decomposition* domains,
                               const vicinal_rank_points* points, int64_t* owned);

/* Writes ghosts behind points that have migrated, as far as the decomposition's ghost width. */
vicinal_result vicinal_build_ghosts(const vicinal_queue* queue, vicinal_plan* plan,
                                    const vicinal_decomposition* domains, const vicinal_rank_points* points,
                                    int64_t owned);

/* Builds ghosts, without fields, and writes a row for each owned point. If the list overflows on any rank, all get
 * VICINAL_DEVICE_FAULT and in `needed` the width or the length that suffices for all. That may be NULL. */
vicinal_result vicinal_distributed_radius_search(const vicinal_queue* queue, vicinal_plan* plan,
                                                 const vicinal_decomposition* domains,
                                                 const vicinal_rank_points* points, int64_t owned,
                                                 const vicinal_radius_options* options, const vicinal_list* list,
                                                 int64_t* needed);

/* What a rebuild does besides. */
typedef struct {
  size_t struct_size;
  int64_t sort_every;    /* Sorts the owned points in space at the first rebuild, and then after so many more. */
  double balance_above;  /* Balances the decomposition if a rank's load is above so many times the mean. */
  vicinal_array weights; /* The load of each point. It must be among the fields too. */
} vicinal_rebuild_options;

/* Copies the positions to the ghosts, or migrates and rebuilds on all ranks, and then sets `rebuilt` to 1. That and
 * `at_rebuild` may be NULL. Read the list with vicinal_verlet_trim, _rows, _rebuilds and _revision, on the same plan.
 */
vicinal_result vicinal_distributed_verlet_update(const vicinal_queue* queue, vicinal_plan* plan,
                                                 vicinal_decomposition* domains, const vicinal_rank_points* points,
                                                 int64_t* owned, const vicinal_verlet_options* options,
                                                 const vicinal_rebuild_options* at_rebuild, int32_t* rebuilt);

/* ---- Ghosts ---- */

/* Of the owned points and the ghosts together. This and the next two are not collective. */
vicinal_result vicinal_ghosts_count(const vicinal_plan* plan, int64_t* count);

/* Fills `points` with the owned points and the ghosts, for any operation of vicinal.h. */
vicinal_result vicinal_ghosts_points(const vicinal_plan* plan, vicinal_points* points);

/* Enqueues a copy of the images into int32 (at least count, 3) without gaps. Row k stands at positions[k] + images[k]
 * H. */
vicinal_result vicinal_ghosts_images(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* images);

/* Each ghost gets its owner's rows of the `count` arrays. Collective. */
vicinal_result vicinal_ghosts_forward(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                      int32_t count);

/* Each owner adds its ghosts' rows, in a fixed order, to arrays of 32- or 64-bit numbers. Collective. */
vicinal_result vicinal_ghosts_reverse(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                      int32_t count);

/* Maps ids, such as those of bond partners, to the rows of their nearest images. Both arrays have a row for each owned
 * point, and -1 is padding. A partner that is not within the ghosts' width is VICINAL_DEVICE_FAULT. Collective. */
vicinal_result vicinal_ghosts_find_rows(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* partners,
                                        const vicinal_array* rows);

/* Forward copies and reverse sums of fixed arrays, in two halves, and without a reduction over all ranks except after a
 * build. */
typedef struct vicinal_exchange vicinal_exchange;

/* Collective. */
vicinal_result vicinal_exchange_create(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                       int32_t count, vicinal_exchange** exchange);

/* All ranks make these calls in the same order. Between the halves, leave the ghosts' rows alone. */
vicinal_result vicinal_exchange_begin_forward(const vicinal_queue* queue, vicinal_exchange* exchange);
vicinal_result vicinal_exchange_begin_reverse(const vicinal_queue* queue, vicinal_exchange* exchange);
vicinal_result vicinal_exchange_finish(const vicinal_queue* queue, vicinal_exchange* exchange);

/* Takes NULL too. */
void vicinal_exchange_destroy(vicinal_exchange* exchange);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
