#include "cli/task/row_sample.h"

#include "base/numbers.h"

#define SAMPLE_VALUES (1 << 17)
#define MIN_SAMPLE_ROWS 16
#define MAX_SAMPLE_ROWS 4096

/* Samples `matrix`, leaving zeros for the rows outside `local`, which starts at row `first`. */
static centrik_status sample_local_rows(arena *arena, const centrik_matrix *matrix,
                                        const centrik_matrix *local, int64_t first,
                                        row_sample *sample) {
  int64_t columns = matrix->columns;
  int64_t rows = min_int64(matrix->rows,
                           clamp_int64(SAMPLE_VALUES / columns, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS));
  *sample = (row_sample){.row_count = rows, .column_count = columns};
  ALLOCATE(arena, sample->values, rows * columns);
  for (int64_t i = 0; i < rows; i++) {
    /* One row per stratum, at a varying offset, so that periodic data does not alias. */
    int64_t start = i * matrix->rows / rows, end = (i + 1) * matrix->rows / rows;
    int64_t row = start + (i * INT64_C(2654435761) >> 8) % (end - start) - first;
    if (row >= 0 && row < local->rows)
      TRY(fetch_rows_as_doubles(local, row, 1, sample->values + i * columns));
  }
  return CENTRIK_OK;
}

centrik_status sample_rows(arena *arena, const centrik_matrix *matrix, row_sample *sample) {
  return sample_local_rows(arena, matrix, matrix, 0, sample);
}

centrik_status sample_distributed_rows(arena *arena, communicator *communicator, const table *table,
                                       row_sample *sample) {
  TRY(sample_local_rows(arena, &table->matrix, &table->local, table->local_first_row, sample));
  return comm_merge_bytes(communicator, sample->values,
                          (size_t)(sample->row_count * sample->column_count) * sizeof(double));
}

void center_sample(row_sample *sample, double *means) {
  int64_t columns = sample->column_count;
  for (int64_t i = 0; i < sample->row_count; i++) {
    const double *row = sample->values + i * columns;
    for (int64_t j = 0; j < columns; j++) means[j] += (row[j] - means[j]) / (double)(i + 1);
  }
  for (int64_t i = 0; i < sample->row_count; i++) {
    for (int64_t j = 0; j < columns; j++) sample->values[i * columns + j] -= means[j];
  }
}
