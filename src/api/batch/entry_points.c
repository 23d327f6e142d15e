/* The entry points that take a batch of problems, and their validation. */
#include "api/batch/joint_sampling.h"
#include "api/batch/scheduler.h"
#include "api/validation.h"

#include <inttypes.h>
#include <string.h>

static const char *find_unsupported_option(const batch *batch) {
  if (batch->call.context->communicator.transport.add) return "a team of ranks";
  if (batch->options.checkpoint) return "checkpoint";
  return batch->options.want_partial ? "want_partial" : NULL;
}

/* Checks what needs no pass over the rows, so that such an error ends a long batch at once. */
static centrik_status check_problem(const batch *batch, int64_t index) {
  error_state *error_state = &batch->call.context->error_state;
  const centrik_matrix *rows = &batch->problems[index];
  centrik_options options = batch->call.options;
  options.init_centers = batch_get_options(batch, index).init_centers;
  TRY(check_matrix(rows, "rows", error_state));
  if (is_precomputed(get_metric(options.metric))) return CENTRIK_OK;
  TRY(check_width(rows, options.metric, error_state));
  return batch->solver->problem->check(rows, &options, error_state);
}

static centrik_status validate_and_solve(batch *batch) {
  error_state *error_state = &batch->call.context->error_state;
  const char *unsupported = find_unsupported_option(batch);
  if (unsupported)
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "a batch does not support %s", unsupported);
  if (batch->problem_count < 0) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "problem_count must be >= 0, got %" PRId64,
                batch->problem_count);
  }
  if (batch->problem_count == 0) return CENTRIK_OK;
  if (!batch->problems || !batch->results)
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "problems and results must not be NULL");
  ALLOCATE(&batch->call.job.arena, batch->first_rows, batch->problem_count + 1);
  for (int64_t i = 0; i < batch->problem_count; i++) {
    centrik_status status = check_problem(batch, i);
    if (status != CENTRIK_OK) return batch_report_error(batch, i, status, *error_state);
    batch->first_rows[i + 1] = batch->first_rows[i] + batch->problems[i].rows;
  }
  return schedule_batch(batch);
}

static centrik_status solve_batch(centrik_context *context, const batch_solver *solver,
                                  const centrik_matrix *problems, int64_t problem_count,
                                  const centrik_options *options, centrik_result **results) {
  batch batch = {solver, .problems = problems, .problem_count = problem_count, .results = results};
  for (int64_t i = 0; results && i < problem_count; i++) results[i] = NULL;
  TRY(call_begin(&batch.call, context, solver->problem, NULL, options));
  centrik_options_init(&batch.options);
  memcpy(&batch.options, options, options->size);
  batch.options.size = sizeof batch.options;
  centrik_status status = validate_and_solve(&batch);
  arena_rewind(&batch.call.job.arena, NULL);
  for (int64_t i = 0; status != CENTRIK_OK && results && i < problem_count; i++) {
    centrik_result_free(results[i]);
    results[i] = NULL;
  }
  return status;
}

centrik_status centrik_kmeans_batch(centrik_context *context, const centrik_matrix *problems,
                                    int64_t problem_count, const centrik_options *options,
                                    centrik_result **results) {
  static const batch_solver solver = {&kmeans_problem, .solve_one = centrik_kmeans};
  return solve_batch(context, &solver, problems, problem_count, options, results);
}

centrik_status centrik_farthest_points_batch(centrik_context *context,
                                             const centrik_matrix *problems, int64_t problem_count,
                                             const centrik_options *options,
                                             centrik_result **results) {
  static const batch_solver solver = {&sampling_problem, centrik_farthest_points,
                                      can_sample_jointly, sample_jointly};
  return solve_batch(context, &solver, problems, problem_count, options, results);
}
