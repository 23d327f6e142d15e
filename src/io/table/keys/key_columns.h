/* Finds the columns by which a table and a side file are joined. */
#ifndef CENTRIK_IO_TABLE_KEYS_KEY_COLUMNS_H
#define CENTRIK_IO_TABLE_KEYS_KEY_COLUMNS_H

#include "io/format/read_context.h"
#include "io/format/source.h"
#include "io/table/keys/key_join.h"

/* Describes the ids that `selection` reads from `source`. */
table_key get_table_key(const source *source, const selection *selection);

/* If the table has no ids and a side file has these columns, makes the reader yield the best
 * candidate for a key as implicit ids: an unused text or identifier column, preferably one that the
 * side file has too. Call it before the first row is read. */
void select_implicit_ids(const column_set *side_columns, source *source, selection *selection);

/* Replaces the selection of the file of `option`, such as the weights, by one column of values and
 * at most one of ids. `table_key` is NULL if the table has no ids. Call it before the first row is
 * read. */
centrik_status select_weight_columns(const read_context *context, const char *option,
                                     const table_key *table_key, source *source,
                                     selection *selection);

#endif
