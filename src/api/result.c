#include "api/result.h"

#include "api/outliers.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "data/metric/recheck.h"
#include "data/metric/units.h"
#include "ops/neighbors/neighbors.h"
#include "ops/refine/labels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct owned_result {
  centrik_result result; /* first, so that its address is that of the owned_result */
  arena arena;
  centrik_scores scores;
} owned_result;

void centrik_result_free(centrik_result *result) {
  if (!result) return;
  arena_rewind(&((owned_result *)result)->arena, NULL);
  free(result);
}

static centrik_status copy_doubles(arena *arena, const double *from, int64_t count, double **copy) {
  ALLOCATE(arena, *copy, count);
  memcpy(*copy, from, (size_t)count * sizeof *from);
  return CENTRIK_OK;
}

typedef struct label_histogram {
  const int32_t *labels;
  int64_t row_count;
  int64_t k;
  int thread_count;
  int64_t stride;  /* between threads' counts, padded to keep them a cache line apart */
  int64_t *counts; /* index k counts labels outside [0, k) */
} label_histogram;

static void count_labels_on_thread(void *user, int thread_index) {
  const label_histogram histogram = *(const label_histogram *)user;
  int64_t *counts = histogram.counts + thread_index * histogram.stride;
  int64_t end = histogram.row_count * (thread_index + 1) / histogram.thread_count;
  for (int64_t row = histogram.row_count * thread_index / histogram.thread_count; row < end; row++)
    counts[min_int64((uint32_t)histogram.labels[row], histogram.k)]++;
}

static centrik_status count_cluster_sizes(job *job, label_histogram histogram, int64_t *sizes) {
  const int64_t min_rows_per_thread = max_int64(1 << 18, 8 * histogram.k);
  histogram.thread_count =
      (int)clamp_int64(histogram.row_count / min_rows_per_thread, 1, job->thread_count);
  histogram.stride = histogram.k + 16;
  ALLOCATE(&job->arena, histogram.counts, histogram.thread_count * histogram.stride);
  parallel_run(histogram.thread_count, count_labels_on_thread, &histogram);
  for (int thread_index = 0; thread_index < histogram.thread_count; thread_index++) {
    const int64_t *counts = histogram.counts + thread_index * histogram.stride;
    for (int64_t label = 0; label < histogram.k; label++) sizes[label] += counts[label];
    if (counts[histogram.k] == 0) continue;
    return FAIL(job->arena.error_state, CENTRIK_ERROR_DEVICE,
                "the device left some rows with no cluster; check it with centrik selftest");
  }
  return CENTRIK_OK;
}

static centrik_status add_labels(job *job, const solution *solution, arena *arena,
                                 centrik_result *result) {
  int32_t *labels = NULL;
  int64_t *sizes = NULL;
  ALLOCATE(arena, labels, result->rows);
  ALLOCATE(arena, sizes, result->k);
  TRY(row_ints_read(solution->labels, labels));
  TRY_SCOPED(&job->arena, count_cluster_sizes(
                              job, (label_histogram){labels, result->rows, .k = result->k}, sizes));
  result->labels = labels;
  result->sizes = sizes;
  return CENTRIK_OK;
}

static centrik_status add_distances(const dataset *dataset, const solution *solution, arena *arena,
                                    centrik_result *result) {
  double *distances = NULL;
  ALLOCATE(arena, distances, result->rows);
  TRY(row_reals_read(solution->distances, distances));
  distances_to_input_units(dataset, distances, result->rows);
  result->distances = distances;
  return CENTRIK_OK;
}

static centrik_status add_neighbors(const dataset *dataset, const neighbor_table *neighbors,
                                    arena *arena, centrik_result *result) {
  int64_t entry_count = result->rows * neighbors->count;
  int32_t *labels = NULL;
  double *distances = NULL;
  ALLOCATE(arena, labels, entry_count);
  memcpy(labels, neighbors->labels, (size_t)entry_count * sizeof *labels);
  TRY(copy_doubles(arena, neighbors->distances, entry_count, &distances));
  distances_to_input_units(dataset, distances, entry_count);
  result->neighbor_count = neighbors->count;
  result->neighbor_labels = labels;
  result->neighbor_distances = distances;
  return CENTRIK_OK;
}

