/* Determines which columns are clustered, and the reason for excluding each of the others. */
#ifndef CENTRIK_IO_TABLE_COLUMNS_SELECTION_H
#define CENTRIK_IO_TABLE_COLUMNS_SELECTION_H

#include "io/format/read_context.h"
#include "io/format/source.h"

/* Sets source->roles and `selection` for a reader's first file, from its schema and the options. */
centrik_status select_columns(const read_context *context, source *source, selection *selection);

#endif
