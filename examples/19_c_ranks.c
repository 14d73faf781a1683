/* A Lennard-Jones melt on any number of MPI ranks, from C. The plan and the arrays begin without room, and grow. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vicinal/vicinal_mpi.h>

enum { side = 8, atoms = side * side * side, width = 64, steps = 100 };
static const double spacing = 1.1, dt = 0.005;

/* A rank's arrays. Each has `room` rows, of which the first `owned` are its atoms. Their ghosts follow. */
static int64_t owned, room;
static double (*x)[3], (*v)[3], (*f)[3], (*vectors)[width][3];
static int64_t* ids;
static int32_t (*neighbors)[width], *lengths;
static vicinal_rank_points points;
static vicinal_list list;

static void check(vicinal_result result) {
  if (result == VICINAL_OK) return;
  fprintf(stderr, "%s\n", vicinal_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void* resized(void* array, size_t row_bytes) {
  void* larger = realloc(array, (size_t)room * row_bytes);
  if (larger == NULL) MPI_Abort(MPI_COMM_WORLD, 1);
  return larger;
}

static void make_room(int64_t rows) {
  if (rows <= room) return;
  room = rows;
  x = resized(x, sizeof(*x));
  v = resized(v, sizeof(*v));
  f = resized(f, sizeof(*f));
  ids = resized(ids, sizeof(*ids));
  neighbors = resized(neighbors, sizeof(*neighbors));
  lengths = resized(lengths, sizeof(*lengths));
  vectors = resized(vectors, sizeof(*vectors));

  points = VICINAL_NEW(vicinal_rank_points);
  points.positions = vicinal_matrix(x, VICINAL_FLOAT64, room, 3);
  points.ids = vicinal_vector(ids, VICINAL_INT64, room);
  points.fields[0] = vicinal_matrix(v, VICINAL_FLOAT64, room, 3);
  points.fields[0].flags = VICINAL_ONLY_MIGRATES;

  list = VICINAL_NEW(vicinal_list);
  list.neighbors = vicinal_matrix(neighbors, VICINAL_INT32, room, width);
  list.lengths = vicinal_vector(lengths, VICINAL_INT32, room);
  list.vectors = vicinal_array3(vectors, VICINAL_FLOAT64, room, width, 3);
}

/* Each pair is in one row of one rank, and pushes both of its atoms. Returns this rank's potential energy. */
static double add_forces(void) {
  double energy = 0;
  memset(f, 0, (size_t)room * sizeof(*f));
  for (int64_t i = 0; i < owned; ++i) {
    for (int k = 0; k < lengths[i]; ++k) {
      const double* d = vectors[i][k];
      const double s2 = 1 / (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]), s6 = s2 * s2 * s2;
      energy += 4 * s6 * (s6 - 1);
      for (int a = 0; a < 3; ++a) {
        const double push = 24 * s6 * (2 * s6 - 1) * s2 * d[a];
        f[i][a] -= push;
        f[neighbors[i][k]][a] += push;
      }
    }
  }
  return energy;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  /* The atoms may begin on any rank. */
  make_room(atoms / ranks + 1);
  for (int atom = rank; atom < atoms; atom += ranks, ++owned) {
    ids[owned] = atom;
    for (int a = 0, rest = atom; a < 3; ++a, rest /= side) {
      x[owned][a] = spacing * (rest % side);
      v[owned][a] = (atom * (a + 3) * 37 % 101 - 50) / 30.0;
    }
  }
  vicinal_cell cell = VICINAL_NEW(vicinal_cell);
  for (int a = 0; a < 3; ++a) {
    cell.vectors[a][a] = spacing * side;
    cell.periodic[a] = 1;
  }
  vicinal_verlet_options options = VICINAL_NEW(vicinal_verlet_options);
  options.cutoff = 2.5;
  options.skin = 0.3;
  options.half = 1;

  vicinal_queue* queue = NULL;
  vicinal_decomposition* domains = NULL;
  vicinal_plan* plan = NULL;
  check(vicinal_queue_create(VICINAL_HOST, NULL, &queue));
  check(vicinal_decomposition_create(queue, MPI_COMM_WORLD, NULL, &cell, NULL, &domains));
  check(vicinal_rank_plan_create(queue, MPI_COMM_WORLD, VICINAL_DISTRIBUTED_VERLET_PLAN, NULL, 0, &plan));

  double energy = 0;
  for (int step = 0; step < steps; ++step) {
    vicinal_result result;
    while ((result = vicinal_distributed_verlet_update(queue, plan, domains, &points, &owned, &options, NULL, NULL)) ==
           VICINAL_OUT_OF_ROOM) {
      int64_t rows = 0;
      check(vicinal_rank_plan_grow(queue, plan, &rows));
      make_room(rows);
    }
    check(result);

    check(vicinal_verlet_trim(queue, plan, &list));
    check(vicinal_plan_check(queue, plan, NULL));
    energy = add_forces();
    const vicinal_array forces = vicinal_matrix(f, VICINAL_FLOAT64, room, 3);
    check(vicinal_ghosts_reverse(queue, plan, &forces, 1));

    for (int64_t i = 0; i < owned; ++i) {
      for (int a = 0; a < 3; ++a) x[i][a] += dt * (v[i][a] += dt * f[i][a]);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("potential energy %.4f an atom\n", energy / atoms);

  vicinal_plan_destroy(plan);
  vicinal_decomposition_destroy(domains);
  vicinal_queue_destroy(queue);
  MPI_Finalize();
  return 0;
}