static centrik_status add_center_rows(const dataset *dataset, const solution *solution,
                                      arena *arena, double *centers, centrik_result *result) {
  int64_t *rows = NULL;
  ALLOCATE(arena, rows, result->k);
  memcpy(rows, solution->center_rows, (size_t)result->k * sizeof *rows);
  result->center_rows = rows;
  const row_store *store = dataset->store;
  return store->methods->fetch_rows(store, dataset->execution->communicator, rows, result->k,
                                    centers, arena->error_state);
}

static centrik_status add_centers(const dataset *dataset, const centrik_options *options,
                                  const solution *solution, arena *arena, centrik_result *result) {
  double *centers = NULL;
  int64_t width = max_int64(result->columns, solution->center_rows ? 0 : dataset->column_count);
  ALLOCATE(arena, centers, result->k * width);
  result->centers = centers;
  if (solution->center_rows) return add_center_rows(dataset, solution, arena, centers, result);
  if (solution->centers == dataset->store->given_centers) {
    return matrix_read_doubles(options->init_centers, 0, result->k, centers, arena->error_state);
  }
  if (solution->input_centers) {
    memcpy(centers, solution->input_centers,
           (size_t)(result->k * result->columns) * sizeof *centers);
    return CENTRIK_OK;
  }
  copy_centers(dataset, centers, solution->centers, solution->k);
  transform_invert(&dataset->store->transform, centers, result->k);
  return CENTRIK_OK;
}

static centrik_status add_center_gaps(const dataset *dataset, const solution *solution,
                                      arena *arena, centrik_result *result) {
  double *gaps = NULL;
  TRY(copy_doubles(arena, solution->center_gaps, result->k, &gaps));
  distances_to_input_units(dataset, gaps, result->k);
  result->center_gaps = gaps;
  return CENTRIK_OK;
}

static centrik_status add_frame(const transform *transform, arena *arena, centrik_result *result) {
  double *shift = NULL;
  double *scale = NULL;
  TRY(copy_doubles(arena, transform->shift, result->columns, &shift));
  TRY(copy_doubles(arena, transform->scale, result->columns, &scale));
  result->frame = (centrik_frame){transform->precision, shift, scale};
  return CENTRIK_OK;
}

static centrik_status add_warnings_and_devices(const dataset *dataset, arena *arena,
                                               centrik_result *result) {
  const job *job = dataset->execution->job;
  const char **warnings = NULL;
  const char **devices = NULL;
  ALLOCATE(arena, warnings, job->warning_count + 1);
  ALLOCATE(arena, devices, dataset->execution->shard_count + 1);
  for (int i = 0; i < job->warning_count; i++) {
    warnings[i] = arena_format(arena, "%s", job->warnings[i]);
    if (!warnings[i]) return CENTRIK_ERROR_MEMORY;
  }
  for (int i = 0; i < dataset->execution->shard_count; i++) {
    devices[i] = arena_format(arena, "%s", dataset->execution->shards[i].descriptor.device_name);
    if (!devices[i]) return CENTRIK_ERROR_MEMORY;
  }
  result->warnings = warnings;
  result->devices = devices;
  return CENTRIK_OK;
}

static double objective_to_input_units(const dataset *dataset, centrik_objective kind,
                                       double objective) {
  if (kind == CENTRIK_OBJECTIVE_LARGEST) return reduced_to_input_units(dataset, objective);
  if (kind == CENTRIK_OBJECTIVE_SUM) return total_to_input_units(dataset, objective);
  return sse_to_input_units(dataset, objective);
}

