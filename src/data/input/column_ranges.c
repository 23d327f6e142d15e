#include "data/input/column_ranges.h"

#include "data/input/scan.h"

#include <inttypes.h>

typedef struct column_range {
  double min, max; /* min > max while the column has no value */
  int32_t has_missing;
  int32_t is_categorical;
} column_range;

typedef struct range_scan {
  int64_t column_count;
  column_range *ranges; /* [thread][column] */
} range_scan;

static void extend_ranges(void *user, const row_batch *batch) {
  const range_scan *state = user;
  column_range *ranges = state->ranges + batch->thread_index * state->column_count;
  const double *value = batch->values;
  for (int64_t i = 0; i < batch->row_count; i++) {
    for (column_range *range = ranges; range < ranges + state->column_count; range++, value++) {
      if (!(fabs(*value) <= MAX_INPUT_MAGNITUDE)) {
        range->has_missing = true;
        continue;
      }
      if (*value < range->min) range->min = *value;
      if (*value > range->max) range->max = *value;
    }
  }
}

/* Merges ranges[set_count][column_count] into its first set. */
static centrik_status merge_ranges(column_range *ranges, int64_t set_count, int64_t column_count,
                                   error_state *error_state) {
  for (int64_t i = column_count; i < set_count * column_count; i++) {
    column_range *total = &ranges[i % column_count];
    total->min = fmin(total->min, ranges[i].min);
    total->max = fmax(total->max, ranges[i].max);
    total->has_missing |= ranges[i].has_missing;
    if (total->is_categorical == ranges[i].is_categorical) continue;
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "is_categorical[%" PRId64 "] differs among the ranks", i % column_count);
  }
  return CENTRIK_OK;
}

static centrik_status scan_matrix(job *job, const centrik_matrix *matrix, range_scan *state) {
  return scan_rows(job, &(scan){matrix, 0, matrix->rows, true, extend_ranges, .user = state});
}

static centrik_status measure_ranges(job *job, communicator *communicator,
                                     const centrik_matrix *local_rows,
                                     const centrik_matrix *centers, transform *transform) {
  int64_t column_count = transform->column_count;
  range_scan state = {.column_count = column_count};
  ALLOCATE(&job->arena, state.ranges, job->thread_count * column_count);
  for (int64_t i = 0; i < job->thread_count * column_count; i++) {
    state.ranges[i] = (column_range){INFINITY, -INFINITY, false,
                                     is_categorical_column(transform, i % column_count)};
  }
  TRY(scan_matrix(job, local_rows, &state));
  if (centers) TRY(scan_matrix(job, centers, &state));
  TRY(merge_ranges(state.ranges, job->thread_count, column_count, job->arena.error_state));
  void *merged = state.ranges;
  if (communicator) {
    TRY(comm_allgather(communicator, &job->arena, state.ranges,
                       (size_t)column_count * sizeof *state.ranges, &merged));
    TRY(merge_ranges(merged, communicator->transport.size, column_count, job->arena.error_state));
  }
  transform->is_complete = true;
  for (int64_t j = 0; j < column_count; j++) {
    column_range range = ((const column_range *)merged)[j];
    transform->is_complete &= !range.has_missing;
    if (range.is_categorical || range.min > range.max) continue;
    /* Adding 0 turns -0 into 0, whichever of them a thread saw first. */
    transform->shift[j] = range.min + 0.0;
    if (range.max - range.min > 0x1p-1000) transform->scale[j] = 1 / (range.max - range.min);
  }
  return CENTRIK_OK;
}

centrik_status fit_column_ranges(job *job, communicator *communicator,
                                 const centrik_matrix *local_rows, const centrik_matrix *centers,
                                 transform *transform) {
  TRY_SCOPED(&job->arena, measure_ranges(job, communicator, local_rows, centers, transform));
  return CENTRIK_OK;
}
