/* A centrik_matrix in compressed sparse row form. */
#ifndef CENTRIK_BASE_SPARSE_MATRIX_H
#define CENTRIK_BASE_SPARSE_MATRIX_H

#include "base/error.h"

/* The fields from row_offsets on are ignored unless matrix->size is set. */
static inline bool matrix_is_sparse(const centrik_matrix *matrix) {
  return matrix->size != 0 && matrix->row_offsets;
}

/* The rest require a sparse matrix. */

static inline int64_t count_matrix_entries(const centrik_matrix *matrix) {
  return matrix->row_offsets[matrix->rows] - matrix->row_offsets[0];
}

/* Checks the offsets and the column indices. plural_noun names the matrix, such as "rows". */
centrik_status check_sparse_structure(const centrik_matrix *matrix, const char *plural_noun,
                                      error_state *error_state);

/* Copies the values of entries [first, first + count) to `values`. */
void read_entry_values(const centrik_matrix *matrix, int64_t first, int64_t count, double *values);

double get_sparse_value(const centrik_matrix *matrix, int64_t row, int64_t column);

/* Writes rows [first, first + count) to values[count x columns], in matrix->type. */
void densify_rows(const centrik_matrix *matrix, int64_t first, int64_t count, void *values);

#endif
