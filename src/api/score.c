/* centrik_score: the quality of given labels. */
#include "api/call.h"
#include "api/result.h"
#include "api/validation.h"
#include "cluster/scores/scores.h"

#include <inttypes.h>

static centrik_status check_score_options(const centrik_matrix *rows,
                                          const centrik_options *options,
                                          error_state *error_state) {
  if (rows->rows == 0) return FAIL(error_state, CENTRIK_ERROR_DATA, "there are no rows");
  if (count_sites(rows, options->metric) != rows->rows) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "scores need a square matrix, but this one is %" PRId64 " x %" PRId64, rows->rows,
                rows->columns);
  }
  if (!options->init_centers) return CENTRIK_OK;
  return check_centers_for_metric(rows, options->init_centers, options->metric, error_state);
}

static centrik_status score_in_precision(call *call, centrik_type precision,
                                         centrik_result **result) {
  const centrik_options *options = &call->options;
  silhouette_request request = {.max_rows = options->sample, .seed = options->seed};
  dataset *dataset = NULL;
  labelled_rows labelled;
  centrik_scores scores;
  double typical_distance = 0;
  TRY(call_load(call, precision, &dataset));
  if (!call_has_sufficient_precision(call, dataset, INFINITY)) return CENTRIK_OK;
  TRY(labelled_rows_create(dataset, call->labels, &labelled));
  if (options->init_centers) request.given_center_count = (int)options->init_centers->rows;
  if (options->init_centers && labelled.k > request.given_center_count) {
    return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
                "there is a label %d, but only %d centers", labelled.k - 1,
                request.given_center_count);
  }
  if (options->weights)
    job_warn(dataset->execution->job, "scores count every row of positive weight once");
  TRY(job_report(dataset->execution->job, "scoring", 0, NAN));
  TRY(compute_silhouettes(dataset, &labelled, request, &scores, &typical_distance));
  if (!call_has_sufficient_precision(call, dataset, typical_distance * dataset->weights.total))
    return CENTRIK_OK;
  /* In double precision, only the rounding to the grid can erase a distance. */
  double grid = dataset->store->transform.grid;
  if (dataset->store->range.quantum < grid && typical_distance < grid * 0x1p10) return CENTRIK_OK;
  TRY(compute_mean_scores(dataset, &labelled, &scores));
  return result_create_from_scores(dataset, &labelled, scores, result);
}

static const problem score_problem = {.name = "score",
                                      .objective = CENTRIK_OBJECTIVE_SUM,
                                      .used_options = USES_STANDARDIZE | USES_FRAME | USES_SAMPLE |
                                                      USES_SEED | USES_WEIGHTS | USES_INIT_CENTERS |
                                                      USES_DIRECTED,
                                      .choices = {~0U, ~0U, ~0U, ~0U},
                                      .check = check_score_options};

centrik_status centrik_score(centrik_context *context, const centrik_matrix *rows,
                             const int32_t *labels, const centrik_options *options,
                             centrik_result **result) {
  call call;
  if (result) *result = NULL;
  TRY(call_begin(&call, context, &score_problem, rows, options));
  if (!labels)
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT, "the labels pointer is NULL");
  call.labels = labels;
  return call_run(&call, score_in_precision, result);
}
