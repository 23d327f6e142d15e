/* Loads an entire input as a table. */
#ifndef CENTRIK_IO_TABLE_LOAD_H
#define CENTRIK_IO_TABLE_LOAD_H

#include "io/table/table.h"

/* Reads all files of `options`; collective if options->partition is set. `arena` owns everything
 * that `table` refers to, and `table` must not be moved. */
centrik_status table_load(arena *arena, const table_options *options, table *table);

/* Makes every row of table->matrix readable. If it has only a shape because the rows are
 * distributed, this rank reads all files again by itself. */
centrik_status table_enable_all_rows(arena *arena, table *table);

/* Reads a file of centers that has the selected columns of `table` into memory. */
centrik_status table_load_centers(arena *arena, const table *table, const char *path,
                                  centrik_matrix *centers);

#endif
