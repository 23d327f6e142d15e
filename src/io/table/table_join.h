/* Joins a side file to a loaded table. */
#ifndef CENTRIK_IO_TABLE_TABLE_JOIN_H
#define CENTRIK_IO_TABLE_TABLE_JOIN_H

#include "io/table/keys/key_join.h"
#include "io/table/table.h"

/* Sets (*entries)[row] to the entry of join->file for each of the table's row_count rows. */
centrik_status join_table_rows(arena *arena, const table *table, key_join *join, int64_t **entries);

/* Sets table->weights and table->demands from the reader's files of them, if any. */
centrik_status join_value_files(arena *arena, table *table);

#endif
