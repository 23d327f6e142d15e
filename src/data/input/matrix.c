#include "data/input/matrix.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

centrik_status matrix_invoke_reader(const centrik_matrix *matrix, int64_t first, int64_t count,
                                    void *values, error_state *error_state) {
  if (matrix->read(matrix->user, first, count, values) == 0) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_IO, "reading rows %" PRId64 " to %" PRId64 " failed",
              first, first + count - 1);
}

centrik_status matrix_read_rows(const centrik_matrix *matrix, int64_t first, int64_t count,
                                void *values, error_state *error_state) {
  if (!matrix->values) return matrix_invoke_reader(matrix, first, count, values, error_state);
  if (matrix_is_sparse(matrix)) {
    densify_rows(matrix, first, count, values);
    return CENTRIK_OK;
  }
  size_t row_bytes = (size_t)matrix->columns * get_type_size(matrix->type);
  for (int64_t row = 0; row < count; row++)
    memcpy((char *)values + (size_t)row * row_bytes, matrix_get_row(matrix, first + row),
           row_bytes);
  return CENTRIK_OK;
}

centrik_status matrix_read_in_chunks(job *job, const centrik_matrix *matrix, int64_t first,
                                     int64_t count, centrik_type type, void *values) {
  int64_t row_bytes = matrix->columns * (int64_t)get_type_size(type);
  int64_t chunk_rows = ceil_divide(1 << 24, row_bytes);
  for (int64_t done = 0; done < count; done += chunk_rows) {
    int64_t row_count = min_int64(chunk_rows, count - done);
    char *chunk = (char *)values + done * row_bytes;
    TRY(matrix_read_rows(matrix, first + done, row_count, chunk, job->arena.error_state));
    widen_in_place(matrix->type, type, chunk, row_count * matrix->columns);
    TRY(job_poll(job));
  }
  return CENTRIK_OK;
}

centrik_status matrix_read_doubles(const centrik_matrix *matrix, int64_t first, int64_t count,
                                   double *values, error_state *error_state) {
  int64_t columns = matrix->columns;
  if (!matrix->values || matrix_is_sparse(matrix)) {
    TRY(matrix_read_rows(matrix, first, count, values, error_state));
    widen_in_place(matrix->type, CENTRIK_FLOAT64, values, count * columns);
  } else if (matrix_get_stride(matrix) == columns) {
    widen_values(matrix->type, matrix_get_row(matrix, first), count * columns, values);
  } else {
    for (int64_t row = 0; row < count; row++) {
      widen_values(matrix->type, matrix_get_row(matrix, first + row), columns,
                   values + row * columns);
    }
  }
  return CENTRIK_OK;
}

centrik_status matrix_load_into_memory(job *job, centrik_matrix *matrix) {
  centrik_type type = get_type_precision(matrix->type);
  if (matrix->values && !matrix_is_sparse(matrix) && matrix->type == type) return CENTRIK_OK;
  char *values = NULL;
  ALLOCATE(&job->arena, values, matrix->rows * matrix->columns * (int64_t)get_type_size(type));
  TRY(matrix_read_in_chunks(job, matrix, 0, matrix->rows, type, values));
  *matrix = (centrik_matrix){type, matrix->rows, matrix->columns, .values = values};
  return CENTRIK_OK;
}
