#include "cluster/kmeans/kmeans.h"

#include "api/call.h"
#include "api/result.h"
#include "api/validation.h"
#include "cluster/kmeans/online.h"

#include <inttypes.h>

static centrik_status check_start(const centrik_matrix *rows, const centrik_options *options,
                                  error_state *error_state) {
  TRY(check_row_list(rows->rows, options->init_rows, "starting", error_state));
  if (options->init_centers) TRY(check_centers(rows, options->init_centers, error_state));
  int64_t given_count =
      options->init_centers ? options->init_centers->rows : options->init_rows.count;
  if (given_count == 0 || given_count == options->k) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "k is %" PRId64 ", but the start has %" PRId64 " centers", options->k, given_count);
}

static centrik_status check_kmeans_options(const centrik_matrix *rows,
                                           const centrik_options *options,
                                           error_state *error_state) {
  TRY(check_k(rows, options->k, error_state));
  return check_start(rows, options, error_state);
}

const problem kmeans_problem = {
    .name = "kmeans",
    .used_options = USES_FIT_OPTIONS | USES_SAMPLE | USES_LAST_K | USES_CENTERS_ONLY |
                    USES_OUTLIER_COUNT | USES_SIZE_BOUNDS,
    .choices = {[CENTRIK_CHOICE_METRIC] = CHOICE_BIT(CENTRIK_METRIC_EUCLIDEAN) |
                                          CHOICE_BIT(CENTRIK_METRIC_COSINE) |
                                          CHOICE_BIT(CENTRIK_METRIC_HAVERSINE),
                [CENTRIK_CHOICE_ALGORITHM] = CHOICE_BIT(CENTRIK_ALGORITHM_DEFAULT) |
                                             CHOICE_BIT(CENTRIK_ALGORITHM_LLOYD) |
                                             CHOICE_BIT(CENTRIK_ALGORITHM_MINIBATCH),
                [CENTRIK_CHOICE_EFFORT] = ~0U,
                [CENTRIK_CHOICE_INIT] =
                    CHOICE_BIT(CENTRIK_INIT_DEFAULT) | CHOICE_BIT(CENTRIK_INIT_KMEANS_PP) |
                    CHOICE_BIT(CENTRIK_INIT_RANDOM) | CHOICE_BIT(CENTRIK_INIT_ROUND_ROBIN) |
                    CHOICE_BIT(CENTRIK_INIT_FARTHEST) | CHOICE_BIT(CENTRIK_INIT_PARALLEL)},
    .assigns_first = true,
    .check = check_kmeans_options,
    .solve = solve_kmeans,
};

centrik_status centrik_kmeans(centrik_context *context, const centrik_matrix *rows,
                              const centrik_options *options, centrik_result **result) {
  call call;
  if (result) *result = NULL;
  TRY(call_begin(&call, context, &kmeans_problem, rows, options));
  return call_solve(&call, result);
}

typedef struct update_call {
  call call; /* first, so that its address is that of the update_call */
  double *center_weights;
} update_call;

/* With given centers, a batch may have fewer than k rows. */
static centrik_status check_update_options(const centrik_matrix *rows,
                                           const centrik_options *options,
                                           error_state *error_state) {
  if (!options->init_centers) return check_kmeans_options(rows, options, error_state);
  if (rows->rows == 0) return FAIL(error_state, CENTRIK_ERROR_DATA, "the batch has no rows");
  return check_start(rows, options, error_state);
}

static centrik_status check_center_weights(const double *weights, int64_t k,
                                           error_state *error_state) {
  if (!weights) return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "center_weights is NULL");
  double total = 0;
  for (int64_t i = 0; i < k; i++) {
    total += weights[i];
    if (weights[i] >= 0 && isfinite(total)) continue;
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "center_weights must be >= 0 with a finite sum, got %g at index %" PRId64,
                weights[i], i);
  }
  return CENTRIK_OK;
}

/* It may be repeated, so it changes the caller's weights only once it has succeeded. */
static centrik_status update_in_precision(call *call, centrik_type precision,
                                          centrik_result **result) {
  const centrik_options *options = &call->options;
  double *center_weights = ((update_call *)call)->center_weights;
  double *new_weights = NULL;
  dataset *dataset = NULL;
  solution solution = {0};
  TRY(check_center_weights(center_weights, options->k, call->job.arena.error_state));
  ALLOCATE(&call->job.arena, new_weights, options->k);
  memcpy(new_weights, center_weights, (size_t)options->k * sizeof *new_weights);
  TRY(call_load(call, precision, &dataset));
  if (!call_has_sufficient_precision(call, dataset, INFINITY)) return CENTRIK_OK;
  TRY(update_centers_online(dataset, options, new_weights, &solution));
  if (!call_has_sufficient_precision(call, dataset, solution.objective)) return CENTRIK_OK;
  TRY(result_create(dataset, options, &solution, &(k_selection){0}, result));
  memcpy(center_weights, new_weights, (size_t)options->k * sizeof *new_weights);
  return CENTRIK_OK;
}

centrik_status centrik_kmeans_update(centrik_context *context, const centrik_matrix *rows,
                                     double *center_weights, const centrik_options *options,
                                     centrik_result **result) {
  problem problem = kmeans_problem;
  problem.name = "kmeans_update";
  problem.used_options &= ~(unsigned)(USES_STANDARDIZE | USES_CHECKPOINT | USES_WANT_PARTIAL |
                                      USES_LAST_K | USES_OUTLIER_COUNT | USES_SIZE_BOUNDS);
  problem.choices[CENTRIK_CHOICE_METRIC] &= ~CHOICE_BIT(CENTRIK_METRIC_HAVERSINE);
  problem.check = check_update_options;
  update_call update;
  if (result) *result = NULL;
  TRY(call_begin(&update.call, context, &problem, rows, options));
  update.center_weights = center_weights;
  return call_run(&update.call, update_in_precision, result);
}
