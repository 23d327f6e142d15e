/* A list of rows of a table, given by index or by id. */
#ifndef CENTRIK_IO_TABLE_LISTS_ROW_LIST_H
#define CENTRIK_IO_TABLE_LISTS_ROW_LIST_H

#include "io/table/table.h"

/* Resolves `list` (comma-separated, or @FILE) to site indices, in the order given. Its items are
 * ids if the table has them, else file rows. `option` is the caller's name for the list, for
 * messages. */
centrik_status table_find_rows(arena *arena, const table *table, const char *option,
                               const char *list, centrik_row_list *rows);

#endif
