/* Matches the columns of a later file to those of the first. */
#ifndef CENTRIK_IO_TABLE_COLUMNS_MATCHING_H
#define CENTRIK_IO_TABLE_COLUMNS_MATCHING_H

#include "io/format/read_context.h"
#include "io/format/source.h"

/* Sets source->roles from first->roles: by name if both files have a header, else by index. */
centrik_status match_columns(const read_context *context, const source *first, source *source);

#endif
