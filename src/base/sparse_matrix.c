#include "base/sparse_matrix.h"

#include "base/elements/element_type.h"

#include <inttypes.h>
#include <string.h>

static centrik_status check_row_columns(const centrik_matrix *matrix, int64_t row,
                                        const char *plural_noun, error_state *error_state) {
  int64_t previous = -1;
  for (int64_t i = matrix->row_offsets[row]; i < matrix->row_offsets[row + 1]; i++) {
    int64_t column = matrix->column_indices[i];
    if (column <= previous || column >= matrix->columns) {
      return FAIL(error_state, CENTRIK_ERROR_DATA,
                  "row %" PRId64 " of the sparse %s has column index %" PRId64 " at entry %" PRId64
                  "; column_indices must strictly ascend within a row, from 0 to %" PRId64,
                  row, plural_noun, column, i, matrix->columns - 1);
    }
    previous = column;
  }
  return CENTRIK_OK;
}

centrik_status check_sparse_structure(const centrik_matrix *matrix, const char *plural_noun,
                                      error_state *error_state) {
  if (!matrix->values || !matrix->column_indices || matrix->read || matrix->stride) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the sparse %s need values and column_indices, and take neither read nor stride",
                plural_noun);
  }
  for (int64_t i = 0; i <= matrix->rows; i++) {
    if (matrix->row_offsets[i] >= (i > 0 ? matrix->row_offsets[i - 1] : 0)) continue;
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "row_offsets[%" PRId64 "] of the sparse %s is %" PRId64
                "; the offsets must be >= 0, and must not decrease",
                i, plural_noun, matrix->row_offsets[i]);
  }
  for (int64_t row = 0; row < matrix->rows; row++)
    TRY(check_row_columns(matrix, row, plural_noun, error_state));
  return CENTRIK_OK;
}

void read_entry_values(const centrik_matrix *matrix, int64_t first, int64_t count, double *values) {
  size_t offset = (size_t)first * get_type_size(matrix->type);
  widen_values(matrix->type, (const char *)matrix->values + offset, count, values);
}

double get_sparse_value(const centrik_matrix *matrix, int64_t row, int64_t column) {
  double value = 0;
  for (int64_t i = matrix->row_offsets[row]; i < matrix->row_offsets[row + 1]; i++) {
    if (matrix->column_indices[i] == column) read_entry_values(matrix, i, 1, &value);
  }
  return value;
}

void densify_rows(const centrik_matrix *matrix, int64_t first, int64_t count, void *values) {
  size_t value_size = get_type_size(matrix->type);
  size_t row_bytes = (size_t)matrix->columns * value_size;
  char *destination = memset(values, 0, (size_t)count * row_bytes);
  for (int64_t row = first; row < first + count; row++, destination += row_bytes) {
    for (int64_t i = matrix->row_offsets[row]; i < matrix->row_offsets[row + 1]; i++) {
      memcpy(destination + (size_t)matrix->column_indices[i] * value_size,
             (const char *)matrix->values + (size_t)i * value_size, value_size);
    }
  }
}
