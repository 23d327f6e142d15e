#include "cluster/kmeans/kmeans.h"

#include "base/numbers.h"
#include "cluster/kmeans/fit.h"
#include "cluster/kmeans/geographic.h"
#include "cluster/kmeans/lloyd.h"
#include "cluster/kmeans/minibatch/minibatch.h"

#define SAMPLE_STREAM (~UINT64_C(0))
#define LABELING_FRACTION 0.4 /* of the progress span of a fit on a sample */

enum { FINAL_ITERATIONS = 4 };

static centrik_status fit_rows(const dataset *dataset, const centrik_options *options,
                               const double *initial_centers, solution *solution) {
  return should_use_minibatches(dataset, options, initial_centers != NULL)
             ? fit_by_minibatches(dataset, options, initial_centers, solution)
             : fit_all_rows(dataset, options, initial_centers, solution);
}

/* Labels all rows with the centers from a sample. If it gave fewer than k, a few iterations on
 * all rows add the rest. */
static centrik_status label_all_rows(const dataset *dataset, centrik_options options,
                                     solution *solution) {
  if (solution->k == options.k)
    return options.centers_only ? CENTRIK_OK : assign_once(dataset, solution);
  int64_t previous_iterations = solution->iterations;
  options.max_iterations =
      clamp_int64(options.max_iterations - previous_iterations, 0, FINAL_ITERATIONS);
  options.effort = CENTRIK_EFFORT_QUICK;
  TRY(fit_all_rows(dataset, &options, solution->centers, solution));
  solution->iterations += previous_iterations;
  return CENTRIK_OK;
}

static centrik_status fit_one_sample(const dataset *dataset, const centrik_options *options,
                                     const double *initial_centers, solution *solution) {
  progress_span parent_span = dataset->execution->job->span;
  random_stream random = random_branch(options->seed, SAMPLE_STREAM);
  job_set_progress_span(dataset->execution->job, parent_span, 0, 1 - LABELING_FRACTION);
  TRY_SCOPED(dataset->arena,
             fit_sample(dataset, *options, fit_rows, initial_centers, &random, solution));
  job_set_progress_span(dataset->execution->job, parent_span, 1 - LABELING_FRACTION, 1);
  return label_all_rows(dataset, *options, solution);
}

static centrik_status fetch_initial_centers(const dataset *dataset, const centrik_options *options,
                                            double **initial_centers) {
  *initial_centers = options->init_centers ? dataset->store->given_centers : NULL;
  if (options->init_rows.count == 0) return CENTRIK_OK;
  ALLOCATE(dataset->arena, *initial_centers, options->k * dataset->column_count);
  return dataset_fetch_points(dataset, options->init_rows.rows, options->k, *initial_centers);
}

centrik_status solve_kmeans(const dataset *dataset, const centrik_options *options,
                            solution *solution) {
  double *initial_centers = NULL;
  TRY(fetch_initial_centers(dataset, options, &initial_centers));
  return solve_kmeans_from(dataset, options, initial_centers, solution);
}

static centrik_status fit_points(const dataset *dataset, const centrik_options *options,
                                 const double *initial_centers, solution *solution) {
  if (options->sample == 0 || options->sample >= dataset->weights.positive_row_count)
    return fit_rows(dataset, options, initial_centers, solution);
  TRY(solution_create(dataset, (int)options->k, solution));
  return fit_one_sample(dataset, options, initial_centers, solution);
}

centrik_status solve_kmeans_from(const dataset *dataset, const centrik_options *options,
                                 const double *initial_centers, solution *solution) {
  bool is_geographic = dataset->metric->interpretation == ROWS_AS_GEOGRAPHIC;
  /* The conversion to degrees, and the silhouettes of a range of k, read the labels. */
  centrik_options fit_options = *options;
  fit_options.centers_only &= !is_geographic && !options->last_k;
  if (is_geographic)
    return fit_geographic_centers(dataset, &fit_options, initial_centers, fit_points, solution);
  return fit_points(dataset, &fit_options, initial_centers, solution);
}

centrik_status label_rows(const dataset *dataset, const centrik_options *options,
                          solution *solution) {
  *solution = (struct solution){
      .k = (int)options->k, .centers = dataset->store->given_centers, .converged = true};
  TRY(row_reals_create(dataset, 1, &solution->distances));
  return assign_once(dataset, solution);
}