static centrik_status add_k_selection(const dataset *dataset, centrik_objective kind,
                                      const k_selection *selection, owned_result *owned) {
  centrik_tried_k *tried = NULL;
  ALLOCATE(&owned->arena, tried, selection->tried_count);
  for (int64_t i = 0; i < selection->tried_count; i++) {
    tried[i] = selection->tried[i];
    tried[i].objective = tried[i].k == owned->result.k
                             ? owned->result.objective
                             : objective_to_input_units(dataset, kind, tried[i].objective);
  }
  owned->scores = selection->scores;
  owned->result.scores = &owned->scores;
  owned->result.tried = tried;
  owned->result.tried_count = selection->tried_count;
  return CENTRIK_OK;
}

/* Collective. Replaces what the devices' precision did not resolve with the host's values. */
static centrik_status refine_result(const dataset *dataset, const centrik_options *options,
                                    const solution *solution, centrik_result *result) {
  bool is_prediction = solution->centers && solution->centers == dataset->store->given_centers;
  /* The costs of a prediction may have only the centers' columns, which given_centers index. */
  bool has_given_sites = is_prediction && is_precomputed(dataset->metric);
  labelled_result labelled = {.centers = {has_given_sites ? solution->centers : result->centers,
                                          solution->k,
                                          .has_frame = !is_prediction || options->frame},
                              .device_distances = solution->distances,
                              .device_objective = solution->objective,
                              .objective_kind = options->objective,
                              .keeps_labels = solution->has_bounded_labels,
                              .labels = (int32_t *)result->labels,
                              .sizes = (int64_t *)result->sizes,
                              .distances = (double *)result->distances,
                              .neighbor_count = (int)result->neighbor_count,
                              .neighbor_labels = (int32_t *)result->neighbor_labels,
                              .neighbor_distances = (double *)result->neighbor_distances,
                              .objective = result->objective};
  TRY(refine_labels(dataset, &labelled));
  bool missed_terms = dataset_get_underflow_bound(dataset) > 0 &&
                      labelled.objective > result->objective * (1 + 0x1p-10);
  result->objective = labelled.objective;
  if (is_prediction || !missed_terms || dataset->store->transform.precision == CENTRIK_FLOAT32)
    return CENTRIK_OK;
  return FAIL(dataset->arena->error_state, CENTRIK_ERROR_PRECISION,
              "the values and weights span too many orders of magnitude: weighted distances "
              "underflow in double precision; remove the largest values or weights");
}

/* Collective. Adds what depends on the labels. */
static centrik_status add_labelling(const dataset *dataset, const centrik_options *options,
                                    const solution *solution, owned_result *owned) {
  centrik_result *result = &owned->result;
  TRY(add_labels(dataset->execution->job, solution, &owned->arena, result));
  if (solution->loads)
    TRY(copy_doubles(&owned->arena, solution->loads, result->k, (double **)&result->loads));
  if (options->want_distances) TRY(add_distances(dataset, solution, &owned->arena, result));
  TRY(recheck_labelling(
      dataset, &(labelling){.k = solution->k,
                            .center_sites = solution->center_rows,
                            .centers = solution->center_rows ? result->centers : solution->centers,
                            .labels = result->labels,
                            .checks_only_distances = solution->has_bounded_labels,
                            .distances = solution->distances}));
  if (solution->neighbors) TRY(add_neighbors(dataset, solution->neighbors, &owned->arena, result));
  TRY(refine_result(dataset, options, solution, result));
  mark_outliers(solution->outliers, result);
  return CENTRIK_OK;
}

