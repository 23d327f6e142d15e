/* Reads a centrik_matrix, whether it is in memory, sparse or behind a callback. */
#ifndef CENTRIK_DATA_INPUT_MATRIX_H
#define CENTRIK_DATA_INPUT_MATRIX_H

#include "base/elements/element_type.h"
#include "base/job.h"
#include "base/sparse_matrix.h"

/* The rows that this rank holds. In a single process, all rows. */
typedef struct local_partition {
  const centrik_matrix *matrix;
  int64_t first_row;
} local_partition;

static inline int64_t matrix_get_stride(const centrik_matrix *matrix) {
  return matrix->values && matrix->stride ? matrix->stride : matrix->columns;
}

/* Returns whether the rows are in memory with a stride small enough for use in place. */
static inline bool matrix_is_dense_in_memory(const centrik_matrix *matrix) {
  return matrix->values && !matrix_is_sparse(matrix) &&
         matrix_get_stride(matrix) <= 2 * matrix->columns;
}

/* This and matrix_get_entry require matrix->values, and dense rows. */
static inline const void *matrix_get_row(const centrik_matrix *matrix, int64_t row) {
  return (const char *)matrix->values +
         row * matrix_get_stride(matrix) * (int64_t)get_type_size(matrix->type);
}

static inline double matrix_get_entry(const centrik_matrix *matrix, int64_t row, int64_t column) {
  const void *values = matrix_get_row(matrix, row);
  if (matrix->type == CENTRIK_FLOAT32) return ((const float *)values)[column];
  if (matrix->type == CENTRIK_FLOAT64) return ((const double *)values)[column];
  double value = 0;
  widen_values(matrix->type, (const char *)values + (size_t)column * get_type_size(matrix->type), 1,
               &value);
  return value;
}

/* Calls matrix->read for rows [first, first + count), which it writes in matrix->type. */
centrik_status matrix_invoke_reader(const centrik_matrix *matrix, int64_t first, int64_t count,
                                    void *values, error_state *error_state);

/* Copies rows [first, first + count) to values[count x columns], in matrix->type. */
centrik_status matrix_read_rows(const centrik_matrix *matrix, int64_t first, int64_t count,
                                void *values, error_state *error_state);

/* Like matrix_read_rows in chunks, between which it polls for cancellation. It converts the values
 * to `type`: matrix->type, or a precision that represents them. */
centrik_status matrix_read_in_chunks(job *job, const centrik_matrix *matrix, int64_t first,
                                     int64_t count, centrik_type type, void *values);

/* Copies rows [first, first + count) to values[count x columns], as doubles. */
centrik_status matrix_read_doubles(const centrik_matrix *matrix, int64_t first, int64_t count,
                                   double *values, error_state *error_state);

/* If *matrix is compact or behind a callback, replaces it with floats or doubles in memory that
 * job->arena owns. */
centrik_status matrix_load_into_memory(job *job, centrik_matrix *matrix);

#endif
