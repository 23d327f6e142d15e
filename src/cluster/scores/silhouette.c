/* The silhouette and the medoid silhouette. */
#include "cluster/scores/scores.h"

#include "base/numbers.h"
#include "base/ordering.h"
#include "data/metric/host_distance.h"
#include "ops/scores/mean_distances.h"

#include <inttypes.h>

typedef struct silhouette_state {
  const dataset *dataset;
  labelled_rows labelled;
  int32_t *offsets; /* cluster i is members[offsets[i]] to members[offsets[i + 1] - 1] */
  int64_t *members;
  double *intra_means; /* by row: the mean distance to its cluster, itself included */
  double *inter_means; /* by row: the minimum mean distance to another cluster */
} silhouette_state;

/* Allocates and fills `offsets` and `members`. */
static centrik_status sort_rows_by_label(silhouette_state *state) {
  const dataset *dataset = state->dataset;
  const labelled_rows *labelled = &state->labelled;
  int64_t *cursors = NULL;
  ALLOCATE(dataset->arena, cursors, labelled->k + 1);
  ALLOCATE(dataset->arena, state->offsets, labelled->k + 1);
  ALLOCATE(dataset->arena, state->members, labelled->row_count);
  compute_label_offsets(labelled->labels, NULL, dataset->row_count, labelled->k, cursors);
  for (int i = 0; i <= labelled->k; i++) state->offsets[i] = (int32_t)cursors[i];
  for (int64_t row = 0; row < dataset->row_count; row++) {
    if (labelled->labels[row] >= 0) state->members[cursors[labelled->labels[row]]++] = row;
  }
  return CENTRIK_OK;
}

static double compute_silhouette_width(double intra, double inter) {
  return intra == inter ? 0 : (inter - intra) / fmax(intra, inter);
}

/* Returns the distance from `row` to itself, which can be non-zero in a precomputed matrix. */
static double get_self_distance(const dataset *dataset, int64_t row) {
  double site = (double)row;
  return is_precomputed(dataset->metric) ? compute_reduced_distance(dataset, &site, &site) : 0;
}

/* Returns the mean silhouette width. The only row of a cluster has width 0. */
static double compute_mean_width(const silhouette_state *state, double *min_resolved_distance) {
  const labelled_rows *labelled = &state->labelled;
  double total = 0;
  double mean_intra = 0;
  double min_denominator = INFINITY;
  for (int64_t i = 0; i < labelled->row_count; i++) {
    int64_t row = state->members[i];
    double size = (double)labelled->sizes[labelled->labels[row]];
    if (size == 1) continue;
    double sum = state->intra_means[row] * size - get_self_distance(state->dataset, row);
    total += compute_silhouette_width(fmax(sum, 0) / (size - 1), state->inter_means[row]);
    mean_intra += state->intra_means[row] / (double)labelled->row_count;
    min_denominator = fmin(min_denominator, fmax(state->intra_means[row], state->inter_means[row]));
  }
  *min_resolved_distance = fmin(mean_intra, min_denominator);
  return total / (double)labelled->row_count;
}

/* Makes one group for each cluster that holds its medoid: the first member with the minimum
 * intra_means. The group of an empty cluster is empty. */
static centrik_status group_medoids(const silhouette_state *state, point_groups *groups) {
  int k = state->labelled.k;
  int32_t *offsets = NULL;
  int64_t *sites = NULL;
  ALLOCATE(state->dataset->arena, offsets, k + 1);
  ALLOCATE(state->dataset->arena, sites, k);
  for (int label = 0; label < k; label++) {
    offsets[label + 1] = offsets[label] + (state->labelled.sizes[label] > 0);
    double min_mean = INFINITY;
    for (int i = state->offsets[label]; i < state->offsets[label + 1]; i++) {
      int64_t row = state->members[i];
      if (state->intra_means[row] >= min_mean) continue;
      min_mean = state->intra_means[row];
      sites[offsets[label]] = row;
    }
  }
  *groups = (point_groups){k, offsets, sites};
  return CENTRIK_OK;
}

/* Makes one group for each of the data set's `count` given centers. */
static centrik_status group_given_centers(arena *arena, int count, point_groups *groups) {
  int32_t *offsets = NULL;
  ALLOCATE(arena, offsets, count + 1);
  for (int i = 0; i <= count; i++) offsets[i] = i;
  *groups = (point_groups){count, offsets, NULL};
  return CENTRIK_OK;
}

/* Overwrites intra_means and inter_means with the distances to the medoids or given centers. */
static centrik_status compute_medoid_silhouette(const silhouette_state *state,
                                                int given_center_count, double *score) {
  const labelled_rows *labelled = &state->labelled;
  point_groups centers;
  TRY(given_center_count ? group_given_centers(state->dataset->arena, given_center_count, &centers)
                         : group_medoids(state, &centers));
  TRY(compute_mean_distances(state->dataset, labelled->labels, centers, state->intra_means,
                             state->inter_means));
  double total = 0;
  for (int64_t i = 0; i < labelled->row_count; i++) {
    int64_t row = state->members[i];
    total += compute_silhouette_width(state->intra_means[row], state->inter_means[row]);
  }
  *score = total / (double)labelled->row_count;
  return CENTRIK_OK;
}

/* Replaces state->labelled with a sample if it has more rows than `request` allows. */
static centrik_status limit_row_count(silhouette_state *state, silhouette_request request) {
  labelled_rows all_rows = state->labelled;
  int64_t max_rows =
      min_int64(request.max_rows ? request.max_rows : CENTRIK_SILHOUETTE_ROWS, INT32_MAX);
  if (all_rows.row_count <= max_rows) return CENTRIK_OK;
  TRY(labelled_rows_sample(state->dataset, &all_rows, max_rows, request.seed, &state->labelled));
  if (!request.max_rows) {
    job_warn(state->dataset->execution->job,
             "the silhouettes are those of %" PRId64 " rows sampled from %" PRId64, max_rows,
             all_rows.row_count);
  }
  return CENTRIK_OK;
}

static centrik_status compute_both_silhouettes(silhouette_state *state, silhouette_request request,
                                               centrik_scores *scores,
                                               double *min_resolved_distance) {
  const dataset *dataset = state->dataset;
  TRY(limit_row_count(state, request));
  scores->silhouette_rows = state->labelled.row_count;
  TRY(sort_rows_by_label(state));
  ALLOCATE(dataset->arena, state->intra_means, dataset->row_count);
  ALLOCATE(dataset->arena, state->inter_means, dataset->row_count);
  point_groups clusters = {state->labelled.k, state->offsets, state->members};
  TRY(compute_mean_distances(dataset, state->labelled.labels, clusters, state->intra_means,
                             state->inter_means));
  scores->silhouette = compute_mean_width(state, min_resolved_distance);
  return compute_medoid_silhouette(state, request.given_center_count, &scores->medoid_silhouette);
}

centrik_status compute_silhouettes(const dataset *dataset, const labelled_rows *labelled,
                                   silhouette_request request, centrik_scores *scores,
                                   double *min_resolved_distance) {
  silhouette_state state = {.dataset = dataset, .labelled = *labelled};
  TRY_SCOPED(dataset->arena,
             compute_both_silhouettes(&state, request, scores, min_resolved_distance));
  return CENTRIK_OK;
}