static centrik_status fill_result(const dataset *dataset, const centrik_options *options,
                                  const solution *solution, const k_selection *selection,
                                  owned_result *owned) {
  centrik_result *result = &owned->result;
  *result = (centrik_result){
      .k = solution->k,
      .rows = dataset->row_count,
      .columns = dataset->store->shape.center_width,
      .objective = objective_to_input_units(dataset, options->objective, solution->objective),
      .lower_bound = objective_to_input_units(
          dataset, options->objective, solution->has_lower_bound ? solution->lower_bound : NAN),
      .label_seconds = solution->label_seconds,
      .iterations = solution->iterations,
      .outlier_count = solution->outliers.count,
      .converged = solution->converged};
  TRY(add_centers(dataset, options, solution, &owned->arena, result));
  if (solution->labels) TRY(add_labelling(dataset, options, solution, owned));
  if (!isfinite(result->objective)) {
    return FAIL(owned->arena.error_state, CENTRIK_ERROR_DATA,
                "the objective is too large for a double; scale the values or the weights down");
  }
  if (solution->k < options->k) {
    job_warn(dataset->execution->job, "only %d clusters exist, not %" PRId64 ": %s", solution->k,
             options->k, describe_center_shortage(dataset));
  }
  if (selection->tried) TRY(add_k_selection(dataset, options->objective, selection, owned));
  if (solution->center_gaps) TRY(add_center_gaps(dataset, solution, &owned->arena, result));
  TRY(add_frame(&dataset->store->transform, &owned->arena, result));
  return add_warnings_and_devices(dataset, &owned->arena, result);
}

static centrik_status fill_scores(const dataset *dataset, const labelled_rows *labelled,
                                  centrik_scores scores, owned_result *owned) {
  int64_t *sizes = NULL;
  ALLOCATE(&owned->arena, sizes, labelled->k);
  memcpy(sizes, labelled->sizes, (size_t)labelled->k * sizeof *sizes);
  owned->scores = scores;
  owned->result = (centrik_result){.k = labelled->k,
                                   .rows = labelled->row_count,
                                   .objective = NAN,
                                   .sizes = sizes,
                                   .lower_bound = NAN,
                                   .scores = &owned->scores};
  return add_warnings_and_devices(dataset, &owned->arena, &owned->result);
}

static centrik_status allocate_result(const dataset *dataset, owned_result **owned) {
  *owned = calloc(1, sizeof **owned);
  if (!*owned) return FAIL_MEMORY(dataset->arena->error_state);
  (*owned)->arena.error_state = dataset->arena->error_state;
  return CENTRIK_OK;
}

static centrik_status return_or_free(owned_result *owned, centrik_status status,
                                     centrik_result **result) {
  if (status == CENTRIK_OK) {
    *result = &owned->result;
  } else {
    centrik_result_free(&owned->result);
  }
  return status;
}

centrik_status result_create(const dataset *dataset, const centrik_options *options,
                             const solution *solution, const k_selection *selection,
                             centrik_result **result) {
  owned_result *owned = NULL;
  struct solution returned = *solution;
  if (options->centers_only) returned.labels = NULL;
  TRY(allocate_result(dataset, &owned));
  centrik_status status = fill_result(dataset, options, &returned, selection, owned);
  if (options->centers_only) owned->result.objective = NAN;
  return return_or_free(owned, status, result);
}

centrik_status result_create_partial(const dataset *dataset, const centrik_options *options,
                                     centrik_result **result) {
  partial_result *partial = dataset->execution->partial_result;
  if (partial) TRY(partial_result_broadcast(partial, dataset->execution->communicator));
  if (!partial || partial->k == 0) return CENTRIK_OK;
  centrik_options partial_options = *options;
  partial_options.k = partial->k;
  solution solution = {.k = partial->k, .centers = partial->points, .center_rows = partial->sites};
  TRY(result_create(dataset, &partial_options, &solution, &(k_selection){0}, result));
  (*result)->objective = NAN;
  return CENTRIK_OK;
}

centrik_status result_create_from_scores(const dataset *dataset, const labelled_rows *labelled,
                                         centrik_scores scores, centrik_result **result) {
  owned_result *owned = NULL;
  TRY(allocate_result(dataset, &owned));
  return return_or_free(owned, fill_scores(dataset, labelled, scores, owned), result);
}
