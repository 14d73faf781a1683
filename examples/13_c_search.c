/* The neighbours of a simple cubic crystal, from C. The list begins too narrow, and grows to what the plan asks for. */

#include <stdio.h>
#include <stdlib.h>
#include <vicinal/vicinal.h>

enum { side = 4, n = side * side * side };

static void check(vicinal_result result) {
  if (result == VICINAL_OK) return;
  fprintf(stderr, "%s\n", vicinal_message());
  exit(1);
}

int main(void) {
  double x[n][3];
  for (int atom = 0; atom < n; ++atom) {
    for (int a = 0, rest = atom; a < 3; ++a, rest /= side) x[atom][a] = rest % side;
  }

  vicinal_queue* queue = NULL;
  check(vicinal_queue_create(VICINAL_HOST, NULL, &queue));

  vicinal_capacity capacity = VICINAL_NEW(vicinal_capacity);
  capacity.points = n;
  vicinal_plan* plan = NULL;
  check(vicinal_plan_create(queue, VICINAL_RADIUS_PLAN, &capacity, NULL, 0, &plan));

  vicinal_points points = VICINAL_NEW(vicinal_points);
  points.positions = vicinal_matrix(x, VICINAL_FLOAT64, n, 3);
  vicinal_cell cell = VICINAL_NEW(vicinal_cell);
  for (int a = 0; a < 3; ++a) {
    cell.vectors[a][a] = side;
    cell.periodic[a] = 1;
  }
  vicinal_radius_options options = VICINAL_NEW(vicinal_radius_options);
  options.cutoff = 1.5;

  int32_t lengths[n], *neighbors = NULL;
  for (int64_t width = 8, needed = 0;; width = needed) {
    free(neighbors);
    neighbors = malloc(sizeof(int32_t) * n * (size_t)width);
    vicinal_list list = VICINAL_NEW(vicinal_list);
    list.neighbors = vicinal_matrix(neighbors, VICINAL_INT32, n, width);
    list.lengths = vicinal_vector(lengths, VICINAL_INT32, n);
    check(vicinal_radius_search(queue, plan, NULL, &points, &cell, &options, &list));

    const vicinal_result result = vicinal_plan_check(queue, plan, &needed);
    if (needed == 0) {
      check(result);
      break;
    }
    printf("widening the rows to %d\n", (int)needed);
    check(vicinal_plan_clear(queue, plan));
  }
  printf("%d neighbours an atom\n", lengths[0]);

  free(neighbors);
  vicinal_plan_destroy(plan);
  vicinal_queue_destroy(queue);
  return 0;
}
