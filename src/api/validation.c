#include "api/validation.h"

#include "api/bounds/size_options.h"
#include "api/outliers.h"
#include "base/elements/limits.h"
#include "base/frame.h"
#include "base/numbers.h"
#include "base/sparse_matrix.h"
#include "checkpoint/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

centrik_status check_matrix(const centrik_matrix *matrix, const char *plural_noun,
                            error_state *error_state) {
  if (!matrix || matrix->rows < 0 || (matrix->rows > 0 && !matrix->values && !matrix->read)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the %s have neither values nor a read callback", plural_noun);
  }
  if (matrix->lender && (!matrix->lender->lend || !matrix->lender->take_back)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "the lender of the %s lacks a callback",
                plural_noun);
  }
  if ((unsigned)matrix->type > CENTRIK_INT8) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "the %s have an unknown element type, %d",
                plural_noun, (int)matrix->type);
  }
  if (matrix->rows > 0 && (matrix->columns < 1 || matrix->columns > CENTRIK_MAX_COLUMNS)) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "the %s have %" PRId64 " columns; they need from 1 to %d", plural_noun,
                matrix->columns, CENTRIK_MAX_COLUMNS);
  }
  if (matrix->rows > MAX_ROWS) {
    return FAIL(error_state, CENTRIK_ERROR_DATA, "there are %" PRId64 " %s; the limit is %" PRId64,
                matrix->rows, plural_noun, MAX_ROWS);
  }
  if (matrix->stride != 0 && matrix->stride < matrix->columns) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the %s have a stride of %" PRId64 ", less than their %" PRId64 " columns",
                plural_noun, matrix->stride, matrix->columns);
  }
  if (matrix->size != 0 && matrix->size != sizeof *matrix) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the matrix of the %s has size %zu; it must be 0 or sizeof(centrik_matrix), %zu",
                plural_noun, matrix->size, sizeof *matrix);
  }
  return matrix_is_sparse(matrix) ? check_sparse_structure(matrix, plural_noun, error_state)
                                  : CENTRIK_OK;
}

static centrik_status check_choice(const problem *problem, centrik_choice choice, int value,
                                   error_state *error_state) {
  static const char *const nouns[] = {"metric", "algorithm", "effort", "start"};
  const char *name = centrik_choice_name(choice, value);
  if (name && (problem->choices[choice] & CHOICE_BIT(value))) return CENTRIK_OK;
  char accepted[256] = "";
  for (int other = 0; centrik_choice_name(choice, other); other++) {
    if (!(problem->choices[choice] & CHOICE_BIT(other))) continue;
    size_t length = strlen(accepted);
    (void)snprintf(accepted + length, sizeof accepted - length, "%s%s", length ? ", " : "",
                   centrik_choice_name(choice, other));
  }
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "%s does not take the %s '%s'; it takes %s",
              problem->name, nouns[choice], name ? name : "?", accepted);
}

centrik_status check_unused_options(const problem *problem, const centrik_options *options,
                                    error_state *error_state) {
  const struct {
    unsigned bit;
    bool is_given;
    const char *description;
  } fields[] = {{USES_KEEP, options->keep.count != 0, "rows to keep"},
                {USES_CANDIDATES, options->candidates.count != 0, "candidates"},
                {USES_SAMPLE, options->sample != 0, "a sample size"},
                {USES_RADIUS, !(options->radius < 0), "a radius"},
                {USES_LAST_K, options->last_k != 0, "a range of k"},
                {USES_OUTLIER_COUNT, options->outlier_count != 0, "outliers"},
                {USES_SITES, options->sites != NULL, "sites"},
                {USES_DIRECTED, options->directed, "directed"},
                {USES_SIZE_BOUNDS, options->min_size != 0, "min_size"},
                {USES_SIZE_BOUNDS, options->max_size != 0, "max_size"},
                {USES_SIZE_BOUNDS, options->balanced, "balanced"},
                {USES_DEMANDS, options->demands != NULL, "demands"},
                {USES_CENTERS_ONLY, options->centers_only, "centers_only"}};
  if (!(problem->used_options & USES_K)) return CENTRIK_OK;
  for (int i = 0; i < COUNT_OF(fields); i++) {
    if (!fields[i].is_given || (problem->used_options & fields[i].bit)) continue;
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "%s does not take %s", problem->name,
                fields[i].description);
  }
  return CENTRIK_OK;
}

