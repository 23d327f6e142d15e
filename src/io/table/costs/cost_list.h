/* Converts a long table, with a row for each origin and destination, to a cost matrix. */
#ifndef CENTRIK_IO_TABLE_COSTS_COST_LIST_H
#define CENTRIK_IO_TABLE_COSTS_COST_LIST_H

#include "io/file/byte_buffer.h"
#include "io/table/table.h"

/* column_names are those of the origins, destinations and costs. `endpoints` has two names and
 * `costs` one value for each of the table->matrix.rows entries. Sets the matrix, row_count and ids
 * of `table`, and makes the sites its reported columns. If the entries do not define a complete
 * matrix, returns CENTRIK_ERROR_DATA with `table` unchanged. */
centrik_status build_matrix_from_cost_list(arena *arena, const char *const *column_names,
                                           const byte_buffer *endpoints, const double *costs,
                                           table *table);

#endif
