/* Concatenates sparse input files into a sparse matrix. */
#ifndef CENTRIK_IO_TABLE_SPARSE_COLLECTOR_H
#define CENTRIK_IO_TABLE_SPARSE_COLLECTOR_H

#include "io/table/row_collector.h"

/* As collect_rows, for a reader whose first source is sparse. Rejects the options that need dense
 * rows. */
centrik_status collect_sparse_rows(arena *arena, table *table, row_metadata *metadata);

#endif