/* Standardizing does not change hamming distances, so it is accepted there. */
static centrik_status check_standardize(const centrik_options *options, error_state *error_state) {
  row_interpretation interpretation = get_metric(options->metric)->interpretation;
  bool is_meaningless = interpretation == ROWS_AS_BOOLEAN || interpretation == ROWS_AS_GEOGRAPHIC ||
                        interpretation == ROWS_AS_COSTS || interpretation == ROWS_AS_MIXED;
  if (!options->standardize || !is_meaningless) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
              "the %s metric has no meaning on standardized columns",
              centrik_choice_name(CENTRIK_CHOICE_METRIC, (int)options->metric));
}

centrik_status check_options(const problem *problem, const centrik_options *options,
                             error_state *error_state) {
  TRY(check_choice(problem, CENTRIK_CHOICE_METRIC, (int)options->metric, error_state));
  TRY(check_choice(problem, CENTRIK_CHOICE_ALGORITHM, (int)options->algorithm, error_state));
  TRY(check_choice(problem, CENTRIK_CHOICE_EFFORT, (int)options->effort, error_state));
  TRY(check_choice(problem, CENTRIK_CHOICE_INIT, (int)options->init, error_state));
  TRY(check_standardize(options, error_state));
  TRY(check_size_options(options, error_state));
  TRY(check_outlier_options(options, error_state));
  if (options->is_categorical && options->metric != CENTRIK_METRIC_GOWER) {
    return FAIL(
        error_state, CENTRIK_ERROR_ARGUMENT,
        "is_categorical needs the gower metric, not %s; for others, one-hot encode the columns",
        get_metric_name((int)options->metric));
  }
  if (isnan(options->radius)) return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "the radius is NaN");
  if (options->sample < 0)
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "sample must be >= 0, got %" PRId64,
                options->sample);
  if (options->neighbor_count < 0) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "neighbor_count must be >= 0, got %" PRId64,
                options->neighbor_count);
  }
  if (options->restarts < 1)
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "restarts must be >= 1, got %" PRId64,
                options->restarts);
  if (options->max_iterations < 0) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "max_iterations must be >= 0, got %" PRId64,
                options->max_iterations);
  }
  if (isnan(options->tolerance))
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "the tolerance is NaN");
  int initialization_count = (options->init != CENTRIK_INIT_DEFAULT) +
                             (options->init_centers != NULL) + (options->init_rows.count > 0);
  if (initialization_count > 1) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "give only one start: a method, starting centers or starting rows");
  }
  if (options->last_k != 0 && options->algorithm == CENTRIK_ALGORITHM_STREAM) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "a stream takes one k, not a range");
  }
  if (options->centers_only && options->want_distances) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "centers_only computes no distances, so want_distances must be false");
  }
  const centrik_frame *frame = options->frame;
  if (frame && (!frame->shift || !frame->scale || (unsigned)frame->precision > CENTRIK_FLOAT64)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the frame needs a precision, shifts and scales");
  }
  return CENTRIK_OK;
}

centrik_status check_distributed_options(const problem *problem, const centrik_options *options,
                                         communicator *communicator, arena *arena) {
  if (!problem->solve || is_precomputed(get_metric(options->metric))) {
    return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT, "%s cannot be shared among ranks",
                problem->solve ? "a matrix of costs or a graph" : "scoring");
  }
  const char *local_option = get_size_option_name(options);
  if (options->outlier_count > 0) local_option = "outliers";
  if (options->sites) local_option = "sites";
  if (local_option) {
    return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT,
                "a fit with %s cannot be shared among ranks", local_option);
  }
  uint64_t digest = compute_options_digest(problem->name, options) + options->want_distances +
                    UINT64_C(2) * (options->checkpoint != NULL) +
                    UINT64_C(4) * options->want_partial + UINT64_C(8) * options->centers_only +
                    UINT64_C(64) * (uint64_t)options->neighbor_count;
  void *digests = NULL;
  TRY(comm_allgather(communicator, arena, &digest, sizeof digest, &digests));
  if (digest == *(const uint64_t *)digests) return CENTRIK_OK;
  return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT,
              "its options differ from those of rank 0");
}

centrik_status check_width(const centrik_matrix *rows, centrik_metric metric,
                           error_state *error_state) {
  const char *expected = NULL;
  if (metric == CENTRIK_METRIC_HAVERSINE && rows->columns != 2) expected = "2: latitude, longitude";
  if (metric == CENTRIK_METRIC_GRAPH && rows->columns != 3) expected = "3: from, to, length";
  if (!expected || rows->rows == 0) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "the rows have %" PRId64 " columns; the %s metric takes %s", rows->columns,
              centrik_choice_name(CENTRIK_CHOICE_METRIC, (int)metric), expected);
}

