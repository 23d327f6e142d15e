#include "ops/refine/local_rows.h"

#include "data/input/scan.h"

enum { SCRATCH_PADDING = 16 }; /* keeps threads a cache line apart */

typedef struct row_scan {
  row_visitor visitor;
  local_partition local;
  double *scratch;
} row_scan;

static void visit_batch(void *user, const row_batch *batch) {
  const row_scan *state = user;
  const centrik_matrix *matrix = state->local.matrix;
  int64_t stride = batch->values ? matrix->columns : matrix_get_stride(matrix);
  const double *values = batch->values ? batch->values : matrix_get_row(matrix, batch->first_row);
  input_row row = {.thread_index = batch->thread_index,
                   .scratch =
                       state->scratch + batch->thread_index * (matrix->columns + SCRATCH_PADDING)};
  for (int64_t i = 0; i < batch->row_count; i++) {
    row.index = state->local.first_row + batch->first_row + i;
    row.values = values + i * stride;
    state->visitor.visit(state->visitor.user, &row);
  }
}

static centrik_status scan_local_rows(job *job, row_scan state) {
  const centrik_matrix *matrix = state.local.matrix;
  ALLOCATE(&job->arena, state.scratch, job->thread_count * (matrix->columns + SCRATCH_PADDING));
  return scan_rows(job, &(scan){.matrix = matrix,
                                .row_count = matrix->rows,
                                .copies_values = !matrix->values || matrix->type != CENTRIK_FLOAT64,
                                .visit = visit_batch,
                                .user = &state,
                                .max_thread_count = state.visitor.max_thread_count});
}

centrik_status visit_local_rows(const dataset *dataset, row_visitor visitor) {
  job *job = dataset->execution->job;
  TRY_SCOPED(&job->arena, scan_local_rows(job, (row_scan){visitor, dataset->store->local, NULL}));
  return CENTRIK_OK;
}
