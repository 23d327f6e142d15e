/* centrik_predict and centrik_transform: distances from rows to given centers. */
#include "api/call.h"
#include "api/validation.h"
#include "cluster/common/labelling.h"
#include "cluster/common/nearest_centers.h"
#include "cluster/kmeans/kmeans.h"
#include "ops/refine/labels.h"

#include <inttypes.h>

static centrik_status check_prediction(const centrik_matrix *rows, const centrik_options *options,
                                       error_state *error_state) {
  if (rows->rows == 0) return FAIL(error_state, CENTRIK_ERROR_DATA, "there are no rows");
  TRY(check_centers_for_metric(rows, options->init_centers, options->metric, error_state));
  if (options->neighbor_count <= options->k) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "cannot list the %" PRId64 " nearest centers of a row: there are %" PRId64 " centers",
              options->neighbor_count, options->k);
}

/* For a graph whose paths from all centers would be too large a matrix. */
static centrik_status label_by_path_searches(const dataset *dataset, int k, solution *solution) {
  *solution = (struct solution){.k = k, .converged = true};
  ALLOCATE(dataset->arena, solution->center_rows, k);
  for (int i = 0; i < k; i++) solution->center_rows[i] = (int64_t)dataset->store->given_centers[i];
  return label_by_centers(dataset, solution);
}

static centrik_status solve_prediction(const dataset *dataset, const centrik_options *options,
                                       solution *solution) {
  if (dataset->store->path_finder) {
    TRY(label_by_path_searches(dataset, (int)options->k, solution));
  } else {
    TRY(options->neighbor_count ? list_nearest_centers(dataset, options, solution)
                                : label_rows(dataset, options, solution));
  }
  if (options->objective == CENTRIK_OBJECTIVE_SQUARES) return CENTRIK_OK;
  return measure_objective(options->objective, solution);
}

static const problem predict_problem = {.name = "predict",
                                        .used_options = USES_WEIGHTS | USES_FRAME | USES_OBJECTIVE |
                                                        USES_WANT_DISTANCES | USES_NEIGHBOR_COUNT |
                                                        USES_DIRECTED,
                                        .measures_only = true,
                                        .assigns_first = true,
                                        .choices = {~0U, ~0U, ~0U, ~0U},
                                        .check = check_prediction,
                                        .solve = solve_prediction};

static const problem transform_problem = {.name = "transform",
                                          .used_options = USES_FRAME | USES_DIRECTED,
                                          .measures_only = true,
                                          .choices = {~0U, ~0U, ~0U, ~0U},
                                          .check = check_prediction,
                                          .solve = solve_prediction};

static centrik_status begin_with_centers(call *call, centrik_context *context,
                                         const problem *problem, const centrik_matrix *rows,
                                         const centrik_matrix *centers,
                                         const centrik_options *options) {
  TRY(call_begin(call, context, problem, rows, options));
  call->options.init_centers = centers;
  call->options.k = centers ? centers->rows : 0;
  if ((unsigned)call->options.objective > CENTRIK_OBJECTIVE_LARGEST) {
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT,
                "objective is %d, which is not a centrik_objective", (int)call->options.objective);
  }
  if (call->options.objective == CENTRIK_OBJECTIVE_SQUARES &&
      !(kmeans_problem.choices[CENTRIK_CHOICE_METRIC] & CHOICE_BIT(options->metric))) {
    call->options.objective = CENTRIK_OBJECTIVE_SUM;
  }
  return CENTRIK_OK;
}

centrik_status centrik_predict(centrik_context *context, const centrik_matrix *rows,
                               const centrik_matrix *centers, const centrik_options *options,
                               centrik_result **result) {
  call call;
  if (result) *result = NULL;
  TRY(begin_with_centers(&call, context, &predict_problem, rows, centers, options));
  return call_solve(&call, result);
}

static centrik_status compute_center_distances(call *call, double *distances) {
  const centrik_frame *frame = call->options.frame;
  dataset *dataset = NULL;
  TRY(call_prepare(call));
  /* The host refines every other metric's distances to the precision of the input. */
  bool is_boolean = get_metric(call->options.metric)->interpretation == ROWS_AS_BOOLEAN;
  centrik_type precision = is_boolean ? get_type_precision(call->rows->type) : CENTRIK_FLOAT32;
  TRY(call_load(call, frame ? frame->precision : precision, &dataset));
  if (!call_has_sufficient_precision(call, dataset, INFINITY))
    TRY(call_load(call, CENTRIK_FLOAT64, &dataset));
  const centrik_matrix *centers =
      call->costs.centers.rows ? &call->costs.centers : call->options.init_centers;
  double *values = NULL;
  ALLOCATE(dataset->arena, values, centers->rows * centers->columns);
  TRY(matrix_read_doubles(centers, 0, centers->rows, values, dataset->arena->error_state));
  return compute_refined_distances(
      dataset, (given_centers){values, (int)centers->rows, frame != NULL}, distances);
}

centrik_status centrik_transform(centrik_context *context, const centrik_matrix *rows,
                                 const centrik_matrix *centers, const centrik_options *options,
                                 double *distances) {
  call call;
  TRY(begin_with_centers(&call, context, &transform_problem, rows, centers, options));
  if (!distances)
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT, "the distances pointer is NULL");
  TRY_SCOPED(&call.job.arena, compute_center_distances(&call, distances));
  return CENTRIK_OK;
}
