/* Resolves column names and lists from options. `option` labels the messages. */
#ifndef CENTRIK_IO_TABLE_COLUMNS_COLUMN_LIST_H
#define CENTRIK_IO_TABLE_COLUMNS_COLUMN_LIST_H

#include "io/format/read_context.h"
#include "io/format/source.h"

#define NO_COLUMN (-1)

/* Returns the index of the column with this name, or else with this index as text. Returns
 * NO_COLUMN if there is none, and NAME_REPEATED if there are several. */
int64_t find_column(const source *source, const char *name);

/* As find_column, but fails unless exactly one column matches. */
centrik_status require_column(const read_context *context, const source *source, const char *option,
                              const char *name, int64_t *column);

/* Fails with a message that lists the available columns. */
centrik_status reject_unknown_column(const read_context *context, const source *source,
                                     const char *option, const char *name);

typedef centrik_status column_visitor(void *user, int64_t column);

/* Calls `visit` for each column of a comma list of names, indices and ranges such as 2-5, in
 * order. */
centrik_status visit_columns(const read_context *context, const source *source, const char *option,
                             const char *list, column_visitor *visit, void *user);

#endif
