/* Loads arrays with random access in parallel, bypassing the row batches, or reads them on
 * demand. */
#ifndef CENTRIK_IO_TABLE_RANDOM_ACCESS_H
#define CENTRIK_IO_TABLE_RANDOM_ACCESS_H

#include "io/table/table.h"

/* Validates all values on all threads, and stores them if keep_in_memory. If any column is
 * unused or any row needs skipping or an error message, sets *is_loaded to false and leaves the
 * reader unchanged. For a partitioned table it is collective, and stores this rank's rows in
 * table->local_values. */
centrik_status load_random_access_rows(arena *arena, bool keep_in_memory, table *table,
                                       bool *is_loaded);

/* Sets the callbacks of table->matrix to read the kept rows from disk. */
centrik_status attach_random_access_reader(arena *arena, table *table);

#endif
