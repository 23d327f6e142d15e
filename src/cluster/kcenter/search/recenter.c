#include "cluster/kcenter/search/recenter.h"

#include "ops/common/distances.h"

#include <string.h>

typedef struct recenter_state {
  host_assignment *assignment;
  row_array *labels;
  row_array *distances;
  point_set *source_points;
  double *radius_bounds; /* by row: a lower bound on its cluster's radius if it were the center */

  /* By cluster. */
  int64_t *source_rows;
  double *source_values;
  far_row *farthest;
  far_row *candidates; /* each with its radius bound */
  double *radii;
} recenter_state;

static centrik_status allocate_arrays(recenter_state *state) {
  const host_assignment *assignment = state->assignment;
  const dataset *dataset = assignment->dataset;
  ALLOCATE(dataset->arena, state->source_rows, assignment->k);
  ALLOCATE(dataset->arena, state->source_values, assignment->k * dataset->column_count);
  ALLOCATE(dataset->arena, state->radius_bounds, dataset->row_count);
  ALLOCATE(dataset->arena, state->farthest, assignment->k);
  ALLOCATE(dataset->arena, state->candidates, assignment->k);
  ALLOCATE(dataset->arena, state->radii, assignment->k);
  TRY(point_set_create(dataset, assignment->k, false, &state->source_points));
  TRY(row_reals_create(dataset, 1, &state->distances));
  return row_ints_upload(dataset, assignment->labels, &state->labels);
}

/* Overwrites assignment->distances with each row's distance to sources[its label].row. */
static centrik_status compute_distances_to(const recenter_state *state, const far_row *sources) {
  const dataset *dataset = state->assignment->dataset;
  int k = state->assignment->k;
  for (int i = 0; i < k; i++) state->source_rows[i] = sources[i].row;
  TRY(dataset_fetch_points(dataset, state->source_rows, k, state->source_values));
  TRY(point_set_write(state->source_points, state->source_values, k));
  TRY(distances_measure(state->distances, state->labels, state->source_points));
  TRY(job_poll(dataset->execution->job));
  return row_reals_read(state->distances, state->assignment->distances);
}

/* Raises the radius bounds to assignment->distances, and selects the allowed member with the lowest
 * bound as each cluster's candidate. */
static void select_candidates(const recenter_state *state, const bool *is_excluded) {
  const host_assignment *assignment = state->assignment;
  for (int i = 0; i < assignment->k; i++)
    state->candidates[i] = (far_row){assignment->centers[i], INFINITY};
  for (int64_t row = 0; row < assignment->dataset->row_count; row++) {
    double distance = assignment->distances[row];
    double bound = state->radius_bounds[row] > distance ? state->radius_bounds[row] : distance;
    state->radius_bounds[row] = bound;
    far_row *candidate = &state->candidates[assignment->labels[row]];
    if (bound < candidate->distance && !is_excluded[row]) *candidate = (far_row){row, bound};
  }
}

static centrik_status move_centers(recenter_state *state, int fixed_count,
                                   const bool *is_excluded) {
  host_assignment *assignment = state->assignment;
  TRY(allocate_arrays(state));
  memcpy(state->radius_bounds, assignment->distances,
         (size_t)assignment->dataset->row_count * sizeof(double));
  host_assignment_find_farthest(assignment, 1, state->farthest);
  for (int i = 0; i < assignment->k; i++) state->radii[i] = state->farthest[i].distance;
  for (int iteration = 0; iteration < RECENTER_ITERATIONS; iteration++) {
    TRY(compute_distances_to(state, state->farthest));
    select_candidates(state, is_excluded);
    TRY(compute_distances_to(state, state->candidates));
    host_assignment_find_farthest(assignment, 1, state->farthest);
    for (int i = fixed_count; i < assignment->k; i++) {
      if (state->farthest[i].distance >= state->radii[i]) continue;
      state->radii[i] = state->farthest[i].distance;
      assignment->centers[i] = state->candidates[i].row;
    }
  }
  return CENTRIK_OK;
}

centrik_status recenter_clusters(host_assignment *assignment, int fixed_count,
                                 const bool *is_excluded) {
  recenter_state state = {.assignment = assignment};
  TRY_SCOPED(assignment->dataset->arena, move_centers(&state, fixed_count, is_excluded));
  return CENTRIK_OK;
}
