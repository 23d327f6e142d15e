#include "api/stream.h"

#include "api/validation.h"
#include "cluster/kcenter/kcenter.h"
#include "cluster/kcenter/stream_summary.h"

#include <inttypes.h>
#include <stdlib.h>

struct centrik_stream {
  centrik_context *context;
  centrik_options options; /* of the fits on the summary's buffer */
  arena arena;
  stream_summary summary;
  centrik_result *last_order; /* owns the arrays that order_rows returned */
  bool has_ended;             /* by finishing or by an error */
  double fit_seconds;
  double compile_seconds;
};

/* Runs `solve` on rows of the summary's buffer, which need no further validation. */
static centrik_status fit_buffered_rows(const centrik_stream *stream, solve_fn *solve,
                                        const centrik_matrix *rows, const centrik_options *options,
                                        centrik_result **result) {
  const problem problem = {.name = "stream",
                           .objective = CENTRIK_OBJECTIVE_LARGEST,
                           .used_options = USES_FIT_OPTIONS,
                           .choices = {~0U, ~0U, ~0U, ~0U},
                           .solve = solve};
  call call;
  *result = NULL;
  TRY(call_begin(&call, stream->context, &problem, rows, options));
  return call_solve(&call, result);
}

/* The summary's order_rows_fn. */
static centrik_status order_rows(void *user, const centrik_matrix *rows,
                                 centrik_row_list initial_rows, int64_t max_count,
                                 traversal_order *order) {
  centrik_stream *stream = user;
  centrik_options options = stream->options;
  options.k = max_count;
  options.init_rows = initial_rows;
  options.want_partial = false;
  centrik_result_free(stream->last_order);
  TRY(fit_buffered_rows(stream, sample_farthest_points, rows, &options, &stream->last_order));
  const centrik_result *result = stream->last_order;
  stream->compile_seconds += result->compile_seconds;
  stream->fit_seconds += result->fit_seconds;
  *order = (traversal_order){result->center_rows, result->center_gaps, result->k};
  return CENTRIK_OK;
}

centrik_status stream_create_from_call(const call *call, centrik_stream **created) {
  error_state *error_state = &call->context->error_state;
  centrik_options options = call->options;
  if (options.k < 1 || options.k >= CENTRIK_MAX_CLUSTERS) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "k must be in [1, %d] for a stream, got %" PRId64, CENTRIK_MAX_CLUSTERS - 1,
                options.k);
  }
  centrik_stream *stream = *created = calloc(1, sizeof *stream);
  if (!stream) return FAIL_MEMORY(error_state);
  options.algorithm = CENTRIK_ALGORITHM_GREEDY;
  options.weights = NULL;
  options.want_distances = false;
  *stream = (centrik_stream){.context = call->context,
                             .options = options,
                             .arena = {.error_state = error_state},
                             .summary = make_stream_summary(&stream->arena, options.metric,
                                                            options.k, order_rows, stream)};
  return CENTRIK_OK;
}

void stream_set_batch_rows(centrik_stream *stream, int64_t row_count) {
  stream->summary.batch_row_count = row_count;
  stream->summary.max_retained_count = 4 * stream->options.k;
}

void centrik_stream_destroy(centrik_stream *stream) {
  if (!stream) return;
  centrik_result_free(stream->last_order);
  arena_rewind(&stream->arena, NULL);
  free(stream);
}

static centrik_status check_stream_is_open(const centrik_stream *stream) {
  if (!stream) return CENTRIK_ERROR_ARGUMENT;
  if (!stream->has_ended) return CENTRIK_OK;
  return FAIL(stream->arena.error_state, CENTRIK_ERROR_ARGUMENT,
              "the stream has finished or failed");
}

static centrik_status push_rows(centrik_stream *stream, const centrik_matrix *rows,
                                const double *weights) {
  TRY(check_matrix(rows, "rows", stream->arena.error_state));
  if (matrix_is_sparse(rows)) {
    return FAIL(stream->arena.error_state, CENTRIK_ERROR_ARGUMENT,
                "sparse rows do not support the stream algorithm; use greedy");
  }
  TRY(check_width(rows, stream->options.metric, stream->arena.error_state));
  return stream_summary_push(&stream->summary, rows, weights);
}

centrik_status centrik_stream_push(centrik_stream *stream, const centrik_matrix *rows,
                                   const double *weights) {
  TRY(check_stream_is_open(stream));
  centrik_status status = push_rows(stream, rows, weights);
  stream->has_ended = status != CENTRIK_OK;
  return status;
}

/* Converts a complete or partial result on the summary's buffer to one on the whole stream. */
static void convert_buffer_result(const centrik_stream *stream, centrik_result *result) {
  int64_t *center_rows = (int64_t *)result->center_rows;
  for (int64_t i = 0; i < result->k; i++)
    center_rows[i] = stream->summary.row_numbers[center_rows[i]];
  result->rows = stream->summary.pushed_count;
  result->labels = NULL;
  result->sizes = NULL;
  result->fit_seconds += stream->fit_seconds;
  result->compile_seconds += stream->compile_seconds;
}

static centrik_status finish_stream(centrik_stream *stream, centrik_result **result) {
  centrik_options options = stream->options;
  centrik_matrix rows;
  TRY(check_k(&(centrik_matrix){.rows = stream->summary.pushed_count}, options.k,
              stream->arena.error_state));
  TRY(stream_summary_finish(&stream->summary, &rows, &options.init_rows));
  centrik_status status = fit_buffered_rows(stream, solve_kcenter, &rows, &options, result);
  if (*result) convert_buffer_result(stream, *result);
  if (!*result || status != CENTRIK_OK) return status;
  (*result)->objective = stream_summary_get_radius_bound(&stream->summary);
  (*result)->objective_is_bound = true;
  return CENTRIK_OK;
}

centrik_status centrik_stream_finish(centrik_stream *stream, centrik_result **result) {
  if (!result) return CENTRIK_ERROR_ARGUMENT;
  *result = NULL;
  TRY(check_stream_is_open(stream));
  stream->has_ended = true;
  return finish_stream(stream, result);
}

centrik_status fit_stream_and_label(call *call, centrik_result **result) {
  centrik_stream *stream = NULL;
  centrik_result *streamed = NULL;
  TRY(stream_create_from_call(call, &stream));
  centrik_status status = push_rows(stream, call->rows, call->options.weights);
  if (status == CENTRIK_OK) status = finish_stream(stream, &streamed);
  centrik_stream_destroy(stream);
  if (!streamed || status != CENTRIK_OK) {
    *result = streamed; /* a partial result, or NULL */
    return status;
  }
  call->options.algorithm = CENTRIK_ALGORITHM_GREEDY;
  call->options.keep = (centrik_row_list){streamed->center_rows, streamed->k};
  status = call_solve(call, result);
  if (status == CENTRIK_OK) {
    (*result)->lower_bound = streamed->lower_bound;
    (*result)->label_seconds = (*result)->fit_seconds;
    (*result)->fit_seconds += streamed->fit_seconds;
    (*result)->compile_seconds += streamed->compile_seconds;
  }
  centrik_result_free(streamed);
  return status;
}
