#include "io/table/table.h"

#include "base/elements/element_type.h"
#include "base/sparse_matrix.h"

/* Counts the indices i for which skipped.rows[i] - slope * i <= bound, by binary search. */
static int64_t count_skipped_rows(centrik_row_list skipped, int64_t slope, int64_t bound) {
  int64_t low = 0;
  for (int64_t high = skipped.count; low < high;) {
    int64_t middle = (low + high) / 2;
    if (skipped.rows[middle] - slope * middle <= bound) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

int64_t table_get_file_row(const table *table, int64_t row) {
  return row + count_skipped_rows(table->skipped_rows, 1, row);
}

int64_t table_get_kept_row(const table *table, int64_t file_row) {
  int64_t skipped = count_skipped_rows(table->skipped_rows, 0, file_row);
  return skipped > 0 && table->skipped_rows.rows[skipped - 1] == file_row ? -1 : file_row - skipped;
}

/* A failing read callback stores its own error message. */
centrik_status fetch_rows_as_doubles(const centrik_matrix *matrix, int64_t first, int64_t count,
                                     double *values) {
  if (matrix_is_sparse(matrix)) {
    densify_rows(matrix, first, count, values);
    widen_in_place(matrix->type, CENTRIK_FLOAT64, values, count * matrix->columns);
    return CENTRIK_OK;
  }
  if (!matrix->values) {
    if (matrix->read(matrix->user, first, count, values) != 0) return CENTRIK_ERROR_IO;
    widen_in_place(matrix->type, CENTRIK_FLOAT64, values, count * matrix->columns);
    return CENTRIK_OK;
  }
  size_t row_bytes =
      (size_t)(matrix->stride ? matrix->stride : matrix->columns) * get_type_size(matrix->type);
  for (int64_t i = 0; i < count; i++) {
    widen_values(matrix->type, (const char *)matrix->values + (size_t)(first + i) * row_bytes,
                 matrix->columns, values + i * matrix->columns);
  }
  return CENTRIK_OK;
}