static centrik_status check_frame(const centrik_matrix *rows, const centrik_options *options,
                                  error_state *error_state) {
  const centrik_frame *frame = options->frame;
  if (!frame || is_precomputed(get_metric(options->metric))) return CENTRIK_OK;
  int64_t column = find_invalid_frame_column(frame, rows->columns);
  if (column < 0) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
              FRAME_REQUIREMENT "; column %" PRId64 " has shift %g and scale %g", column,
              frame->shift[column], frame->scale[column]);
}

centrik_status check_sizes(const centrik_matrix *rows, const centrik_options *options,
                           error_state *error_state) {
  TRY(check_frame(rows, options, error_state));
  if (options->sample > 0 && options->sample < max_int64(options->k, options->last_k)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "k is %" PRId64 ", and a sample of %" PRId64 " rows is too small for it",
                max_int64(options->k, options->last_k), options->sample);
  }
  if (options->last_k == 0) return CENTRIK_OK;
  if (options->k < 2 || options->last_k < options->k) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the range of k is %" PRId64 " to %" PRId64
                "; it must be ascending, from 2 or more",
                options->k, options->last_k);
  }
  if (count_sites(rows, options->metric) != rows->rows) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "a range of k needs silhouettes, and so a square matrix");
  }
  if (options->last_k < rows->rows) return check_k(rows, options->last_k, error_state);
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "the range of k ends at %" PRId64 " and there are %" PRId64
              " rows; a silhouette needs more rows than clusters",
              options->last_k, rows->rows);
}

centrik_status check_k(const centrik_matrix *rows, int64_t k, error_state *error_state) {
  if (k < 1 || k > rows->rows) {
    return FAIL(error_state, k < 1 ? CENTRIK_ERROR_ARGUMENT : CENTRIK_ERROR_DATA,
                "k is %" PRId64 " and there are %" PRId64
                " rows; k must be from 1 to the number of rows",
                k, rows->rows);
  }
  if (k <= CENTRIK_MAX_CLUSTERS) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "k is %" PRId64 "; the limit is %d", k,
              CENTRIK_MAX_CLUSTERS);
}

centrik_status check_centers(const centrik_matrix *rows, const centrik_matrix *centers,
                             error_state *error_state) {
  TRY(check_matrix(centers, "centers", error_state));
  if (centers->rows < 1 || centers->rows > CENTRIK_MAX_CLUSTERS) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "there are %" PRId64 " centers; there must be from 1 to %d", centers->rows,
                CENTRIK_MAX_CLUSTERS);
  }
  if (centers->columns == rows->columns) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "the centers have %" PRId64 " columns and the rows have %" PRId64, centers->columns,
              rows->columns);
}

centrik_status check_centers_for_metric(const centrik_matrix *rows, const centrik_matrix *centers,
                                        centrik_metric metric, error_state *error_state) {
  centrik_matrix points = *rows;
  if (is_precomputed(get_metric(metric))) points.columns = 1;
  return check_centers(&points, centers, error_state);
}

centrik_status check_row_list(int64_t row_count, centrik_row_list list, const char *adjective,
                              error_state *error_state) {
  if (list.count < 0 || (list.count > 0 && !list.rows)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the list of %s rows is not valid: count is %" PRId64 " and rows is %s", adjective,
                list.count, list.rows ? "set" : "NULL");
  }
  for (int64_t i = 0; i < list.count; i++) {
    if (list.rows[i] >= 0 && list.rows[i] < row_count) continue;
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "%s row %" PRId64 " does not exist; there are %" PRId64 " rows, counted from 0",
                adjective, list.rows[i], row_count);
  }
  return CENTRIK_OK;
}

static centrik_status check_distinct_rows(arena *arena, int64_t site_count, centrik_row_list keep) {
  bool *is_kept = NULL;
  ALLOCATE(arena, is_kept, site_count);
  for (int64_t i = 0; i < keep.count; i++) {
    if (is_kept[keep.rows[i]]) {
      return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                  "kept row %" PRId64
                  " is given twice in keep, which takes distinct row indices, not a mask",
                  keep.rows[i]);
    }
    is_kept[keep.rows[i]] = true;
  }
  return CENTRIK_OK;
}

centrik_status check_kept_rows(int64_t site_count, centrik_row_list keep,
                               error_state *error_state) {
  arena scratch = {.error_state = error_state};
  TRY(check_row_list(site_count, keep, "kept", error_state));
  if (keep.count > 1) TRY_SCOPED(&scratch, check_distinct_rows(&scratch, site_count, keep));
  return CENTRIK_OK;
}
