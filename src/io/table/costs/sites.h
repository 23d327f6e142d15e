/* Selects and orders the columns of a cost matrix that is in memory. */
#ifndef CENTRIK_IO_TABLE_COSTS_SITES_H
#define CENTRIK_IO_TABLE_COSTS_SITES_H

#include "io/table/table.h"

static inline double get_cost(const centrik_matrix *matrix, int64_t row, int64_t column) {
  int64_t index = row * matrix->columns + column;
  return matrix->type == CENTRIK_FLOAT32 ? ((const float *)matrix->values)[index]
                                         : ((const double *)matrix->values)[index];
}

/* Returns whether entry [i][first_column + i] is 0 in every row i. */
bool has_zero_diagonal(const centrik_matrix *matrix, int64_t first_column);

/* Keeps `count` <= matrix.columns columns of table->matrix and of its report, in the given order.
 */
centrik_status gather_sites(arena *arena, table *table, const int64_t *columns, int64_t count);

/* If the rows and columns of a square matrix name the same items, puts the columns in the order
 * of the rows, so that site i is row i. */
centrik_status table_align_sites(arena *arena, table *table);

#endif
