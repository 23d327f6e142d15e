#include "cluster/kmeans/geographic.h"

#include "ops/refine/means.h"

#define FIT_FRACTION 0.95 /* of the progress span; the rest is the last labelling */

/* Gives each center that coincides with a row the degrees of that row, which the conversion from
 * the sphere would miss by a rounding error. */
static centrik_status copy_coincident_rows(const dataset *dataset, const solution *solution,
                                           double *degrees) {
  const row_store *store = dataset->store;
  int32_t *labels = NULL;
  double *distances = NULL, *values = NULL;
  int64_t *rows = NULL, count = 0;
  bool *has_row = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  ALLOCATE(dataset->arena, distances, dataset->row_count);
  ALLOCATE(dataset->arena, rows, solution->k);
  ALLOCATE(dataset->arena, has_row, solution->k);
  ALLOCATE(dataset->arena, values, 2 * solution->k);
  TRY(row_ints_read(solution->labels, labels));
  TRY(row_reals_read(solution->distances, distances));
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int32_t label = labels[row];
    if (distances[row] != 0 || label < 0 || label >= solution->k || has_row[label]) continue;
    has_row[label] = true;
    rows[count++] = row;
  }
  if (count == 0) return CENTRIK_OK;
  TRY(store->methods->fetch_rows(store, dataset->execution->communicator, rows, count, values,
                                 dataset->arena->error_state));
  for (int64_t i = 0; i < count; i++)
    memcpy(degrees + 2 * (int64_t)labels[rows[i]], values + 2 * i, 2 * sizeof *degrees);
  return CENTRIK_OK;
}

/* Sets the scalars of `result`, and writes its centers to `degrees`. */
static centrik_status fit_degrees(const dataset *dataset, const centrik_options *options,
                                  const double *initial_centers, fit_points_fn *fit_points,
                                  solution *result, double *degrees) {
  TRY(fit_points(dataset, options, initial_centers, result));
  if (should_refine_means(dataset)) {
    TRY(refine_means(result->labels, result->centers, result->k, degrees));
  } else {
    copy_centers(dataset, degrees, result->centers, result->k);
    transform_invert(&dataset->store->transform, degrees, result->k);
  }
  return copy_coincident_rows(dataset, result, degrees);
}

centrik_status fit_geographic_centers(const dataset *dataset, const centrik_options *options,
                                      const double *initial_centers, fit_points_fn *fit_points,
                                      solution *solution) {
  job *job = dataset->execution->job;
  progress_span parent_span = job->span;
  struct solution fitted = {0};
  double *degrees = NULL, *points = NULL;
  ALLOCATE(dataset->arena, degrees, options->k * dataset->column_count);
  ALLOCATE(dataset->arena, points, options->k * dataset->column_count);
  job_set_progress_span(job, parent_span, 0, FIT_FRACTION);
  TRY_SCOPED(dataset->arena,
             fit_degrees(dataset, options, initial_centers, fit_points, &fitted, degrees));
  copy_centers(dataset, points, degrees, fitted.k);
  transform_points(&dataset->store->transform, points, fitted.k);

  /* A fit of 0 iterations labels the rows. If the rounding has emptied a cluster, it also moves
   * that center to a row. */
  centrik_options labelling = *options;
  labelling.k = fitted.k;
  labelling.max_iterations = 0;
  labelling.tolerance = 0;
  labelling.effort = CENTRIK_EFFORT_QUICK;
  job_set_progress_span(job, parent_span, FIT_FRACTION, 1);
  TRY(fit_all_rows(dataset, &labelling, points, solution));
  size_t point_bytes = (size_t)(solution->k * dataset->column_count) * sizeof *points;
  if (memcmp(points, solution->centers, point_bytes) != 0)
    TRY_SCOPED(dataset->arena, copy_coincident_rows(dataset, solution, degrees));
  solution->input_centers = degrees;
  solution->iterations = fitted.iterations;
  solution->converged = fitted.converged;
  return CENTRIK_OK;
}
